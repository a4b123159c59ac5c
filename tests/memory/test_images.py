import base64
from io import BytesIO

import pytest
from PIL import Image, ImageDraw, ImageFont

from citewell.core.errors import InvalidInputError
from citewell.runs.attachments import decode_images
from tests.support.chat_server import Refuse
from tests.support.pdfs import saved
from tests.support.server import body

ERRORS = "# Errors\n\nError E-4012 means that the toner is empty.\n\n# Parking\n\nParking costs 4 euros a day."


def data_url(data):
    return f"data:image/png;base64,{base64.b64encode(data).decode()}"


def screenshot(*lines, kind="PNG"):
    picture = Image.new("RGB", (520, 130), "white")
    ImageDraw.Draw(picture).multiline_text((15, 15), "\n".join(lines), "black", ImageFont.load_default(28), spacing=18)
    return data_url(saved(picture, kind))


@pytest.mark.parametrize(
    ("make", "cause"),
    [
        (lambda: ["picture.png"], "not a data URL"),
        (lambda: [data_url(b"<svg xmlns='http://www.w3.org/2000/svg'/>")], "not a PNG, JPEG, WebP or GIF"),
        (lambda: [screenshot("Whole"), screenshot("Cut short")[:402]], "Image 2 is damaged"),
        (lambda: [data_url(bytes(10 * 2**20 + 1))], "larger than 10 MB"),
        (lambda: [data_url(saved(Image.new("1", (8000, 7000)), "PNG"))], "over 50 megapixels"),
        (lambda: [screenshot()] * 5, "4 images at most"),
    ],
)
def test_an_unusable_image_is_refused_with_its_cause(make, cause):
    with pytest.raises(InvalidInputError, match=cause):
        decode_images(make())


def test_a_photo_is_kept_upright_and_small():
    exif = Image.Exif()
    exif[0x0112] = 6
    (kept,) = decode_images([data_url(saved(Image.new("RGB", (4000, 2000)), "JPEG", exif=exif))])

    assert Image.open(BytesIO(kept.data)).size == (1414, 2828)


@pytest.mark.slow
async def test_without_any_model_an_images_text_is_quoted_or_leads_to_a_document(admin, guest):
    await admin.upload("errors.md", ERRORS)
    error = screenshot("Error E-4012", "Session ZK-99817")

    explained = await admin.ask("What does this error mean?", images=[error])
    read = await admin.ask("When is the meeting?", images=[screenshot("The meeting is on Friday.", kind="GIF")])
    wordless = await admin.ask("", images=[error])

    assert "toner is empty" in explained["answer"]
    assert "Friday" in read["answer"]
    assert [(each["document"], each["documentId"]) for each in read["citations"]] == [("Image 1", None)]
    assert "ZK-99817" in wordless["answer"]
    in_french = await admin.post(
        "/api/chat", json={"question": "", "images": [error]}, headers={"Accept-Language": "fr"}
    )
    assert in_french.json()["answer"] == wordless["answer"]
    assert "No text was found" in (await admin.ask("What is on this?", images=[screenshot()]))["notice"]

    address = f"/api/chat/runs/{explained['runId']}/images/1"
    served = await admin.get(address)
    assert (data_url(served.content), served.headers["content-type"]) == (error, "image/png")
    assert served.headers["content-security-policy"].startswith("sandbox")
    assert (await guest.get(address)).status_code == 404
    body(await admin.delete(f"/api/chat/conversations/{explained['conversationId']}"))
    assert (await admin.get(address)).status_code == 404


async def test_a_vision_model_compares_images_and_text_recognition_stands_in_when_it_fails(admin, chat_server):
    await admin.upload("errors.md", ERRORS)
    body(await admin.put("/api/admin/ai/vision", json=chat_server.form()))
    described = "**Image 1:** A printer shows error E-4012.\n\nImage 2: The lamp is green.\n\nComparison: One is fine."
    chat_server.script(described, Refuse(400), purpose="image")
    chat_server.script("The lamp is green [2]. Error E-4012 means that the toner is empty [4].")
    chat_server.script("The toner is empty [2].", "The error is E-4012 [1].")
    noise = data_url(saved(Image.effect_noise((1500, 1300), 99), "PNG", compress_level=0))
    blank = screenshot()

    answer = await admin.ask("What is wrong here?", images=[screenshot("Error E-4012"), blank])

    (asked,) = chat_server.asked("image")
    assert [part["type"] for part in asked.messages[-1]["content"]] == ["text", "image_url", "image_url"]
    assert "What is wrong here?" in asked.text
    assert [each["document"] for each in answer["citations"]] == ["Image 2", "errors.md"]

    again = body(await admin.post("/api/chat", json={"regenerate": answer["runId"], "images": [noise]}))
    assert "[1] Image 1\nError E-4012" in chat_server.asked()[-1].text
    (message,) = body(await admin.get(f"/api/chat/conversations/{answer['conversationId']}/messages"))["items"]
    assert (message["runId"], message["imageCount"]) == (again["runId"], 2)

    follow_up = await admin.ask("Which error was that?", conversationId=answer["conversationId"])
    assert [each["document"] for each in follow_up["citations"]] == ["Earlier image"]
