"""Download a model and save it as an int8 ONNX graph.

This runs as a process of its own, because torch never gives its memory back. It reads a JSON line of task, name and
folder for each model, and answers with a line that is empty, or says why it failed. A new kind of model needs one
loader here and one class that reads its graph's result.
"""

import json
import logging
import os
import shutil
import sys
import warnings
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import msgspec
import numpy as np
import torch
from sentence_transformers import CrossEncoder, SentenceTransformer
from tokenizers import Tokenizer
from transformers import AutoModelForQuestionAnswering, AutoTokenizer

from citewell.models.embedding_text import trained_prefixes
from citewell.models.graph import Graph
from citewell.models.manifest import GRAPH_FILE, MANIFEST_FILE, TOKENIZER_FILE, Manifest
from citewell.models.quantising import quantise

# Attention's cost grows with the square of the length, and a passage worth citing is shorter than this.
_MAX_TOKENS = 512
_MIN_AGREEMENT = 0.9
_READ_THE_FIRST_TOKEN = {"bert", "roberta", "xlm-roberta"}

Features = dict[str, torch.Tensor]


@dataclass(frozen=True)
class Source:
    model: torch.nn.Module
    tokenizer: Any
    compute: Callable[[Features], torch.Tensor]
    max_tokens: int
    query_prefix: str = ""
    passage_prefix: str = ""


def load_embedder(name: str) -> Source:
    # The whole module stack is traced, so pooling and any dense layer are the model's own.
    model = SentenceTransformer(name, device="cpu", model_kwargs=_plain_weights())
    query_prefix = model.prompts.get("query") or ""
    passage_prefix = model.prompts.get("document") or model.prompts.get("passage") or ""
    if not (query_prefix or passage_prefix):
        query_prefix, passage_prefix = trained_prefixes(name)
    return Source(
        model,
        model.tokenizer,
        lambda features: torch.nn.functional.normalize(model(features)["sentence_embedding"]),
        model.max_seq_length or _MAX_TOKENS,
        query_prefix,
        passage_prefix,
    )


def load_classifier(name: str) -> Source:
    encoder = CrossEncoder(name, device="cpu", model_kwargs=_plain_weights())
    model: Any = encoder.model
    if model.config.model_type in _READ_THE_FIRST_TOKEN:
        # After the last attention, nothing depends on the other tokens.
        model.base_model.encoder.layer[-1].attention.output.register_forward_pre_hook(
            lambda _, tensors: tuple(each[:, :1] for each in tensors)
        )
    return Source(
        model, encoder.tokenizer, lambda features: model(**features).logits, encoder.max_seq_length or _MAX_TOKENS
    )


def load_reader(name: str) -> Source:
    model = AutoModelForQuestionAnswering.from_pretrained(name, **_plain_weights())
    tokenizer: Any = AutoTokenizer.from_pretrained(name)

    def start_and_end_logits(features: Features) -> torch.Tensor:
        result = model(**features)
        return torch.stack([result.start_logits, result.end_logits], dim=-1)

    return Source(model, tokenizer, start_and_end_logits, tokenizer.model_max_length)


def _plain_weights() -> dict[str, Any]:
    return {"dtype": torch.float32, "attn_implementation": "eager"}


class _Traceable(torch.nn.Module):
    """One unpadded text at a time, so the graph needs no mask as input."""

    def __init__(self, source: Source) -> None:
        super().__init__()
        self.model = source.model
        self.compute = source.compute
        self.takes_segments = "token_type_ids" in source.tokenizer.model_input_names

    def forward(self, input_ids: torch.Tensor, token_type_ids: torch.Tensor) -> torch.Tensor:
        features = {"input_ids": input_ids, "attention_mask": torch.ones_like(input_ids)}
        if self.takes_segments:
            features["token_type_ids"] = token_type_ids
        return self.compute(features)


def export(source: Source, name: str, folder: Path) -> None:
    tokenizer = Tokenizer.from_str(source.tokenizer.backend_tokenizer.to_str())
    tokenizer.no_padding()
    tokenizer.no_truncation()
    tokenizer.save(str(folder / TOKENIZER_FILE))

    module = _Traceable(source).eval()
    sample = tokenizer.encode("When does it open?", "It opens at nine.")
    inputs = ["input_ids", "token_type_ids"]
    full_precision = folder / "float32" / GRAPH_FILE
    full_precision.parent.mkdir()
    torch.onnx.export(
        module,
        (torch.tensor([sample.ids]), torch.tensor([sample.type_ids])),
        str(full_precision),
        input_names=inputs,
        output_names=["result"],
        dynamic_axes={key: {1: "tokens"} for key in inputs},
        opset_version=17,
        dynamo=False,
    )
    quantise(full_precision, folder / GRAPH_FILE)
    shutil.rmtree(full_precision.parent)

    # Tracing can freeze the sample's length into the graph, so the check uses another.
    probe = tokenizer.encode("Who signs for a parcel?", "Parcels arrive at noon, and the front desk signs for them.")
    expected = module(torch.tensor([probe.ids]), torch.tensor([probe.type_ids]))[0].numpy()
    manifest = Manifest(
        name, min(source.max_tokens, _MAX_TOKENS), expected.shape[-1], source.query_prefix, source.passage_prefix
    )
    (folder / MANIFEST_FILE).write_bytes(msgspec.json.encode(manifest))
    actual = Graph(folder).run(probe)
    if np.vdot(expected, actual) < _MIN_AGREEMENT * np.linalg.norm(expected) * np.linalg.norm(actual):
        raise ValueError("its int8 copy does not give the original's results")


def _attempt(task: str, name: str, folder: str) -> str:
    loaders = {
        "embedder": load_embedder,
        "reranker": load_classifier,
        "reader": load_reader,
        "entailer": load_classifier,
    }
    try:
        source = loaders[task](name)
        print(f"Converting {name} to int8...", file=sys.stderr)
        with torch.no_grad():
            export(source, name, Path(folder))
    except Exception as error:
        return " ".join(str(error).split())[:400] or type(error).__name__
    return ""


def main() -> None:
    warnings.simplefilter("ignore")
    logging.disable(logging.WARNING)
    # Whatever a library prints must not pass for an answer.
    with os.fdopen(os.dup(1), "w") as answers:
        os.dup2(2, 1)
        for line in sys.stdin:
            print(_attempt(*json.loads(line)), file=answers, flush=True)


if __name__ == "__main__":
    main()
