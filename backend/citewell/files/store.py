"""The one store for uploaded files."""

import asyncio
import os
from collections.abc import AsyncIterator, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from urllib.parse import unquote
from uuid import uuid4

from obstore.exceptions import AlreadyExistsError, BaseError
from obstore.store import LocalStore, ObjectStore, S3Store

from citewell.core.disk import is_out_of_space
from citewell.core.errors import DiskFullError, InvalidInputError, NotFoundError, SetupError, UnavailableError
from citewell.core.sayings import say
from citewell.files import folder
from citewell.files.s3 import Bucket, Keys, failure_cause

_NAME_FILE = ".store-id"


class FileStore:
    def __init__(self, url: str | None, default_folder: Path) -> None:
        try:
            self._store = _open(url) if url else _folder(default_folder)
        except InvalidInputError as error:
            raise SetupError(f"CITEWELL_FILES_URL is not usable. {error}") from error
        except OSError as error:
            raise SetupError(f"The folder for uploaded files cannot be made: {error}") from error

    async def put(self, key: str, data: bytes | Path) -> None:
        with self._explained():
            if root := self._root:
                await asyncio.to_thread(folder.write, root, key, data)
            else:
                await self._store.put_async(key, data)

    async def download(self, key: str, to: Path) -> None:
        with self._explained():
            data = await (await self._store.get_async(key)).bytes_async()
            await asyncio.to_thread(to.write_bytes, data)

    async def stream(self, key: str) -> tuple[int, AsyncIterator[bytes]]:
        """The file's size and its content. A missing file is reported before the first byte."""
        with self._explained():
            file = await self._store.get_async(key)

        async def pieces() -> AsyncIterator[bytes]:
            with self._explained():
                async for piece in file.stream(min_chunk_size=2**20):
                    yield bytes(piece)

        return file.meta["size"], pieces()

    async def delete(self, key: str) -> None:
        with suppress(NotFoundError), self._explained():
            if root := self._root:
                await asyncio.to_thread(folder.draft_of(root, key).unlink, missing_ok=True)
            await self._store.delete_async(key)

    @property
    def _root(self) -> Path | None:
        return self._store.prefix if isinstance(self._store, LocalStore) else None

    async def identity(self) -> str:
        """The same for all who share the store. A path would not tell, so a folder keeps a random name."""
        if isinstance(self._store, S3Store):
            return f"{self._store.config['bucket']}/{self._store.prefix or ''}"
        with self._explained():
            with suppress(FileNotFoundError):
                return await self._folder_name()
            with suppress(AlreadyExistsError):
                await self._store.put_async(_NAME_FILE, uuid4().hex.encode(), mode="create")
            return await self._folder_name()

    async def _folder_name(self) -> str:
        return bytes(await (await self._store.get_async(_NAME_FILE)).bytes_async()).decode(errors="replace")

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except (BaseError, OSError) as error:
            if is_out_of_space(error):
                raise DiskFullError(say("disk_full")) from error
            # A bucket that has gone is an outage, and no fault of one document's.
            if isinstance(error, FileNotFoundError) and "NoSuchBucket" not in str(error):
                raise NotFoundError("The stored file is missing. Upload the document again.") from error
            if isinstance(self._store, S3Store):
                raise UnavailableError(f"The file store cannot be used. {failure_cause(error)}") from error
            raise UnavailableError("The file store cannot be used. Check it, then try again.") from error


def _open(url: str) -> ObjectStore:
    if url.startswith("file:///"):
        return _folder(Path(unquote(url.removeprefix("file://"))))
    if not url.startswith("s3://"):
        raise InvalidInputError("Give a file:///FOLDER or s3://BUCKET/PREFIX address.")
    # At the last @, because people paste a secret with its slashes.
    login, _, address = url.removeprefix("s3://").rpartition("@")
    bucket = Bucket.parse(
        f"s3://{address}",
        endpoint=_variable("AWS_ENDPOINT_URL_S3", "AWS_ENDPOINT_URL", "AWS_ENDPOINT"),
        region=_variable("AWS_REGION", "AWS_DEFAULT_REGION"),
    )
    return bucket.open(_keys(login))


def _keys(login: str) -> Keys:
    if login:
        key, _, secret = login.partition(":")
        return Keys(unquote(key), unquote(secret))
    key, secret = _variable("AWS_ACCESS_KEY_ID"), _variable("AWS_SECRET_ACCESS_KEY")
    if not (key and secret):
        raise InvalidInputError(
            "It has no keys. Write s3://KEY:SECRET@BUCKET, or set AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY."
        )
    return Keys(key, secret, _variable("AWS_SESSION_TOKEN") or None)


def _variable(*names: str) -> str:
    return next(filter(None, map(os.environ.get, names)), "")


def _folder(path: Path) -> LocalStore:
    path.mkdir(mode=0o700, parents=True, exist_ok=True)
    return LocalStore(path)
