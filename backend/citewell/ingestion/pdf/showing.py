"""One page as an image for the viewer, with its words measured in that image's pixels."""

from pathlib import Path, PurePosixPath

from PIL import Image

from citewell.ingestion.parser_messages import IMAGE_FILE, NoSuchPage, Rendered
from citewell.ingestion.pdf.pictures import open_picture, page_picture
from citewell.ingestion.pdf.scans import PIXELS_READ, is_scan, legible, picture_words, scanned_words
from citewell.ingestion.pdf.text_layer import TextLayer, load_page, open_pdf
from citewell.ingestion.pdf.words import Word

_LONGEST_SIDE = 1800
_LONGEST_PICTURE_SIDE = 8000


def show(name: str, data: bytes, number: int, folder: Path, *, with_words: bool) -> Rendered | NoSuchPage:
    if PurePosixPath(name).suffix.lower() != ".pdf":
        if number != 1:
            return NoSuchPage()
        picture = open_picture(name, data, PIXELS_READ)
        words, width = picture_words(picture) if with_words else [], picture.width
        picture.thumbnail((_LONGEST_PICTURE_SIDE, _LONGEST_PICTURE_SIDE))
        return _save(picture, words, width, folder)
    with open_pdf(name, data) as pdf:
        if not 1 <= number <= len(pdf):
            return NoSuchPage()
        page = load_page(pdf, number)
        layer = TextLayer(page)
        words = layer.words() if with_words else []
        if with_words and is_scan(layer, words):
            words = legible(words) + scanned_words(page, legible(words))
        return _save(page_picture(page, _LONGEST_SIDE), words, page.get_width(), folder)


def _save(picture: Image.Image, words: list[Word], page_width: float, folder: Path) -> Rendered:
    picture.save(folder / IMAGE_FILE, "JPEG", quality=85)
    scale = picture.width / page_width
    scaled = [
        Word(word.text, word.left * scale, word.top * scale, word.right * scale, word.bottom * scale, word.angle)
        for word in words
    ]
    return Rendered(picture.width, picture.height, scaled)
