"""An exported model, loaded into ONNX Runtime."""

from pathlib import Path

import msgspec
import numpy as np
import onnxruntime
from numpy.typing import NDArray
from tokenizers import Encoding, Tokenizer

from citewell.models.language import is_english
from citewell.models.manifest import GRAPH_FILE, MANIFEST_FILE, TOKENIZER_FILE, Manifest

# English models have 30,000 to 50,000 tokens; multilingual ones start at about 105,000.
_MULTILINGUAL_VOCABULARY = 100_000


class Graph:
    def __init__(self, folder: Path) -> None:
        self.manifest = msgspec.json.decode((folder / MANIFEST_FILE).read_bytes(), type=Manifest)
        self.tokenizer_file = folder / TOKENIZER_FILE
        self.tokenizer = Tokenizer.from_file(str(self.tokenizer_file))
        self.tokenizer.enable_truncation(self.manifest.max_tokens)
        self._multilingual = self.tokenizer.get_vocab_size() >= _MULTILINGUAL_VOCABULARY

        options = onnxruntime.SessionOptions()
        # Texts run side by side, one a thread, which wastes less than splitting one text over the cores.
        options.intra_op_num_threads = 1
        # A memory plan is kept for each length of text, and lengths seldom repeat.
        options.enable_mem_pattern = False
        options.log_severity_level = 3
        self._session = onnxruntime.InferenceSession(folder / GRAPH_FILE, options, providers=["CPUExecutionProvider"])
        self._inputs = [node.name for node in self._session.get_inputs()]

    def understands(self, text: str) -> bool:
        return self._multilingual or is_english(text)

    def run(self, encoding: Encoding) -> NDArray[np.float32]:
        given = {"input_ids": encoding.ids, "token_type_ids": encoding.type_ids}
        (result,) = self._session.run(None, {name: np.array([given[name]], dtype=np.int64) for name in self._inputs})
        return np.asarray(result[0], dtype=np.float32)
