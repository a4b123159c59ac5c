"""The one store for uploaded files."""

import asyncio
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from obstore.exceptions import BaseError
from obstore.store import LocalStore, ObjectStore, from_url

from citewell.core.errors import NotFoundError, SetupError, UnavailableError


class FileStore:
    def __init__(self, url: str | None, default_folder: Path) -> None:
        self._store: ObjectStore
        if url is None:
            default_folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            self._store = LocalStore(default_folder)
            return
        try:
            self._store = from_url(url)
        except (BaseError, ValueError) as error:
            raise SetupError("CITEWELL_FILES_URL is not a usable address. Give a file:// or s3:// URL.") from error

    async def put(self, key: str, data: bytes) -> None:
        with _explained():
            await self._store.put_async(key, data)

    async def download(self, key: str, to: Path) -> None:
        with _explained():
            data = await (await self._store.get_async(key)).bytes_async()
            await asyncio.to_thread(to.write_bytes, data)

    async def delete(self, key: str) -> None:
        with suppress(NotFoundError), _explained():
            await self._store.delete_async(key)


@contextmanager
def _explained() -> Iterator[None]:
    try:
        yield
    except FileNotFoundError as error:
        raise NotFoundError("The stored file is missing. Upload the document again.") from error
    except (BaseError, OSError) as error:
        raise UnavailableError("The file store is full or cannot be reached. Check it, then try again.") from error
