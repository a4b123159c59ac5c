"""From bytes to clean text."""

import re
import unicodedata
from codecs import BOM_UTF16_BE, BOM_UTF16_LE
from collections.abc import Iterator
from io import BytesIO, TextIOWrapper

import chardet

from citewell.core.errors import UnreadableDocumentError
from citewell.ingestion.formats import Source

PIECE_LENGTH = 100_000

# What offices save text in. Left to choose among all code pages, the detector takes a short text for a rare one.
_ENCODINGS = chardet.EncodingEra.MODERN_WEB | chardet.EncodingEra.LEGACY_MAC
# These would claim short files that are in cp1252, which is far more common.
_LOOK_ALIKES = ("mac-roman", "mac-iceland", "mac-latin2", "mac-turkish", "mac-greek")

_STRAY_NULS = 3

_LINE_END = re.compile("\r\n?|[\v\f\x85\u2028\u2029]")
_INVISIBLE = re.compile("\x1b\\[[0-9;]{0,20}m|[\x00-\x08\x0e-\x1f\x7f\xad\u200b\ufeff\ud800-\udfff]")
_LIGATURE_OR_ODD_SPACE = re.compile("[\ufb00-\ufb06\xa0\u2000-\u200a\u202f]")


def decode(source: Source) -> Iterator[str]:
    """In pieces of whole lines. As one string, a large file with a single emoji takes four times its size."""
    # To the detector, even one stray NUL makes a short text binary.
    has_stray_nuls = 0 < source.data.count(0) <= min(_STRAY_NULS, len(source.data) // 4)
    is_utf16 = source.data.startswith((BOM_UTF16_LE, BOM_UTF16_BE))
    data = source.data.replace(b"\0", b"") if has_stray_nuls and not is_utf16 else source.data
    guess = chardet.detect(
        data,
        encoding_era=_ENCODINGS,
        exclude_encodings=_LOOK_ALIKES,
        max_bytes=len(data) or 1,
        prefer_superset=True,
        no_match_encoding=None,
    )
    if guess["encoding"] is None:
        raise UnreadableDocumentError(
            f"{source.name} is not text, or is in an encoding that Citewell does not know. Save it as UTF-8 text."
        )
    text = TextIOWrapper(BytesIO(data), guess["encoding"], errors="replace")
    while piece := text.read(PIECE_LENGTH) + text.readline():
        yield clean(piece)


def clean(text: str) -> str:
    """Only what a reader cannot see is changed: full NFKC would also turn m² into m2."""
    if text.isascii() and text.isprintable():
        return text
    text = _INVISIBLE.sub("", _LINE_END.sub("\n", text))
    text = _LIGATURE_OR_ODD_SPACE.sub(lambda found: unicodedata.normalize("NFKC", found[0]), text)
    return unicodedata.normalize("NFC", text)
