"""Making a collection from an archive, in one transaction."""

import asyncio
from collections.abc import Awaitable, Callable
from typing import IO

from sqlalchemy import select
from sqlalchemy.exc import IntegrityError
from sqlalchemy.ext.asyncio import AsyncSession

from citewell.core.errors import ConflictError
from citewell.db.connection import Database
from citewell.db.knowledge_tables import Collection
from citewell.files.store import FileStore
from citewell.knowledge.collections import name_taken
from citewell.knowledge.documents import Documents
from citewell.knowledge.names import collection_name
from citewell.models.registry import Models
from citewell.transfer.arrival import Arrival
from citewell.transfer.layout import CollectionRecord
from citewell.transfer.report import ImportReport
from citewell.transfer.spaces import fitting_generations
from citewell.transfer.turns import Turns
from citewell.transfer.unpacking import Unpacked


class Importer:
    def __init__(
        self,
        database: Database,
        files: FileStore,
        models: Models,
        documents: Documents,
        announce: Callable[[AsyncSession], Awaitable[None]],
    ) -> None:
        self._database = database
        self._files = files
        self._models = models
        self._documents = documents
        self._announce = announce
        self.turns = Turns("imports")
        """For a server, which takes one before it receives an archive."""

    async def take_in(self, file: IO[bytes], label: str, *, name: str | None, private: bool) -> ImportReport:
        """`private` leaves it to admins, whoever could read it before."""
        unpacked = await asyncio.to_thread(Unpacked, file, label)
        exported = unpacked.manifest.collection
        name = exported.name if name is None else collection_name(name)
        async with self._database.session() as session:
            if await session.scalar(select(Collection.id).where(Collection.name == name)):
                raise name_taken(name)
        await asyncio.to_thread(unpacked.archive.verify)
        fitting = await fitting_generations(self._database, self._models, unpacked)
        audience = ("private", []) if private else (exported.visibility, exported.groups)
        return await self._store(unpacked, CollectionRecord(name, *audience), fitting)

    async def _store(self, unpacked: Unpacked, collection: CollectionRecord, fitting: list[int]) -> ImportReport:
        arrival = Arrival(self._files, unpacked)
        try:
            async with self._documents.storing(arrival.file_keys) as session:
                report = await arrival.store(session, collection, fitting)
                await self._announce(session)
        except IntegrityError as error:
            raise ConflictError("A data source took one of this archive's names just now. Import it again.") from error
        return report
