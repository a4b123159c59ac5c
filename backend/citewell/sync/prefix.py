"""A prefix in an S3 bucket."""

from collections.abc import Iterator
from contextlib import contextmanager

from obstore.exceptions import BaseError

from citewell.files.s3 import Bucket, Keys, failure_cause
from citewell.knowledge.documents import check_size
from citewell.sync.listing import Entry, Listing, SourceError, is_hidden


class Prefix:
    def __init__(self, bucket: Bucket, keys: Keys) -> None:
        self.identity = f"{bucket.endpoint}/{bucket.name}/{bucket.prefix}"
        self._store = bucket.open(keys)

    async def listing(self) -> Listing:
        listing = Listing()
        with _explained():
            async for batch in self._store.list(chunk_size=1000):
                for item in batch:
                    path, size = item["path"], item["size"]
                    # Consoles make a folder as an empty object, and obstore drops the slash that would tell.
                    is_folder = size == 0 and "." not in path.rpartition("/")[2]
                    if not is_folder and not any(map(is_hidden, path.split("/"))):
                        listing.add(Entry(path, size, f"{size} {item['e_tag'] or item['last_modified']}"))
        return listing

    async def read(self, entry: Entry) -> bytes:
        with _explained():
            found = await self._store.get_async(entry.path)
            check_size(entry.path, found.meta["size"])
            return bytes(await found.bytes_async())


@contextmanager
def _explained() -> Iterator[None]:
    try:
        yield
    except FileNotFoundError as error:
        raise SourceError("The service no longer has it.") from error
    except (BaseError, OSError, ValueError) as error:
        raise SourceError(failure_cause(error)) from error
