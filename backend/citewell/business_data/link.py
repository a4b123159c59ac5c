"""The way to one source's database, opened when it is first needed."""

import asyncio
from contextlib import AsyncExitStack
from pathlib import Path
from tempfile import TemporaryDirectory

from citewell.business_data.engines import Engine, connect
from citewell.business_data.engines.addresses import is_whole_address
from citewell.core.errors import SetupError, UnavailableError
from citewell.core.secrets import SecretBox
from citewell.db.data_source_tables import DataSource
from citewell.files.store import FileStore

_COPY = "tables.sqlite"


class Link:
    def __init__(self, source: DataSource, secrets: SecretBox, files: FileStore, databases_folder: Path) -> None:
        self._sealed_url = source.sealed_url
        self._address = source.address
        self._file_key = source.file_key
        self._version = _version(source)
        self._copy: Path | None = None
        self._secrets = secrets
        self._files = files
        self._databases_folder = databases_folder
        self._opening = asyncio.Lock()
        self._held = AsyncExitStack()
        self._engine: Engine | None = None
        self._is_closed = False

    def leads_to(self, source: DataSource) -> bool:
        return self._version == _version(source)

    async def engine(self) -> Engine:
        async with self._opening:
            if self._is_closed:
                raise changed_meanwhile()
            # The system clears old files out of its temporary folder.
            if self._copy and not self._copy.exists():
                await self._held.aclose()
                self._engine = None
            self._engine = self._engine or await self._open()
            return self._engine

    async def close(self) -> None:
        async with self._opening:
            self._is_closed = True
            await self._held.aclose()

    async def _open(self) -> Engine:
        async with AsyncExitStack() as stack:
            if self._sealed_url:
                url = saved_url(self._sealed_url, self._address, self._secrets)
                engine = connect(url, databases_folder=self._databases_folder)
            else:
                assert self._file_key
                folder = Path(stack.enter_context(TemporaryDirectory(prefix="citewell-", ignore_cleanup_errors=True)))
                self._copy = folder / _COPY
                await self._files.download(self._file_key, self._copy)
                engine = connect(f"sqlite:///{_COPY}", databases_folder=folder)
            stack.push_async_callback(engine.close)
            self._held = stack.pop_all()
        return engine


def saved_url(sealed: str, address: str | None, secrets: SecretBox) -> str:
    """One that has no password outlives the secret key."""
    try:
        return secrets.open(sealed)
    except SetupError:
        if address and is_whole_address(address):
            return address
        raise


def _version(source: DataSource) -> object:
    """A document that is read again in another notation keeps its file's key."""
    return source.sealed_url or (source.file_key, source.refreshed_at)


def changed_meanwhile() -> UnavailableError:
    return UnavailableError("The data source was changed a moment ago. Ask again.")
