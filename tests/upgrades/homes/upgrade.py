"""Builds a home with one release, and opens it with another."""

import traceback
from contextlib import asynccontextmanager

import asyncpg

from citewell.core.config import Config
from citewell.embedded.services import running_database
from tests.support.server import body
from tests.upgrades.homes import stocking, using
from tests.upgrades.homes.reading import losses, read_all
from tests.upgrades.homes.site import assert_is_imported, new_site
from tests.upgrades.releases import unpack

# They hold only what is on its way into another table, or what the queue's library keeps for itself.
_MAY_BE_EMPTY = {"term_counts", "term_count_changes", "pgqueuer_schedules", "pgqueuer_statistics"}


@asynccontextmanager
async def built_at(commit, folder):
    code = unpack(commit, folder / "code")
    assert_is_imported(code)
    async with new_site(folder) as site:
        await site.command(code, "ingest", stocking.prepare_folders(site))
        async with site.serving(code), site.signed_in("admin") as admin:
            routes = body(await admin.get("/api/schema/openapi.json"))["paths"]
            await stocking.stock(site, admin, routes.__contains__)
            async with site.signed_in("member") as member:
                await read_all(site, {"admin": admin, "member": member}, routes)
            await stocking.leave_an_upload_queued(site, admin)
        site.embeddings.release_all()
        site.embeddings.calls.clear()
        await _assert_is_full(site)
        yield site


async def _assert_is_full(site):
    """So that a release which stores a new kind of thing cannot pass without one."""
    with running_database(Config(home=site.home)) as url:
        connection = await asyncpg.connect(url)
        try:
            tables = await connection.fetch("SELECT tablename FROM pg_tables WHERE schemaname = 'public'")
            empty = {name for (name,) in tables if not await connection.fetchval(f"SELECT count(*) FROM {name}")}
            jobs = await connection.fetchval("SELECT string_agg(entrypoint, ' ') FROM pgqueuer")
        finally:
            await connection.close()
    assert empty <= _MAY_BE_EMPTY, f"Have stocking.py store something in {sorted(empty - _MAY_BE_EMPTY)}."
    assert "ingest" in jobs, jobs


async def faults_on_opening(site, code):
    """At first no worker runs, so that nothing changes while the home is read."""
    assert_is_imported(code)
    async with site.serving(code, "--no-worker"), site.signed_in("admin") as admin, site.signed_in("member") as member:
        faults = await losses(site, {"admin": admin, "member": member})
        faults += await _failing(using.WITHOUT_A_WORKER, site, admin, member)
        if faults:
            return faults
        async with site.running(code, "worker"):
            return await _failing(using.WITH_A_WORKER, site, admin, member)


async def _failing(checks, *arguments):
    faults = []
    for check in checks:
        try:
            await check(*arguments)
        except Exception as error:
            line = traceback.extract_tb(error.__traceback__)[1].line
            faults.append(f"{check.__name__}: {error!r:.600} at `{line}`")
    return faults
