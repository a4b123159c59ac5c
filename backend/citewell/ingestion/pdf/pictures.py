"""A page or an image file as pixels, the way up that a viewer shows it."""

import warnings
from io import BytesIO

import pypdfium2 as pdfium
from PIL import Image, ImageOps, ImageStat

from citewell.core.errors import TooLargeError

MAX_PIXELS = 64_000_000


def page_picture(page: pdfium.PdfPage, longest_side: int) -> Image.Image:
    picture: Image.Image = page.render(scale=longest_side / max(page.get_size())).to_pil().convert("RGB")
    return picture


def open_picture(name: str, data: bytes, pixels: int) -> Image.Image:
    """Scaled down to at most so many pixels."""
    too_large = TooLargeError(f"{name} has more than {MAX_PIXELS // 10**6} megapixels. Scale it down and upload that.")
    try:
        with warnings.catch_warnings(action="ignore", category=Image.DecompressionBombWarning):
            picture: Image.Image = Image.open(BytesIO(data), formats=["PNG", "JPEG", "WEBP"])
    except Image.DecompressionBombError as error:
        raise too_large from error
    if picture.width * picture.height > MAX_PIXELS:
        raise too_large
    scale = min(1, (pixels / (picture.width * picture.height)) ** 0.5)
    size = max(1, round(picture.width * scale)), max(1, round(picture.height * scale))
    picture.draft(None, size)
    if picture.mode == "I;16":
        picture = picture.point(lambda value: value / 256).convert("L")
    if picture.mode in ("1", "P") or "transparency" in picture.info:
        picture = picture.convert("RGBA" if picture.has_transparency_data else "RGB")
    picture.thumbnail(size)
    ImageOps.exif_transpose(picture, in_place=True)
    return _on_paper(picture.convert("RGBA")) if picture.has_transparency_data else picture.convert("RGB")


def _on_paper(picture: Image.Image) -> Image.Image:
    alpha = picture.getchannel("A")
    ink = ImageStat.Stat(picture.convert("L"), alpha)
    # Pale writing on nothing was made for a dark background.
    paper = Image.new("RGB", picture.size, "black" if ink.count[0] and ink.extrema[0][0] > 160 else "white")
    paper.paste(picture, mask=alpha)
    return paper
