"""What a PDF page draws: words, rules and pictures, in points from the top left of the page as it is shown."""

import math
import re
from collections.abc import Iterator
from ctypes import addressof, c_double, create_string_buffer
from itertools import repeat

import pypdfium2 as pdfium
from pypdfium2 import raw

from citewell.core.errors import UnreadableDocumentError
from citewell.ingestion.characters import clean
from citewell.ingestion.pdf.words import Box, Word, turn_box

# PDFium gives a hyphen at the end of a line as U+0002, with no line end after it.
_TOKEN = re.compile(r"(?:[^\s\x02]|[\x0b\x0c](?=[a-z]))+\x02?|\x02")
# TeX's ligatures, as they come out of fonts that have no map to Unicode.
_TEX_LIGATURE = re.compile("(?<=[A-Za-z])[\x0b\x0c\x0e\x0f↵]|[\x0b\x0c](?=[a-z])")
_LIGATURES = {"\x0b": "ff", "↵": "ff", "\x0c": "fi", "\x0e": "ffi", "\x0f": "ffl"}
_SPACELESS = re.compile("[\u2e80-\u9fff\uff00-\uffef]")
_BOLD = re.compile(rb"bold|black|heavy|demi|-medi(?:ital)?$|(?:cm|sf)bx", re.IGNORECASE)
_ASCENT = 0.8
_NEARLY_STRAIGHT = 8
_THICKEST_RULE = 3


def open_pdf(name: str, data: bytes) -> pdfium.PdfDocument:
    try:
        return pdfium.PdfDocument(data)
    except pdfium.PdfiumError as error:
        if error.err_code in (raw.FPDF_ERR_PASSWORD, raw.FPDF_ERR_SECURITY):
            raise UnreadableDocumentError(
                f"{name} needs a password. Save a copy without one and upload that."
            ) from error
        raise


def load_page(pdf: pdfium.PdfDocument, number: int) -> pdfium.PdfPage:
    page = pdf[number - 1]
    # What was typed into a form lies in annotations, outside the text layer.
    if pdf.get_formtype() != raw.FORMTYPE_NONE and raw.FPDFPage_Flatten(page, raw.FLAT_NORMALDISPLAY) == 1:
        page.close()
        page = pdf[number - 1]
    return page


class TextLayer:
    def __init__(self, page: pdfium.PdfPage) -> None:
        self._page = page
        self._rotation = page.get_rotation()
        left, bottom, right, top = page.get_bbox()
        self._corner = turn_box((left, -top, right, -bottom), self._rotation)[:2]

    def words(self) -> list[Word]:
        """In the order in which they are drawn."""
        text_page = self._page.get_textpage()
        codes = map(raw.FPDFText_GetUnicode, repeat(text_page.raw), range(text_page.count_chars()))
        text = "".join([chr(code) if code <= 0x10FFFF else "\ufffd" for code in codes])
        glyphs = _Glyphs(text_page.raw, text, self._rotation, self._corner)
        words = [word for token in _TOKEN.finditer(text) for word in glyphs.words(*token.span()) if word.text]
        text_page.close()
        return words

    def rules(self) -> list[Box]:
        """Straight lines and the edges of boxes, which may be the borders of a table."""
        rules = []
        for left, top, right, bottom in self._boxes(raw.FPDF_PAGEOBJ_PATH):
            if min(right - left, bottom - top) <= _THICKEST_RULE:
                rules.append((left, top, right, bottom))
            else:
                rules += [(left, y, right, y) for y in (top, bottom)] + [(x, top, x, bottom) for x in (left, right)]
        return rules

    def picture_share(self) -> float:
        area = sum((box[2] - box[0]) * (box[3] - box[1]) for box in self._boxes(raw.FPDF_PAGEOBJ_IMAGE))
        return area / max(1.0, float(math.prod(self._page.get_size())))

    def is_blank(self) -> bool:
        return not raw.FPDFPage_CountObjects(self._page)

    def _boxes(self, kind: int) -> Iterator[Box]:
        x, y = self._corner
        for drawn in self._page.get_objects(filter=[kind]):
            bounds, form = drawn.get_bounds(), drawn.container
            while form is not None:
                bounds, form = form.get_matrix().on_rect(*bounds), form.container
            box = (bounds[0], -bounds[3], bounds[2], -bounds[1])
            left, top, right, bottom = turn_box(box, self._rotation) if self._rotation else box
            yield left - x, top - y, right - x, bottom - y


class _Glyphs:
    """A call into PDFium is dear, so a word is measured at its two ends, and a style once for each text object."""

    def __init__(self, handle: object, text: str, rotation: int, corner: tuple[float, float]) -> None:
        self._handle, self._text, self._rotation, self._corner = handle, text, rotation, corner
        self._x, self._y, self._box, self._matrix = c_double(), c_double(), raw.FS_RECTF(), raw.FS_MATRIX()
        self._font_name = create_string_buffer(256)
        self._object = 0
        self._size, self._angle, self._bold = 1.0, 0.0, False
        self._frame = (1.0, 0.0, 0.0, 0.0)

    def words(self, start: int, end: int) -> list[Word]:
        self._take_style(start)
        text = self._text[start:end]
        (left, right, line), (last_left, last_right, last_line) = self._place(start), self._place(end - 1)
        left, right = min(left, last_left), max(right, last_right)
        # PDFium puts no space between some texts that lie far apart, above all between Chinese table cells.
        widest = self._size * (len(text) + 0.3 if _SPACELESS.search(text) else len(text) * 0.7 + 1)
        if len(text) > 1 and (abs(line - last_line) > self._size * 0.6 or right - left > widest):
            middle = (start + end) // 2
            if not "\udc00" <= self._text[middle] <= "\udfff":
                before, after = self.words(start, middle), self.words(middle, end)
                after[0].attached = True
                return before + after
        if not (text.isascii() and text.isprintable()):
            text = text.encode("utf-16", "surrogatepass").decode("utf-16", "ignore").replace("\x02", "-")
            text = _TEX_LIGATURE.sub(lambda found: _LIGATURES[found[0]], text)
            text = clean(text[:-1] + "-" if text.endswith("\xad") else text)
        top = line - self._size * _ASCENT
        return [Word(text, left, top, right, top + self._size, self._angle, self._bold)]

    def _place(self, index: int) -> tuple[float, float, float]:
        """Where the glyph starts and ends, and its baseline."""
        box = self._box
        raw.FPDFText_GetCharOrigin(self._handle, index, self._x, self._y)
        raw.FPDFText_GetLooseCharBox(self._handle, index, box)
        cos, sin, along, across = self._frame
        one, other = box.left * cos - box.top * sin, box.right * cos - box.bottom * sin
        if cos * sin < 0:
            one, other = box.left * cos - box.bottom * sin, box.right * cos - box.top * sin
        return min(one, other) - along, max(one, other) - along, -self._x.value * sin - self._y.value * cos - across

    def _take_style(self, index: int) -> None:
        drawn = raw.FPDFText_GetTextObject(self._handle, index)
        if not drawn or (address := addressof(drawn.contents)) == self._object:
            return
        self._object, matrix = address, self._matrix
        raw.FPDFText_GetMatrix(self._handle, index, matrix)
        raw.FPDFText_GetLooseCharBox(self._handle, index, self._box)
        raw.FPDFText_GetFontInfo(self._handle, index, self._font_name, len(self._font_name), None)
        self._bold = _BOLD.search(self._font_name.value) is not None
        font_size = raw.FPDFText_GetFontSize(self._handle, index)
        direction = math.degrees(math.atan2(-matrix.b * font_size, matrix.a * font_size))
        straight = round(direction / 90) * 90
        direction = straight if abs(direction - straight) < _NEARLY_STRAIGHT else round(direction)
        size = abs(font_size) * math.hypot(matrix.c, matrix.d)
        height = self._box.right - self._box.left if straight % 180 else self._box.top - self._box.bottom
        # A Type 3 font has a scale of its own, which leaves its nominal size without meaning.
        self._size = max(0.1, size if height / 5 < size < height * 20 or not height else height)
        self._angle = (direction + self._rotation) % 360
        cos, sin = math.cos(math.radians(direction)), math.sin(math.radians(direction))
        shown = math.radians(self._angle)
        x, y = self._corner
        self._frame = cos, sin, x * math.cos(shown) + y * math.sin(shown), y * math.cos(shown) - x * math.sin(shown)
