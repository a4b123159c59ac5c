"""Backing up and restoring in the test's own process, and comparing what two databases hold."""

import hashlib
import json
from contextlib import aclosing
from zipfile import ZipFile

import asyncpg

from citewell.backup.manifest import verified
from citewell.backup.restoring import Restore
from citewell.backup.saving import back_up
from citewell.db.connection import Database


class _Pool(Database):
    aclose = Database.close


async def save(config, urls, path, *, with_key=False, replace=False):
    async with aclosing(_Pool(urls.database_url)) as database:
        return await back_up(config, database, path, with_key=with_key, replace=replace)


async def restore(config, urls, path, *, replace=False):
    with verified(path) as (archive, manifest):
        async with aclosing(_Pool(urls.database_url)) as database:
            return await Restore(config, archive, manifest).run(database, urls.redis_url, replace=replace)


async def sql(urls, query, *arguments):
    connection = await asyncpg.connect(urls.database_url)
    try:
        return [tuple(row) for row in await connection.fetch(query, *arguments)]
    finally:
        await connection.close()


async def contents(urls):
    """Every row as text, and the sequences, indexes, keys and triggers around them."""
    connection = await asyncpg.connect(urls.database_url, server_settings={"timezone": "UTC"})
    try:
        tables = await connection.fetch("SELECT tablename FROM pg_tables WHERE schemaname = 'public'")
        queries = {table: f"SELECT held::text FROM {table} AS held" for (table,) in tables} | {
            "(sequences)": "SELECT sequencename || ' ' || coalesce(last_value, 0) FROM pg_sequences",
            "(indexes)": "SELECT indexdef FROM pg_indexes WHERE schemaname = 'public'",
            "(keys)": "SELECT conname || pg_get_constraintdef(oid) FROM pg_constraint WHERE contype = 'f'",
            "(triggers)": "SELECT tgname || tgenabled::text FROM pg_trigger WHERE NOT tgisinternal",
        }
        return {name: sorted(row[0] for row in await connection.fetch(query)) for name, query in queries.items()}
    finally:
        await connection.close()


def files_in(folder):
    found = (path for path in folder.rglob("*") if path.is_file() and not path.name.startswith("."))
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in found}


def rewritten(path, to, change):
    """A copy with right checksums, after `change(manifest, members)`."""
    with ZipFile(path) as original:
        members = {name: original.read(name) for name in original.namelist() if name != "SHA256SUMS"}
    change(manifest := json.loads(members.pop("manifest.json")), members)
    members["manifest.json"] = json.dumps(manifest).encode()
    with ZipFile(to, "w") as copy:
        for name, data in members.items():
            copy.writestr(name, data)
        copy.writestr("SHA256SUMS", "".join(f"{hashlib.sha256(members[n]).hexdigest()}  {n}\n" for n in members))
    return to
