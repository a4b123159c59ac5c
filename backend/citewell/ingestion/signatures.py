"""What a file's first bytes say that it is, where that is not what its name says."""

import re

from citewell.core.errors import UnreadableDocumentError

_ZIPPED = ".docx .pptx .xlsx .xlsm .xls .ods .odt .epub .zip"
_IMAGES = ".png .jpg .jpeg .gif .tif .tiff .webp .bmp"
_OLD_OFFICE = rb"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1"
_ENCRYPTED_OFFICE = "EncryptedPackage".encode("utf-16-le")

# The first bytes, the extensions that may have them, what the file then is, and what to do.
_SIGNATURES = (
    (rb"%PDF-\d\.\d\s*[\r\n%]", ".pdf", "a PDF", "Rename it to end in .pdf"),
    (rb"PK\x03\x04", _ZIPPED, "a ZIP archive or an Office file", "Give it its true extension"),
    (_OLD_OFFICE, ".xls .xlsx .xlsm", "in an older Office format", "Open it and save it as DOCX, PPTX or XLSX"),
    (rb"\{\\rtf1", ".rtf", "an RTF document", "Rename it to end in .rtf"),
    (rb"\x89PNG\r\n", _IMAGES, "a PNG image", "Rename it to end in .png"),
    (rb"\xff\xd8\xff", _IMAGES, "a JPEG image", "Rename it to end in .jpg"),
    (rb"\0...ftyp(?:hei[cx]|mif1)", "", "a HEIC image", "Save it as JPEG"),
    (rb"Rar!\x1a\x07|7z\xbc\xaf|\x1f\x8b\x08", "", "a RAR, 7z or gzip archive", "Unpack it, or save it as ZIP"),
    (rb"MZ\x90\0|\x7fELF", "", "a program", "Upload a document"),
    (
        rb"(?i)(?:\xef\xbb\xbf)?\s*<(?:!doctype html|html)",
        ".html .htm .xhtml .md .markdown .txt .xls",
        "a web page, perhaps a sign-in page saved in its place",
        "Download it again, or rename it to end in .html",
    ),
)


def check_content(name: str, extension: str, data: bytes) -> None:
    start = data[:200]
    if re.match(_OLD_OFFICE, start) and _ENCRYPTED_OFFICE in data:
        raise UnreadableDocumentError(f"{name} needs a password. Save a copy without one and upload that.")
    for signature, extensions, kind, advice in _SIGNATURES:
        if re.match(signature, start, re.DOTALL) and extension not in extensions.split():
            raise UnreadableDocumentError(f"{name} is not what its name says: it is {kind}. {advice}.")
