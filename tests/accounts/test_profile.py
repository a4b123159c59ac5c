from io import BytesIO

import pytest
from PIL import ExifTags, Image

from citewell.accounts.profiles import MAX_AVATAR_BYTES, as_avatar
from citewell.core.errors import InvalidInputError
from tests.support.accounts import ME, signed_in_as
from tests.support.server import body

SVG = b'<svg xmlns="http://www.w3.org/2000/svg"><script>alert(1)</script></svg>'


def saved(picture, kind="PNG", **options):
    file = BytesIO()
    picture.save(file, kind, **options)
    return file.getvalue()


def test_a_photo_is_turned_upright_and_only_its_pixels_are_kept():
    photo, exif = Image.new("RGB", (900, 600), "black"), Image.Exif()
    photo.paste("white", (0, 0, 450, 600))
    exif[ExifTags.Base.Orientation], exif[ExifTags.Base.ImageDescription] = 6, "taken at home"

    kept = as_avatar(saved(photo, "JPEG", exif=exif) + SVG)

    avatar = Image.open(BytesIO(kept)).convert("L")
    assert avatar.size == (256, 256)
    assert avatar.getpixel((240, 10)) > 200 > 50 > avatar.getpixel((10, 240))
    assert b"taken at home" not in kept
    assert b"script" not in kept


@pytest.mark.parametrize(("mode", "kind"), [("P", "GIF"), ("CMYK", "JPEG"), ("LA", "PNG"), ("RGBA", "WEBP")])
def test_pictures_of_any_shape_and_colour_model_become_squares(mode, kind):
    assert Image.open(BytesIO(as_avatar(saved(Image.new(mode, (1, 700)), kind)))).size == (256, 256)


def test_what_is_not_a_usable_picture_is_refused_with_the_cause():
    for data, cause in [
        (SVG, "not a PNG"),
        (b"", "not a PNG"),
        (saved(Image.effect_noise((64, 64), 50))[:-500], "damaged"),
        (saved(Image.new("1", (8000, 8000))), "megapixels"),
    ]:
        with pytest.raises(InvalidInputError, match=cause):
            as_avatar(data)


async def test_a_user_keeps_a_nickname_a_language_and_a_picture(server, admin):
    async with signed_in_as(server, "clerk") as clerk:

        async def upload(data):
            return await clerk.put("/api/auth/avatar", files={"file": ("me.png", data, "image/png")})

        body(await clerk.put("/api/auth/profile", json={"nickname": " <b>Night</b>  shift\0", "role": "admin"}))
        body(await clerk.put("/api/auth/profile", json={"language": "ja"}))
        for change in [{"language": "tlh"}, {"nickname": "n" * 101}]:
            assert (await clerk.put("/api/auth/profile", json=change)).status_code == 400
        me = body(await upload(saved(Image.new("RGB", (40, 30)))))
        assert [me[key] for key in ("nickname", "language", "role")] == ["<b>Night</b> shift", "ja", "member"]
        assert me["hasAvatar"]

        assert (await upload(SVG)).status_code == 415
        assert (await upload(bytes(MAX_AVATAR_BYTES + 2**17))).status_code == 413
        shown = await admin.get(f"/api/users/{me['id']}/avatar")
        assert (shown.headers["content-type"], Image.open(BytesIO(shown.content)).format) == ("image/webp", "WEBP")

        body(await clerk.delete("/api/auth/avatar"))
        body(await clerk.put("/api/auth/profile", json={"nickname": " ", "language": None}))
        me = body(await clerk.get(ME))
        assert [me[key] for key in ("nickname", "language", "hasAvatar")] == [None, None, False]
        assert (await clerk.get(f"/api/users/{me['id']}/avatar")).status_code == 404

        no_password = await clerk.put("/api/auth/password", json={"currentPassword": "", "newPassword": "long enough"})
        assert "single sign-on" in no_password.json()["detail"]
