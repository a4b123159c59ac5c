from io import BytesIO

from PIL import Image, PngImagePlugin

from tests.support.server import body

SETTINGS = "/api/admin/settings"
LOGO = "/api/admin/logo"


def picture(size, mode="RGBA"):
    saved, notes = BytesIO(), PngImagePlugin.PngInfo()
    notes.add_text("Comment", "<script>")
    Image.new(mode, size).save(saved, "PNG", pnginfo=notes)
    return saved.getvalue() + b"<script>"


async def test_settings_are_described_checked_together_and_reset(admin):
    defaults = body(await admin.get(SETTINGS))
    fields = {field["key"]: field for field in body(await admin.get(f"{SETTINGS}/fields"))["items"]}
    assert {key: field["default"] for key, field in fields.items()} == defaults
    assert [fields["passages"][key] for key in ("kind", "minimum", "maximum")] == ["integer", 1, 20]

    bad = {"passages": 21, "siteName": " \n", "blockedInputPatterns": ["("], "colour": None}
    problem = (await admin.patch(SETTINGS, json={"rrfK": 60, **bad})).json()
    assert problem["errors"].keys() == bad.keys()
    assert all(key in problem["detail"] for key in bad)
    assert body(await admin.get(SETTINGS)) == defaults

    body(await admin.patch(SETTINGS, json={"rrfK": 60, "passages": 3, "maxSteps": 4}))
    assert body(await admin.patch(SETTINGS, json=dict.fromkeys(defaults))) == defaults


async def test_the_name_and_logo_reach_even_guests_who_may_not_ask(admin, guest):
    await admin.send_file("leave.md", "Leave is 25 days.")
    body(await admin.patch(SETTINGS, json={"siteName": " Ask  HR ", "guestAccess": False}))
    body(await admin.put(LOGO, files={"file": ("logo.png", picture((800, 400)))}))
    for data, status in [
        (b'<svg xmlns="http://www.w3.org/2000/svg"/>', 415),
        (picture((800, 400))[:200], 400),
        (picture((6000, 6000), "1"), 413),
    ]:
        assert (await admin.put(LOGO, files={"file": ("logo.png", data, "image/png")})).status_code == status

    portal = body(await guest.get("/api/portal"))
    logo = await guest.get(portal["logoUrl"])

    assert (portal["siteName"], portal["guestAccess"], portal["collections"]) == ("Ask HR", False, [])
    assert (logo.headers["content-type"], Image.open(BytesIO(logo.content)).size) == ("image/png", (512, 256))
    assert logo.headers["cache-control"] == "public, max-age=31536000, immutable"
    assert b"<script>" not in logo.content
    body(await admin.delete(LOGO))
    assert body(await guest.get("/api/portal"))["logoUrl"] is None
    assert (await guest.get("/api/logo")).status_code == 404
