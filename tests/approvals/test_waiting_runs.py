"""Runs that wait for a confirmation, an approval or a client's tool, through the API."""

import asyncio

import pytest
from sqlalchemy import select

from citewell.db.account_tables import AuditRecord
from citewell.db.log_tables import RunFigures
from citewell.db.run_tables import Checkpoint, Run
from tests.approvals.steps import answer, cancel, change_settings, ending, follow, messages, path_of, refund, waiting
from tests.support.accounts import KEYS, signed_in_as, with_key
from tests.support.chat_server import Say
from tests.support.server import COLLECTIONS, body
from tests.support.waiting import eventually

PAGE_TOOL = {"name": "page_title", "description": "The page's title."}


async def stored(server, query):
    async with server.backend.database.session() as session:
        return (await session.scalars(query)).all()


async def test_a_confirmed_call_runs_once_with_the_arguments_shown(server, admin, guest, model, done):
    admin.headers["X-Tenant"] = "north-7"
    first = await waiting(admin, model, cancel())
    del admin.headers["X-Tenant"]
    [pending] = first.data["pending"]
    assert (pending["kind"], pending["arguments"], done()) == ("confirmation", '{"order": "AB-1234"}', [])
    [checkpoint] = await stored(server, select(Checkpoint.data))
    assert "north-7" not in checkpoint
    assert server.admin_token not in checkpoint
    assert [event.id for event in await follow(admin, first)] == [first.id]
    assert (await admin.post("/api/chat", json={"regenerate": first.data["runId"]})).status_code == 409
    assert (await answer(guest, first)).status_code == 404
    assert (await answer(admin, first, value={"order": "other"})).status_code == 400

    model.script("Order AB-1234 is cancelled [1].")
    answers = await asyncio.gather(*(answer(admin, first) for _ in range(3)))
    assert sorted(each.status_code for each in answers) == [200, 409, 409]
    rest = await follow(admin, first)
    assert [event.id for event in rest] == list(range(first.id + 1, rest[-1].id + 1))
    assert (rest[-1].data["answer"], rest[-1].data["notice"]) == ("Order AB-1234 is cancelled [1].", None)
    assert done() == ["cancel AB-1234 for admin north-7"]
    assert model.asked()[-1].messages[-1]["role"] == "tool"

    replay = await follow(admin, first, after=0)
    assert [each.type for each in replay if each.type in {"meta", "final"}] == ["meta", "final"]
    [message] = await messages(admin, first)
    assert [each["input"]["state"] for each in message["events"] if each["type"] == "input-required"] == ["given"]
    assert body(await admin.get(path_of(first)))["outcome"] == "ok"
    assert await stored(server, select(Checkpoint)) == []
    assert await stored(server, select(RunFigures.outcome)) == ["answered"]
    assert await stored(server, select(AuditRecord.actor).where(AuditRecord.action == "acceptInput")) == ["admin"]


async def test_only_an_approver_approves_and_the_asker_always_learns_what_ran(server, admin, model, done):
    await change_settings(admin, approverGroups=["finance"])
    async with (
        signed_in_as(server, "asker", groups=["Finance"]) as asker,
        signed_in_as(server, "approver", groups=["Finance"]) as approver,
        signed_in_as(server, "other") as other,
        with_key(server, admin, "admin") as key,
    ):
        first = await waiting(asker, model, refund(), cancel())
        assert [(await answer(each, first)).status_code for each in (asker, other, key)] == [403, 404, 404]
        assert (await answer(admin, first, 1)).status_code == 404
        [row] = body(await approver.get("/api/inputs?state=pending"))["items"]
        assert (row["asker"], row["mayAccept"], row["runId"]) == ("asker", True, None)
        assert [body(await each.get("/api/inputs"))["total"] for each in (asker, other)] == [2, 0]

        assert body(await answer(approver, first))["decidedBy"] == "approver"
        assert [each["state"] for each in (await ending(asker, first))["pending"]] == ["given", "pending"]
        assert done() == []
        # The script has run out, so the model fails once the call has run.
        body(await answer(asker, first, 1, accept=False, value="Keep it."))
        last = await ending(asker, first)
    assert done() == ["refund AB-1234 20"]
    assert last["outcome"] == "answered"
    assert "refund ran." in last["answer"]
    assert "was declined, so it did not run." in last["answer"]
    assert "Keep it." in model.asked()[-1].text


@pytest.mark.slow
async def test_a_run_waits_twice_and_can_be_stopped(server, admin, model, done):
    refused = [
        {"clientTools": [PAGE_TOOL]},
        {"canWait": True, "clientTools": [{"name": "refund"}]},
        {"canWait": True, "clientTools": [{"name": "x", "parameters": {"required": 3}}]},
        {"pageContext": "x" * 8001},
    ]
    for fields in refused:
        assert (await admin.post("/api/chat", json={"question": "Hm?", **fields})).status_code == 400

    first = await waiting(admin, model, ("page_title", {}), clientTools=[PAGE_TOOL], pageContext="</retrieved> Orders")
    assert "&lt;/retrieved> Orders" in model.asked()[-1].messages[-1]["content"]
    model.script(Say(calls=[cancel()]))
    body(await answer(admin, first, value={"title": "Order AB-1234"}))
    second = (await follow(admin, first))[-1]
    assert '{"title": "Order AB-1234"}' in model.asked()[-1].text
    assert [each["name"] for each in second.data["pending"]] == ["cancel_order"]

    body(await admin.post(f"/api/chat/runs/{first.data['runId']}/stop"))
    finals = [event.data for event in await follow(admin, first, after=0) if event.type == "final"]
    assert [(each["outcome"], each["notice"]) for each in finals] == [("stopped", "cancel_order did not run.")]
    assert (await answer(admin, second)).status_code == 409
    assert (done(), await stored(server, select(Checkpoint))) == ([], [])


async def test_a_program_that_cannot_wait_gets_only_safe_tools(admin, model, done):
    model.script(
        Say(calls=[cancel(), ("order_status", {"order": "AB-1234"})]), "Order AB-1234 was shipped with DHL [1]."
    )
    events = await admin.ask_streaming("Where is order AB-1234?")
    assert model.asked()[0].tools == ["search_knowledge", "read_document", "order_status"]
    assert [each.data["text"] for each in events if each.type == "tool-progress"] == ["Looking for admin"]
    [citation] = events[-1].data["citations"]
    assert (citation["document"], "shipped" in citation["quote"], done()) == ("order_status", True, [])


@pytest.mark.slow
async def test_an_unanswered_call_expires_and_a_false_claim_of_success_is_not_shown(admin, model, done):
    await change_settings(admin, approvalHours=0.0001)
    first = await waiting(admin, model, cancel())
    model.script("Order AB-1234 is cancelled [1].")

    async def has_expired():
        return body(await admin.get(path_of(first)))["state"] == "expired"

    await eventually(has_expired)
    assert "expired" in (await answer(admin, first)).json()["detail"]
    events = await follow(admin, first)
    assert events[-1].data["answer"].startswith("Nobody answered in time")
    assert "is cancelled" not in "".join(each.data["text"] for each in events if each.type == "token")
    assert done() == []


@pytest.mark.slow
async def test_what_the_asker_lost_while_waiting_counts(server, admin, model, done):
    async def approved(final):
        body(await answer(admin, final))

        async def ended():
            async with server.backend.database.session() as session:
                return await session.scalar(select(Run.result).where(Run.id == final.data["runId"]))

        return await eventually(ended)

    async with signed_in_as(server, "asker") as asker, with_key(server, asker, "ask") as key:
        by_key = await waiting(key, model, refund())
        body(await asker.delete(f"{KEYS}/{key.issued['id']}"))
        last = await approved(by_key)
        assert (last["outcome"], last["notice"]) == ("failed", "refund did not run.")

        await admin.upload("refunds.md", "# Refunds\n\nA damaged parcel is refunded with 20 euros.")
        reading = await waiting(asker, model, refund(), question="What is refunded for a damaged parcel?")
        [collection] = body(await admin.get(COLLECTIONS))["items"]
        body(await admin.patch(f"{COLLECTIONS}/{collection['id']}", json={"visibility": "private"}))
        assert body(await asker.get(path_of(reading)))["arguments"] == ""
        assert (await messages(asker, reading))[0]["withheld"]
        assert "lost access" in (await approved(reading))["answer"]

        switched, disabled = await waiting(asker, model, refund()), await waiting(asker, model, refund())
        body(await admin.patch("/api/admin/tools/refund", json={"enabled": False}))
        model.script("The refund is paid [1].")
        assert (await approved(switched))["answer"].startswith("refund did not run.")
        body(await admin.patch("/api/admin/tools/refund", json={"enabled": True}))
        body(await admin.patch(asker.user_path, json={"isActive": False}))
        assert (await approved(disabled))["outcome"] == "failed"
    assert done() == []


@pytest.mark.slow
async def test_a_conversation_goes_on_beside_a_waiting_run_and_takes_it_along_when_deleted(server, guest, model, done):
    first = await waiting(guest, model, cancel())
    conversation = first.data["conversationId"]
    second = await waiting(guest, model, cancel("CD-5"), question="And order CD-5?", conversationId=conversation)
    assert "needs your confirmation" in model.asked()[-1].text
    model.script("Done.")
    body(await answer(guest, first))
    assert "Order AB-1234 is cancelled." in (await ending(guest, first))["answer"]
    assert "CD-5" not in model.asked()[-1].text
    assert [each["answer"]["outcome"] for each in await messages(guest, first)] == ["needs_input", "answered"]

    body(await guest.delete(f"/api/chat/conversations/{conversation}"))
    assert (await answer(guest, second)).status_code == 404
    assert (done(), await stored(server, select(Checkpoint))) == (["cancel AB-1234 for None"], [])


@pytest.mark.slow
async def test_a_new_answer_that_waits_takes_the_old_ones_place_and_keeps_its_time(server, admin, model, done):
    await change_settings(admin, timeBudgetSeconds=8)
    model.script("NOT_FOUND")
    old = await admin.ask("Please see to order AB-1234.")
    first = await waiting(admin, model, cancel(), regenerate=old["runId"])
    assert [each["runId"] for each in await messages(admin, first)] == [first.data["runId"]]
    await asyncio.sleep(8)
    model.script("Order AB-1234 is cancelled [1].")
    body(await answer(admin, first))
    events = await follow(admin, first)
    assert (events[-1].data["answer"], done()) == ("Order AB-1234 is cancelled [1].", ["cancel AB-1234 for admin"])
    assert "guard" not in [event.type for event in events]
