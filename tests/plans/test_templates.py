"""Saving, versioning, publishing and deleting plans through the API."""

import asyncio

import pytest

from tests.support.accounts import signed_in_as
from tests.support.logs import entries
from tests.support.server import body

PLANS = "/api/admin/plans"


def form(name="Leave check", ask="How long is <<kind>> leave?", **fields):
    return {"name": name, "serviceGroup": "hr", "steps": [{"ask": ask}], **fields}


async def create(admin, *names, **fields):
    plan = body(await admin.post(PLANS, json=form(*names, **fields)))
    return plan, f"{PLANS}/{plan['id']}"


async def runnable(client):
    return [each["name"] for each in body(await client.get("/api/plans"))["items"]]


async def test_every_save_is_a_version_that_can_be_restored(admin):
    first, path = await create(admin, published=True)
    assert (first["version"], first["toolName"], first["parameters"]) == (1, "leave_check", [{"name": "kind"}])

    second = body(await admin.put(path, json=form("Renamed", "Who approves it?", baseVersion=1)))
    assert (second["version"], second["toolName"], second["published"]) == (2, "leave_check", True)
    assert (await admin.put(path, json=form(baseVersion=1))).status_code == 409
    refused = await admin.put(path, json=form(parameters=[]))
    assert refused.status_code == 400
    assert "<<kind>>" in refused.json()["errors"]["steps.0"]

    third = body(await admin.post(f"{path}/versions/1/restore"))
    assert (third["version"], third["name"], third["steps"]) == (3, first["name"], first["steps"])
    history = body(await admin.get(f"{path}/versions"))["items"]
    assert [(each["version"], each["restoredFrom"]) for each in history] == [(3, 1), (2, None), (1, None)]
    assert body(await admin.get(f"{path}/versions/2"))["definition"]["name"] == "Renamed"
    assert [(await admin.get(f"{path}/versions/{number}")).status_code for number in (0, 10**12)] == [404, 404]


async def test_a_plan_is_listed_for_its_audience_alone_and_without_its_steps(server, admin, guest):
    async with signed_in_as(server, "in", groups=["HR"]) as inside, signed_in_as(server, "out") as outside:
        plan, path = await create(admin)
        one = f"/api/plans/{plan['id']}"
        assert body(await admin.get(one))["schema"]["required"] == ["kind"]
        for publication, sees in [
            ({"visibility": "public"}, [False, False, False]),
            ({"published": True}, [True, True, True]),
            ({"visibility": "signed-in"}, [False, True, True]),
            ({"visibility": "private", "groups": ["hr"]}, [False, False, True]),
        ]:
            assert body(await admin.put(f"{path}/publication", json=publication))["version"] == 1
            assert [bool(await runnable(each)) for each in (guest, outside, inside)] == sees
            assert [(await each.get(one)).is_success for each in (guest, outside, inside)] == sees
        assert "How long" not in (await inside.get(one)).text
        assert (await inside.get(path)).status_code == 403


@pytest.mark.slow
async def test_a_deleted_plan_gives_up_its_name_and_keeps_its_versions(server, admin):
    plan, path = await create(admin, published=True)
    assert (await admin.post(PLANS, json=form("LEAVE CHECK", toolName="other"))).status_code == 409
    await create(admin, serviceGroup="legal")
    _, user = await create(admin, "Onboarding", steps=[{"plan": "leave_check", "parameters": {"kind": "sick"}}])

    for refused in (await admin.delete(path), await admin.put(path, json=form(toolName="leave"))):
        assert refused.status_code == 409
        assert "Onboarding" in refused.json()["detail"]
    body(await admin.delete(user))
    body(await admin.delete(path))

    assert ((await admin.get(path)).status_code, await runnable(admin)) == (404, [])
    assert (await server.backend.plans.version(plan["id"], 1)).name == "Leave check"
    assert (await create(admin))[0]["version"] == 1
    assert [each["target"] for each in await entries(admin, action="deletePlan", outcome="ok")] == [
        "Leave check",
        "Onboarding",
    ]


@pytest.mark.slow
async def test_two_saves_at_once_cannot_make_a_cycle(admin):
    (_, a), (_, b) = await create(admin, "A", "?"), await create(admin, "B", "?")

    replies = await asyncio.gather(
        admin.put(a, json=form("A", steps=[{"plan": "b"}])), admin.put(b, json=form("B", steps=[{"plan": "a"}]))
    )

    assert sorted(each.status_code for each in replies) == [200, 400]


@pytest.mark.slow
async def test_a_check_saves_nothing_and_knows_which_plan_is_edited(admin):
    plan, _ = await create(admin)
    edited = form(steps=[{"ask": "?", "collections": ["Gone"]}, {"ask": "<<step1>>"}])

    as_new = body(await admin.post(f"{PLANS}/check", json=edited))
    as_edit = body(await admin.post(f"{PLANS}/check", params={"id": plan["id"]}, json=edited))

    assert [(each["section"], each["step"]) for each in as_new["problems"]] == [("name", None), ("steps", "step1")]
    assert as_edit["problems"] == as_new["problems"][1:]
    assert as_edit["dependencies"] == {"step1": [], "step2": ["step1"]}
    assert body(await admin.get(PLANS, params={"search": "LEAVE"}))["items"] == [plan]


@pytest.mark.slow
async def test_an_exported_plan_is_imported_as_it_was(admin):
    _, path = await create(admin, published=True, visibility="public", asTool=False, result={"text": "<<step1>>\n"})
    exported = await admin.get(f"{path}/export")
    files = {"file": ("plan.yaml", exported.content)}
    assert exported.headers["content-disposition"] == 'attachment; filename="leave_check.yaml"'

    assert (await admin.post(f"{PLANS}/import", files=files)).status_code == 409
    assert body(await admin.post(f"{PLANS}/import?replace=true", files=files))["version"] == 2
    body(await admin.delete(path))
    imported = body(await admin.post(f"{PLANS}/import", files=files))

    assert (imported["published"], imported["visibility"], imported["asTool"]) == (True, "public", False)
    assert (await admin.get(f"{PLANS}/{imported['id']}/export")).text == exported.text
