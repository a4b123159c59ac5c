"""The models that run in this process, each loaded when it is first asked for."""

import asyncio
import os
from collections import defaultdict
from collections.abc import Callable, Collection
from pathlib import Path
from typing import Any, TypeVar, cast

from citewell.core.errors import SetupError
from citewell.models.cache import Exports
from citewell.models.embedder import LocalEmbedder
from citewell.models.entailment import LocalEntailer
from citewell.models.graph import Graph
from citewell.models.manifest import DEFAULT_EMBEDDER, DEFAULT_READER, DEFAULT_RERANKER, ENTAILER, TOKENIZER_FILE, Task
from citewell.models.protocols import Embedder, Entailer, Reader, Reranker, TokenBudget
from citewell.models.reader import LocalReader
from citewell.models.reranker import LocalReranker
from citewell.models.scheduler import Scheduler

__all__ = ["DEFAULT_EMBEDDER", "DEFAULT_READER", "DEFAULT_RERANKER", "LocalModels"]

Model = TypeVar("Model")

_MAX_THREADS = 8
_DEFAULT_CHUNK_TOKENS = 254


class LocalModels:
    def __init__(self, cache: Path) -> None:
        self._exports = Exports(cache)
        self._threads = min(_usable_cores(), _MAX_THREADS)
        self._scheduler = Scheduler(threads=self._threads)
        self._loaded: dict[tuple[Task, str], Any] = {}
        self._loading: defaultdict[tuple[Task, str], asyncio.Lock] = defaultdict(asyncio.Lock)

    async def embedder(self, name: str = DEFAULT_EMBEDDER) -> Embedder:
        return await self._load("embedder", name, LocalEmbedder)

    async def reranker(self, name: str = DEFAULT_RERANKER) -> Reranker:
        return await self._load("reranker", name, LocalReranker)

    async def reader(self, name: str = DEFAULT_READER) -> Reader:
        return await self._load("reader", name, LocalReader)

    async def entailer(self) -> Entailer:
        return await self._load("entailer", ENTAILER, LocalEntailer)

    async def default_budget(self) -> TokenBudget:
        """The default embedder's, without loading it: for a model whose own tokenizer is not at hand."""
        folder = await self._exports.ensure("embedder", DEFAULT_EMBEDDER)
        return TokenBudget(folder / TOKENIZER_FILE, _DEFAULT_CHUNK_TOKENS)

    def are_behind(self) -> bool:
        return self._scheduler.is_behind()

    def keep_embedders(self, names: Collection[str]) -> None:
        for task, name in list(self._loaded):
            if task == "embedder" and name not in names:
                del self._loaded[task, name]

    def close(self) -> None:
        self._scheduler.close()
        self._loaded.clear()

    async def _load(self, task: Task, name: str, adapter: Callable[[Graph, Scheduler], Model]) -> Model:
        async with self._loading[task, name]:
            if (task, name) not in self._loaded:
                folder = await self._exports.ensure(task, name)
                # Texts run side by side, one a thread, which wastes least. But the reader often has only one.
                threads = self._threads if task == "reader" else 1
                try:
                    graph = await asyncio.to_thread(Graph, folder, threads=threads)
                except Exception as error:  # Neither ONNX Runtime nor tokenizers has a narrower common base.
                    raise SetupError(
                        f"The saved copy of {name} cannot be loaded. Delete {folder}, and it will be made again."
                    ) from error
                self._loaded[task, name] = adapter(graph, self._scheduler)
        return cast(Model, self._loaded[task, name])


def _usable_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
