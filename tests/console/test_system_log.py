import logging

import pytest
from sqlalchemy import func, select, text

from citewell.console.system_log import MOST_KEPT, MOST_WAITING, SystemLog
from citewell.core.redaction import redact
from citewell.core.secrets import SecretBox
from citewell.db.log_tables import SystemRecord
from tests.support.logs import SYSTEM, logged


@pytest.mark.parametrize(
    "line",
    [
        "postgresql://me:hunter2@db/shop",
        "redis://:a@b/hunter2@cache:6379",
        "Authorization: Bearer hunter2hunter2",
        "{'client_secret': 'two hunter2 words'}",
        '{"apiKey":"a\\"hunter2"}',
        "GET /v1?alt=sse&key=hunter2&x=1",
        "Server=db;PWD=hunter2;",
        "Incorrect key sk-proj-hunter2hunter2hunter2",
        "DETAIL:  Failing row contains (1, hunter2).",
    ],
)
def test_what_looks_like_a_secret_is_masked(line):
    assert "hunter2" not in redact(line)


def test_ordinary_text_is_left_alone():
    line = "SELECT password FROM a JOIN b ON a.token = b.token; input_tokens=5 at https://example.org/a for a@b.org"
    assert redact(line) == line


async def test_a_failed_document_and_a_bug_are_logged(server, admin, monkeypatch):
    async def broken(*_, **__):
        raise RuntimeError("lost postgresql://me:hunter2@db/shop")

    await admin.upload("report.pdf", b"%PDF-1.7 and nothing more")
    monkeypatch.setattr(server.backend.collections, "page", broken)
    assert (await admin.get("/api/portal")).status_code == 500

    [bug] = await logged(admin, SYSTEM, level="error")
    assert (bug["source"], bug["message"]) == ("api", "GET '/api/portal' failed")
    assert bug["trace"].endswith("RuntimeError: lost postgresql://****@db/shop\n")
    assert await logged(admin, SYSTEM, source="ingestion", text="report.pdf failed")


async def test_the_log_outlasts_a_failing_database_and_stays_bounded(database, config):
    async def run(sql):
        async with database.begin() as session:
            await session.execute(text(sql))

    log = SystemLog(database, SecretBox(config))
    await run(
        "INSERT INTO system_log (level, source, message, count) "
        f"SELECT 'error', 'old', 'Old', 1 FROM generate_series(1, {MOST_KEPT})"
    )
    await run("ALTER TABLE system_log RENAME TO away")
    try:
        for number in [0, 0, *range(MOST_WAITING + 50)]:
            log.handle(logging.LogRecord("citewell.jobs", logging.ERROR, "", 0, "Job %d failed\0", (number,), None))
        await log.write()
    finally:
        await run("ALTER TABLE away RENAME TO system_log")
    await log.write()

    async with database.session() as session:
        new = select(SystemRecord.count).where(SystemRecord.source != "old").order_by(SystemRecord.id)
        assert list(await session.scalars(new)) == [3, *[1] * (MOST_WAITING - 1), 50]
        assert await session.scalar(select(func.count()).select_from(SystemRecord)) == MOST_KEPT
