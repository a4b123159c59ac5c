"""An exported model, loaded into ONNX Runtime."""

import hashlib
from pathlib import Path

import msgspec
import numpy as np
import onnxruntime
from numpy.typing import NDArray
from tokenizers import Encoding, Tokenizer

from citewell.models.gpu import session_on_gpu
from citewell.models.language import is_english
from citewell.models.manifest import GRAPH_FILE, MANIFEST_FILE, TOKENIZER_FILE, Manifest

# English models have 30,000 to 50,000 tokens; multilingual ones start at about 105,000.
_MULTILINGUAL_VOCABULARY = 100_000


class Graph:
    def __init__(self, folder: Path, *, threads: int = 1) -> None:
        """`threads` work on each text."""
        self.manifest = msgspec.json.decode((folder / MANIFEST_FILE).read_bytes(), type=Manifest)
        self.tokenizer_file = folder / TOKENIZER_FILE
        self.tokenizer = Tokenizer.from_file(str(self.tokenizer_file))
        self.tokenizer.enable_truncation(self.manifest.max_tokens)
        self._multilingual = self.tokenizer.get_vocab_size() >= _MULTILINGUAL_VOCABULARY
        self.identity = f"{self.manifest.name} {hashlib.sha256((folder / GRAPH_FILE).read_bytes()).hexdigest()}"
        self._session = session_on_gpu(folder / GRAPH_FILE) or _session_on_cpu(folder / GRAPH_FILE, threads)
        self._inputs = [node.name for node in self._session.get_inputs()]

    def understands(self, text: str) -> bool:
        return self._multilingual or is_english(text)

    def run(self, encoding: Encoding) -> NDArray[np.float32]:
        given = {"input_ids": encoding.ids, "token_type_ids": encoding.type_ids}
        (result,) = self._session.run(None, {name: np.array([given[name]], dtype=np.int64) for name in self._inputs})
        return np.asarray(result[0], dtype=np.float32)


def _session_on_cpu(graph_file: Path, threads: int) -> onnxruntime.InferenceSession:
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = threads
    # A thread that spins while it waits would take its core from another text.
    options.add_session_config_entry("session.intra_op.allow_spinning", "0")
    # A memory plan is kept for each length of text, and lengths seldom repeat.
    options.enable_mem_pattern = False
    options.log_severity_level = 3
    return onnxruntime.InferenceSession(graph_file, options, providers=["CPUExecutionProvider"])
