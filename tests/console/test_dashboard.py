from datetime import UTC, datetime, time, timedelta
from uuid import uuid4
from zoneinfo import ZoneInfo

from sqlalchemy import func, insert, select

from citewell.console.retention import prune
from citewell.db.account_tables import AuditRecord
from citewell.db.log_tables import RunFigures, SystemRecord
from citewell.db.run_tables import Conversation, Run, RunImage
from citewell.server.worker import pruning
from tests.support.chat_server import Say
from tests.support.logs import AUDIT, SYSTEM, entries, logged
from tests.support.server import body
from tests.support.waiting import eventually

DASHBOARD = "/api/admin/dashboard"
CHECKLIST = "/api/admin/checklist"


async def done(admin):
    return {step["name"] for step in body(await admin.get(CHECKLIST))["steps"] if step["done"]}


async def test_a_first_answer_shows_in_the_dashboard_the_checklist_and_the_audit_log(admin, guest, chat_server):
    assert await done(admin) == {"chatModel"}
    await admin.upload("leave.md", "# Leave\n\nEvery employee gets 25 days of paid leave a year.\n")
    chat_server.script(
        Say(calls=[("search_knowledge", {"query": "paid leave"}), ("guess", {})], input_tokens=100),
        Say("Every employee gets 25 days of paid leave a year [1].", input_tokens=200),
    )
    chat_server.script(Say("Paid leave", input_tokens=40), purpose="title")

    answer = await guest.ask("How many days of paid leave do I get?")
    assert answer["outcome"] == "answered"

    async def with_the_title():
        dashboard = body(await admin.get(DASHBOARD))
        return dashboard["total"]["inputTokens"] == 340 and dashboard

    dashboard = await eventually(with_the_title)
    total = dashboard["total"]
    assert (total["questions"], total["answeredShare"], total["outputTokens"], total["p50Ms"] > 0) == (1, 1, 3, True)
    assert dashboard["ingestion"] == {"queued": 0, "processing": 0, "ready": 1, "failed": 0}
    calls = await entries(admin, action="toolCall")
    assert {(call["actor"], call["address"], call["target"], call["outcome"]) for call in calls} == {
        ("(guest)", "127.0.0.1", "search_knowledge", "ok"),
        ("(guest)", "127.0.0.1", "guess", "failed"),
    }

    body(await guest.delete(f"/api/chat/conversations/{answer['conversationId']}"))
    body(await admin.patch(CHECKLIST, json={"guestAccessReviewed": True, "dismissed": True}))
    assert body(await admin.get(DASHBOARD))["total"] == total
    assert await done(admin) == {"chatModel", "documents", "firstAnswer", "guestAccess"}
    assert body(await admin.get(CHECKLIST))["dismissed"]


async def test_days_begin_at_the_readers_midnight(server, admin):
    assert body(await admin.get(DASHBOARD))["total"]["answeredShare"] is None
    zone = ZoneInfo("Asia/Kathmandu")
    midnight = datetime.combine(datetime.now(zone).date(), time(), zone) - timedelta(days=1)
    runs = [(midnight, "answered" if n % 4 else "not_found", n) for n in range(1, 101)]
    runs += [(midnight - timedelta(seconds=1), "failed", None), (midnight - timedelta(days=9), "answered", 1)]
    rows = [{"run_id": uuid4(), "created_at": at, "outcome": outcome, "duration_ms": ms} for at, outcome, ms in runs]
    async with server.backend.database.begin() as session:
        await session.execute(insert(RunFigures), rows)

    dashboard = body(await admin.get(DASHBOARD, params={"days": 7, "timeZone": zone.key}))

    days = {day["day"]: day["figures"] for day in dashboard["days"]}
    figures = days[midnight.date().isoformat()]
    assert (len(days), dashboard["total"]["questions"], dashboard["total"]["failed"]) == (7, 101, 1)
    assert (figures["questions"], figures["answeredShare"], figures["p50Ms"], figures["p95Ms"]) == (100, 0.75, 50, 95)
    for name in ("Mars/Base", "../UTC", "Asia", "\0"):
        assert (await admin.get(DASHBOARD, params={"timeZone": name})).status_code == 400


async def test_retention_deletes_only_what_is_old_and_only_once_it_is_set(server, admin):
    backend, now = server.backend, datetime.now(UTC)
    async with backend.database.begin() as session:
        for name, at, count in (("old", now - timedelta(days=31), 120), ("recent", now - timedelta(days=29), 1)):
            ids = [uuid4() for _ in range(count)]
            begun = {"title": name, "created_at": now - timedelta(days=99), "updated_at": at}
            await session.execute(insert(Conversation), [begun | {"id": each} for each in ids])
            await session.execute(insert(Run).values(id=ids[0], conversation_id=ids[0], question="?"))
            await session.execute(insert(RunImage).values(run_id=ids[0], number=1, media_type="image/png", data=b"."))
            session.add(AuditRecord(created_at=at, actor="a", action="b", target=name, outcome="ok", detail={}))
            session.add(SystemRecord(created_at=at, level="error", source="a", message=name, count=1))

    await prune(backend.database, backend.settings, backend.audit)
    assert len(await entries(admin)) == 2

    body(await admin.patch("/api/admin/settings", json={"retentionDays": 30}))
    async with pruning(backend), pruning(backend):

        async def all_counted():
            passes = await logged(admin, AUDIT, action="prune")
            return sum(sum(each["detail"].values()) for each in passes) == 122

        await eventually(all_counted)

    assert [each["target"] for each in await entries(admin, actor="a")] == ["recent"]
    assert [each["message"] for each in await entries(admin, SYSTEM, source="a")] == ["recent"]
    async with backend.database.session() as session:
        assert list(await session.scalars(select(Conversation.title))) == ["recent"]
        assert await session.scalar(select(func.count()).select_from(RunImage)) == 1
