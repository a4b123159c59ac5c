"""From bytes to clean text."""

import re
import unicodedata

import charset_normalizer

from citewell.core.errors import UnreadableDocumentError
from citewell.ingestion.formats import Source

# What offices save text in. Left to choose among all code pages, the detector takes a short text for a rare one.
_ENCODINGS = ["ascii", "utf_8", "utf_16", "utf_16_le", "utf_16_be", "utf_32", "cp1252", "cp1250", "cp1251"]
_ENCODINGS += ["gb18030", "big5", "cp932", "cp949"]

_LINE_END = re.compile("\r\n?|[\v\f\x85\u2028\u2029]")
_INVISIBLE = re.compile("[\x00-\x08\x0e-\x1f\x7f\xad\u200b\ufeff\ud800-\udfff]")
_LIGATURE_OR_ODD_SPACE = re.compile("[\ufb00-\ufb06\xa0\u2000-\u200a\u202f]")


def decode(source: Source) -> str:
    match = charset_normalizer.from_bytes(source.data, cp_isolation=_ENCODINGS).best()
    if match is None:
        raise UnreadableDocumentError(
            f"{source.name} is not text, or is in an encoding that Citewell does not know. Save it as UTF-8 text."
        )
    return clean(str(match))


def clean(text: str) -> str:
    """Only what a reader cannot see is changed: full NFKC would also turn m² into m2."""
    text = _INVISIBLE.sub("", _LINE_END.sub("\n", text))
    text = _LIGATURE_OR_ODD_SPACE.sub(lambda found: unicodedata.normalize("NFKC", found[0]), text)
    return unicodedata.normalize("NFC", text)
