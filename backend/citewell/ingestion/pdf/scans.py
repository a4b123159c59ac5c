"""Which pages need text recognition, and their words."""

import unicodedata

import pypdfium2 as pdfium
from PIL import Image

from citewell.ingestion import cpu_time
from citewell.ingestion.pdf.pictures import page_picture
from citewell.ingestion.pdf.text_layer import TextLayer
from citewell.ingestion.pdf.words import Word, turn_box

PIXELS_READ = 5_000_000
_CPU_SECONDS_PER_PAGE = 60
_LONGEST_SIDE_READ = 2400
_LONGEST_STAMP = 200
_LARGE_PICTURE = 0.5
_GARBLED = 0.3


def is_scan(layer: TextLayer, words: list[Word]) -> bool:
    text = "".join([word.text for word in words])
    if not text:
        return not layer.is_blank()
    return _is_garbled(text) or (len(text) <= _LONGEST_STAMP and layer.picture_share() >= _LARGE_PICTURE)


def picture_words(picture: Image.Image) -> list[Word]:
    cpu_time.allow_more(_CPU_SECONDS_PER_PAGE)
    from citewell.ingestion.pdf.ocr import recognise

    return recognise(picture)


def scanned_words(page: pdfium.PdfPage, typed: list[Word]) -> list[Word]:
    """What recognition adds to the page's typed words, in points."""
    picture = page_picture(page, _LONGEST_SIDE_READ)
    scale = page.get_width() / picture.width
    known = [_shown(word) for word in typed]
    added = []
    for seen in picture_words(picture):
        word = Word(seen.text, seen.left * scale, seen.top * scale, seen.right * scale, seen.bottom * scale, seen.angle)
        left, top, right, bottom = _shown(word)
        inside = (
            len(other.text) + 1
            for other, box in zip(typed, known, strict=True)
            if left < (box[0] + box[2]) / 2 < right and top < (box[1] + box[3]) / 2 < bottom
        )
        if sum(inside) < 0.8 * len(word.text):
            added.append(word)
    return added


def legible(words: list[Word]) -> list[Word]:
    return [] if _is_garbled("".join([word.text for word in words])) else words


def _shown(word: Word) -> tuple[float, float, float, float]:
    return turn_box((word.left, word.top, word.right, word.bottom), word.angle)


def _is_garbled(text: str) -> bool:
    """A font without a map to Unicode gives private or unassigned characters."""
    if text.isascii():
        return False
    odd = sum(character == "\ufffd" or unicodedata.category(character) in ("Co", "Cn", "Cc") for character in text)
    return odd > _GARBLED * len(text)
