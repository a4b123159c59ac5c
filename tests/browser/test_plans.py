"""Plans, as an admin writes and publishes them."""

import asyncio
import json
import os

import pytest
from playwright.async_api import expect

from citewell.core.config import Config
from tests.browser.actions import LEAVE, button, forgive, open_admin
from tests.browser.test_accessibility import violations
from tests.support.accounts import signed_in_as, with_key
from tests.support.plans import PLANS, publish
from tests.support.server import body


def group(scope, name):
    return scope.get_by_role("group", name=name, exact=True)


def field(scope, label):
    return scope.get_by_label(label, exact=True)


async def save(page, version):
    await button(page, "Save").click()
    await expect(page.get_by_text(f"Version {version} ·")).to_be_visible()


async def test_plan_is_built_published_and_run_through_its_form(page, admin):
    await admin.upload("leave.md", LEAVE)
    await open_admin(page, "/admin/plans")
    await button(page, "New plan").click()
    await field(page, "Name").fill("Leave check")
    await button(page, "Add a parameter").click()
    await field(group(page, "Parameter 1"), "Name").fill("kind")
    await button(page, "Ask the assistant").click()
    question = field(page, "Question")
    await question.fill("How many days of  leave do employees get?")
    await question.evaluate("box => box.setSelectionRange(17, 17)")
    await button(group(page, "Step 1"), "<<kind>>").click()
    await expect(question).to_have_value("How many days of <<kind>> leave do employees get?")
    await save(page, 1)

    await button(page, "Publish").click()
    await button(page.get_by_role("dialog"), "Publish").click()
    await expect(page.get_by_text("Version 1 · Published")).to_be_visible()
    await button(page, "Run").click()
    await page.get_by_role("textbox", name="kind").fill("annual")
    await button(page, "Run").click()
    await expect(page.get_by_role("region", name="Result of the run")).to_contain_text("27 days")


@pytest.mark.slow
async def test_steps_of_each_kind_are_written_checked_and_reordered(page, admin, shop, faults):
    await admin.upload("leave.md", LEAVE)
    await publish(admin, "Greet", {"ask": "<<who>>"}, serviceGroup="desk")

    await open_admin(page, "/admin/plans?plan=new")
    await field(page, "Name").fill("Order")
    await button(page, "Add a parameter").click()
    await field(page, "Type").select_option(label="Choice")
    await field(page, "Choices").fill("007\nlamp\n")
    await field(page, "Default").select_option("007")
    first, second, third, fourth = (group(page, f"Step {number}") for number in range(1, 5))
    await button(page, "Ask the assistant").click()
    await page.keyboard.type("May I order <<parametr1>>?")
    await first.get_by_text("Instructions, sources").click()
    await field(first, "Public").check()
    await field(first, "Model").select_option("none")
    await expect(first.get_by_role("alert")).to_contain_text("Did you mean “parameter1”?")
    await button(page, "Call a tool").click()
    await field(second, "Tool").select_option("refund")
    await field(second, "order (optional)").fill("12")
    await field(second, "note (optional)").focus()
    await button(second, "<<parameter1>>").click()
    await button(page, "Show a form").click()
    await field(third, "Title of the form").fill("Order <<step2>>?")
    await button(page, "Run another plan").click()
    await field(fourth, "Plan to run").select_option(label="Greet (desk / greet)")
    await button(fourth, "<<step3.field1>>").click()
    await field(group(page, "Parameter 1"), "Name").fill("item")
    await field(group(third, "Field 1"), "Name").fill("buyer")
    await page.get_by_text("A structured result").click()
    await field(page, "Value, as JSON").fill('{"buyer": <<step3.buyer>>}')
    await button(page, "Save").click()
    await expect(page.get_by_role("region", name="Result")).to_contain_text("The value is not valid JSON")
    await field(page, "Value, as JSON").fill('{"buyer": "<<step3.buyer>>"}')
    await button(page, "Save").click()
    await expect(button(page, "1 problem to fix")).to_be_visible()
    flow = page.get_by_role("list", name="Order of the steps").get_by_role("listitem")
    await expect(flow).to_have_text(["First, togetherstep1step2", "Thenstep3", "Thenstep4"])
    assert await violations(page) == []

    await button(page, "Move Step 1 down").press("Enter")
    await expect(button(page, "Move Step 2 down")).to_be_focused()
    await expect(second.get_by_role("alert")).to_contain_text("<<parametr1>>")
    await field(second, "Question").fill("May I order <<item>>?")
    await button(page, "Show a form").click()
    await button(page, "Remove Step 5").click()
    await page.set_viewport_size({"width": 360, "height": 740})
    assert await page.evaluate("[...document.querySelectorAll('.page')].every(e => e.scrollWidth <= 360)")
    await save(page, 1)
    forgive(faults, "400")
    saved = body(await admin.get(f"{PLANS}/{page.url.split('plan=')[1]}"))
    assert saved["parameters"] == [{"name": "item", "type": "choice", "choices": ["007", "lamp"], "default": "007"}]
    assert saved["steps"] == [
        {"id": "step2", "tool": "refund", "arguments": {"order": 12, "note": "<<item>>"}},
        {"id": "step1", "ask": "May I order <<item>>?", "collections": ["Public"], "model": "none"},
        {"id": "step3", "form": "Order <<step2>>?", "fields": [{"name": "buyer"}]},
        {"id": "step4", "plan": "greet", "serviceGroup": "desk", "parameters": {"who": "<<step3.buyer>>"}},
    ]
    assert saved["result"] == {"value": {"buyer": "<<step3.buyer>>"}}


@pytest.mark.slow
async def test_no_edit_is_lost_to_leaving_or_to_another_admin(page, admin, faults):
    plan = await publish(admin, "Visa", {"ask": "First?"})
    path = f"{PLANS}/{plan['id']}"
    await open_admin(page, f"/admin/plans?plan={plan['id']}")
    await field(page, "Question").fill("Mine?")
    for link in ("All plans", "Tools"):
        async with page.expect_event("dialog") as asked:
            page.once("dialog", lambda question: question.dismiss())
            await page.get_by_role("link", name=link, exact=True).click()
        assert "not saved" in (await asked.value).message

    body(await admin.put(path, json={"name": "Visa", "steps": [{"ask": "Theirs?"}]}))
    await button(page, "Save").click()
    await button(page, "See that version").click()
    history = page.get_by_role("list", name="Version history")
    await history.get_by_text("Version 2").click()
    await expect(history.get_by_text("Theirs?", exact=True)).to_be_visible()
    assert await violations(page) == []
    await button(page, "Close").click()
    await button(page, "Save mine on top").click()
    await expect(page.get_by_text("Version 3 · Published")).to_be_visible()
    assert body(await admin.get(path))["steps"][0]["ask"] == "Mine?"

    await button(page, "Version history").click()
    await history.get_by_text("Version 2", exact=True).click()
    await button(page, "Restore version 2").click()
    await expect(field(page, "Question")).to_have_value("Theirs?")

    await field(page, "Question").fill("Still mine?")
    assert (await admin.delete(path)).is_success
    await button(page, "Save").click()
    await button(page, "Save as a new plan").click()
    await expect(page.get_by_text("Version 1 · Not published")).to_be_visible()
    await page.reload()
    await expect(field(page, "Question")).to_have_value("Still mine?")
    forgive(faults, "409")
    forgive(faults, "404")


@pytest.mark.slow
async def test_plan_is_exported_deleted_imported_and_found(page, admin, faults):
    plan = await publish(admin, "Visa", {"ask": "Is a visa needed for <<country>>?"}, serviceGroup="travel")
    await open_admin(page, f"/admin/plans?plan={plan['id']}")
    async with page.expect_download() as download:
        await page.get_by_role("link", name="Export").click()
    exported = await (await download.value).path()
    await button(page, "Delete the plan").click()
    await button(page.get_by_role("dialog"), "Delete").click()
    await expect(page.get_by_text("No plans yet")).to_be_visible()
    await button(page, "Draft from a sentence").click()
    await expect(page.get_by_role("link", name="Connect a chat model")).to_be_visible()
    assert await violations(page) == []
    await button(page, "Cancel").click()

    await button(page, "Import YAML").click()
    await field(page, "File").set_input_files({"name": "a.yaml", "mimeType": "text/plain", "buffer": b"name: [x"})
    await button(page, "Import").click()
    await expect(page.get_by_role("alert")).to_contain_text("line")
    forgive(faults, "400")
    await field(page, "File").set_input_files(exported)
    await button(page, "Import").click()
    await expect(field(page, "Question")).to_have_value("Is a visa needed for <<country>>?")

    await publish(admin, "Leave", {"ask": "Leave?"})
    await page.get_by_role("link", name="All plans").click()
    await expect(page.get_by_role("list", name="default")).to_contain_text("Leave")
    assert await violations(page) == []
    await page.get_by_label("Find by name").fill("trav")
    await expect(page.get_by_role("list", name="default")).to_be_hidden()
    await expect(page.get_by_role("list", name="travel")).to_contain_text("Published")


@pytest.mark.slow
async def test_draft_opens_in_the_editor_unsaved(page, admin, chat_server):
    chat_server.script(json.dumps({"name": "Hotel limit", "steps": [{"ask": "Limit in <<city>>?"}]}), purpose="extract")
    await open_admin(page, "/admin/plans")
    await button(page, "Draft from a sentence").click()
    await page.get_by_label("What should the plan do?").fill("Look up a city's hotel limit")
    await button(page, "Write a draft").click()
    await expect(field(page, "Question")).to_have_value("Limit in <<city>>?")
    await expect(field(group(page, "Parameter 1"), "Name")).to_have_value("city")
    assert body(await admin.get(PLANS))["total"] == 0
    await save(page, 1)


@pytest.mark.slow
class TestUnderABasePath:
    @pytest.fixture
    def config(self, tmp_path):
        return Config(home=tmp_path / "home", base_path="/apps/kb")

    async def test_curl_example_runs_the_plan(self, page, server, admin, tmp_path):
        awkward = "O'Brien's \"$HOME\" $(echo a) `echo b` \\n! 東京"
        parameters = [
            {"name": "note", "default": awkward},
            {"name": "size", "type": "choice", "choices": ["it's small"]},
            *({"name": kind, "type": kind} for kind in ("text", "number", "integer", "boolean", "date", "list")),
        ]
        details = {"serviceGroup": "Ops' $desk", "parameters": parameters, "published": False}
        plan = await publish(admin, "Echo", {"ask": "<<text>>?"}, result={"value": "<<note>>"}, **details)
        await open_admin(page, f"{server.url}/apps/kb/admin/plans?plan={plan['id']}")
        await button(page, "Publish").click()
        dialog = page.get_by_role("dialog")
        await field(dialog, "Tool name").fill("say_again")
        await dialog.get_by_role("radio", name="Signed-in").check()
        await button(dialog, "Copy").click()
        command = await page.evaluate("navigator.clipboard.readText()")
        assert await violations(page) == []
        await button(dialog, "Publish").click()
        await expect(page.get_by_text("Version 2 · Published")).to_be_visible()

        assert command.startswith(f"curl '{server.url}/apps/kb/api/plans/runs'")
        async with signed_in_as(server, "member") as member, with_key(server, member, "ask") as program:
            environment = {"PATH": os.environ["PATH"], "CITEWELL_KEY": program.issued["key"]}
            shell = await asyncio.create_subprocess_shell(
                command, stdout=asyncio.subprocess.PIPE, env=environment, cwd=tmp_path
            )
            run = json.loads((await shell.communicate())[0])
        assert (run["status"], run["result"]["value"]) == ("completed", awkward)

        await button(page, "Publication").click()
        await dialog.get_by_role("switch", name="Published").click()
        await button(dialog, "Save").click()
        await expect(page.get_by_text("Version 2 · Not published")).to_be_visible()
