"""What an exported model's folder holds, and where the cache keeps it. Light to import."""

import hashlib
import re
from pathlib import Path
from typing import Literal

import msgspec

Task = Literal["embedder", "reranker", "reader", "entailer"]

DEFAULT_EMBEDDER = "sentence-transformers/all-MiniLM-L6-v2"
DEFAULT_RERANKER = "cross-encoder/ms-marco-MiniLM-L6-v2"
DEFAULT_READER = "deepset/tinyroberta-squad2"
# Not among the defaults below, since only a chat model's answers need it.
ENTAILER = "cross-encoder/nli-deberta-v3-xsmall"
DEFAULT_MODELS: tuple[tuple[Task, str], ...] = (
    ("embedder", DEFAULT_EMBEDDER),
    ("reranker", DEFAULT_RERANKER),
    ("reader", DEFAULT_READER),
)

MULTILINGUAL_EMBEDDER = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
MULTILINGUAL_RERANKER = "cross-encoder/mmarco-mMiniLMv2-L12-H384-v1"

GRAPH_FILE = "model.onnx"
TOKENIZER_FILE = "tokenizer.json"
MANIFEST_FILE = "manifest.json"

# Raise this when the exporter's output changes, so that older exports are made again.
_FORMAT = 1


class Manifest(msgspec.Struct, frozen=True):
    name: str
    max_tokens: int
    outputs: int
    """The width of the graph's result: an embedder's dimensions, a classifier's labels."""
    query_prefix: str = ""
    passage_prefix: str = ""


def export_folder(cache: Path, task: Task, name: str) -> Path:
    readable = re.sub(r"[^\w.-]+", "-", Path(name).name)[:60]
    digest = hashlib.sha256(name.encode()).hexdigest()[:10]
    return cache / "models" / f"{task}-{readable}-{digest}-v{_FORMAT}"


def is_exported(cache: Path, task: Task, name: str) -> bool:
    return (export_folder(cache, task, name) / MANIFEST_FILE).is_file()


def cached_defaults(cache: Path) -> dict[str, bool]:
    """For each default model, whether it can be loaded without a download."""
    return {name: is_exported(cache, task, name) for task, name in DEFAULT_MODELS}
