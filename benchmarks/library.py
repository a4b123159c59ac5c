"""How quickly the admin's requests are answered in a large collection. The rows are inserted directly."""

import asyncio
import statistics
import time
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import asyncpg

from benchmarks.server import COLLECTION, Server
from citewell.core.config import Config
from citewell.db.connection import Database
from citewell.embedded.services import running_services
from citewell.knowledge import index

_KNOWLEDGE = "/api/admin/knowledge"
_FILL = """
INSERT INTO documents (id, collection_id, name, version, file_key, sha256, size, status, progress, attempts,
                       live_version, chunk_count)
SELECT gen_random_uuid(), collections.id, 'team-' || n % 50 || '/report-' || n || '.md', 1, 'documents/' || n, '', 4000,
       'ready', 1, 1, 1, 3
FROM collections, generate_series(1, 10000) n;
INSERT INTO chunks (document_id, position, heading, text, content_hash, terms, length)
SELECT id, n, '{}', repeat('word ', 150), '',
       (SELECT string_agg('w' || abs(hashtext(name) % 20000) + n * k || ':1', ' ') FROM generate_series(1, 40) k)
           ::tsvector, 40
FROM documents, generate_series(1, 3) n;
ANALYZE
"""


async def fill(database_url: str) -> None:
    connection = await asyncpg.connect(database_url)
    await connection.execute(_FILL)
    await connection.close()
    # As an ingestion would have, or the first deletion pays for it.
    database = Database(database_url)
    await index.maintain(database)
    await database.close()


def measure(server: Server, label: str, method: str, path: str, **request: Any) -> Any:
    """The median of five tries, or one try of a request that changes things."""
    tries = []
    for _ in range(5 if method == "GET" else 1):
        began = time.perf_counter()
        response = server.client.request(method, _KNOWLEDGE + path, **request).raise_for_status()
        tries.append(time.perf_counter() - began)
    print(f"| {label} | {statistics.median(tries) * 1000:,.0f} ms |", flush=True)
    return response


def run(server: Server, database_url: str) -> None:
    collection = server.post(f"{_KNOWLEDGE}/collections", {"name": COLLECTION})
    asyncio.run(fill(database_url))
    page = {"collection": COLLECTION, "limit": 25}
    measure(server, "First page", "GET", "/documents", params=page)
    measure(server, "Last page", "GET", "/documents", params=page | {"offset": 9975})
    measure(server, "Search by name", "GET", "/documents", params=page | {"search": "report-99"})
    listed = measure(server, "List 1,000", "GET", "/documents", params={"limit": 1000}).json()
    measure(server, "Delete 1,000", "POST", "/documents/delete", json={"ids": [each["id"] for each in listed["items"]]})
    measure(server, "Delete the collection, with 9,000", "DELETE", f"/collections/{collection['id']}")


def main() -> None:
    with TemporaryDirectory(prefix="citewell-benchmark-") as folder:
        # Under root, PostgreSQL runs as another user, who must be able to pass through.
        Path(folder).chmod(0o755)
        config = Config(home=Path(folder, "home"), database_url=None, redis_url=None)
        server = Server(config.home)
        with running_services(config) as urls, server.client:
            try:
                server.start()
                run(server, urls.database_url)
            finally:
                server.stop()


if __name__ == "__main__":
    main()
