"""`citewell prepare`: fill the cache, so that Citewell needs no network afterwards."""

import asyncio
from collections.abc import Sequence
from pathlib import Path

from citewell.embedded import conda, postgres, valkey
from citewell.models.cache import Exports
from citewell.models.manifest import DEFAULT_MODELS, ENTAILER, MULTILINGUAL_EMBEDDER, MULTILINGUAL_RERANKER, Task

_MULTILINGUAL: tuple[tuple[Task, str], ...] = (("embedder", MULTILINGUAL_EMBEDDER), ("reranker", MULTILINGUAL_RERANKER))


def prepare(cache: Path, *, models_only: bool, multilingual: bool) -> None:
    if not models_only:
        conda.install("postgres", postgres.PACKAGES, cache=cache)
        conda.install("valkey", valkey.PACKAGES, cache=cache)
    asyncio.run(_export(cache, [*DEFAULT_MODELS, ("entailer", ENTAILER), *(_MULTILINGUAL if multilingual else ())]))


async def _export(cache: Path, models: Sequence[tuple[Task, str]]) -> None:
    exports = Exports(cache)
    await asyncio.gather(*(exports.ensure(task, name) for task, name in models))
