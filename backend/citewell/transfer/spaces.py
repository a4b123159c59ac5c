"""Which index generations an archive's vectors belong in."""

import asyncio
from contextlib import closing

import numpy as np

from citewell.core.errors import SetupError, UnavailableError
from citewell.db.connection import Database
from citewell.db.index_tables import IndexGeneration
from citewell.knowledge import generations, index
from citewell.knowledge.terms import passage_text
from citewell.models.registry import Models
from citewell.transfer.layout import Space
from citewell.transfer.unpacking import Batch, Unpacked

_SAMPLES = 3
_LEAST_COSINE = 0.99


async def fitting_generations(database: Database, models: Models, unpacked: Unpacked) -> list[int]:
    """The one in service, one that is being built, both or neither."""
    if not unpacked.passage_count:
        return []
    async with database.session() as session:
        is_new = await index.active_generation(session) is None
    if is_new:
        # As a first upload does. An archive has no say in which model an installation uses.
        default = await models.embedder()
        async with database.begin() as session:
            await generations.hold_off_switch(session)
            await index.ensure_generation(session, default.name, default.dimensions)
    async with database.session() as session:
        living = await generations.living(session)
    return [generation.id for generation in living.values() if await _fits(generation, models, unpacked)]


async def _fits(generation: IndexGeneration, models: Models, unpacked: Unpacked) -> bool:
    """A name means nothing at another address, so there the model must give the same vectors for a few passages."""
    theirs, ours = unpacked.manifest.embedding, Space.of(generation)
    if theirs is None or (theirs.model, theirs.dimensions) != (ours.model, ours.dimensions):
        return False
    if theirs == ours:
        return True
    sample = await asyncio.to_thread(_sample, unpacked)
    try:
        embedder = (await generations.space_of(generation, models)).embedder
        vectors = await embedder.embed_passages([passage_text(chunk.heading, chunk.text) for chunk in sample.chunks])
    except (SetupError, UnavailableError):
        return False
    return bool((np.sum(vectors * sample.vectors, axis=1) >= _LEAST_COSINE).all())


def _sample(unpacked: Unpacked) -> Batch:
    with closing(unpacked.batches(_SAMPLES)) as batches:
        return next(batches)
