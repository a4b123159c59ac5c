import io

import pytest
from PIL import Image
from playwright.async_api import expect

from tests.browser.actions import LEAVE, LEAVE_QUESTION, ask, button
from tests.support.chat_server import Say

HOSTILE = "<img src=x onerror=alert(1)> ![chart](http://127.0.0.1:9/chart.png) [this](javascript:alert(1))"
CODE = 'days = leave[1]["<b>annual</b>"]'
WRITTEN = f"""Every employee gets **27 days** of annual leave a year [1]. Managers get 45 days of annual leave [1].

| Who | Annual leave |
|---|---|
| Every employee | 27 days a year [1] |

```python
{CODE}
```
"""


async def test_written_answer_shows_its_steps_and_verdicts_and_is_regenerated(page, admin, chat_server):
    await admin.upload("leave.md", LEAVE)
    search = ("search_knowledge", {"query": "sick leave"})
    chat_server.script(Say(reasoning="I should look at sick leave too.", calls=[search]), WRITTEN)
    chat_server.replies["title"] = "Days off"
    await page.goto("/")
    answer = await ask(page, LEAVE_QUESTION)

    async def expect_the_checked_answer():
        await expect(answer).to_contain_text("2 of 3 statements are supported")
        await expect(answer.get_by_role("note", name="Supported by source 1")).to_have_count(2)
        await expect(answer).to_contain_text("Managers get 45 days of annual leave.Not supported")
        await expect(answer.get_by_role("cell", name="Every employee")).to_be_visible()
        await expect(page.get_by_role("meter", name="Context used")).to_be_visible()
        await answer.get_by_role("button", name="1 tool call").click()
        await button(answer, "Reasoning").click()
        await answer.get_by_role("button", name="Search the documents").click()
        steps = answer.get_by_role("list", name="Steps").get_by_role("listitem")
        await expect(steps).to_contain_text(["Rerank", "sick leave too.", "Tell your manager", "Check the answer"])

    await expect_the_checked_answer()
    await expect(page.get_by_role("link", name="Days off")).to_be_visible()
    await page.reload()
    await expect_the_checked_answer()

    await answer.get_by_role("note", name="Not supported").focus()
    await expect(page.get_by_text("Not supported by the sources.")).to_contain_text("45")
    await button(answer, "Copy code").click()
    assert await page.evaluate("navigator.clipboard.readText()") == CODE

    chat_server.script(Say(HOSTILE + " and so on", hang=True))
    await button(answer, "Regenerate").click()
    await expect(answer).to_contain_text("<img src=x onerror=alert(1)> chart [this](javascript:alert(1))")
    await expect(answer).to_contain_text("Draft, not yet checked")
    await expect(answer.locator("img, a")).to_have_count(0)
    await button(page, "Stop").click()
    await expect(answer).to_contain_text("the earlier one stays")
    await expect(answer).to_contain_text("2 of 3 statements are supported")

    chat_server.script("Bank holidays come on top [1].")
    await button(answer, "Regenerate").click()
    await expect(answer).to_contain_text("The statement is supported")
    await page.reload()
    await expect(answer).to_contain_text("Bank holidays come on top")
    await expect(answer).not_to_contain_text("Managers")


def photo(name, size):
    """Stored on its side, as a phone stores a portrait."""
    data, exif = io.BytesIO(), Image.Exif()
    exif[0x0112] = 6
    Image.new("RGB", size, "teal").save(data, "JPEG", exif=exif)
    return {"name": name, "mimeType": "image/jpeg", "buffer": data.getvalue()}


@pytest.mark.slow
async def test_attached_photo_is_scaled_down_cited_and_kept(page, admin, chat_server):
    (await admin.put("/api/admin/ai/vision", json=chat_server.form())).raise_for_status()
    chat_server.replies["image"] = "A receipt from a bakery. The total is 12 euros."
    chat_server.script("The total is 12 euros [1].")
    await page.goto("/")

    async with page.expect_file_chooser() as opened:
        await button(page, "Attach images").click()
    broken = {"name": "broken.png", "mimeType": "image/png", "buffer": b"no image"}
    small = [photo(f"{number}.jpg", (40, 30)) for number in range(4)]
    await (await opened.value).set_files([photo("receipt.jpg", (3200, 2400)), broken, *small])
    await expect(page.get_by_role("alert")).to_contain_text("“broken.png” could not be read as an image")
    await expect(page.get_by_role("alert")).to_contain_text("4 images at most")
    for number in range(3):
        await button(page, f"Remove {number}.jpg").click()

    answer = await ask(page, "What is the total?")
    await expect(page.get_by_role("list", name="Attached images")).to_be_hidden()
    await answer.get_by_role("region", name="Sources").get_by_role("button").click()
    await expect(page.get_by_role("complementary", name="Passage")).to_contain_text("The total is 12 euros.")

    await page.reload()
    shown = answer.get_by_role("img", name="Image 1")
    width, height = await shown.evaluate(
        "image => image.decode().then(() => [image.naturalWidth, image.naturalHeight])"
    )
    assert width < height
    assert width * height <= 4_000_000
