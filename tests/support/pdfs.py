"""Small PDFs, made on the spot."""

from io import BytesIO

from pypdf import PdfWriter
from pypdf.generic import ArrayObject, DecodedStreamObject, DictionaryObject, NameObject, NumberObject


def pdf(*pages, user_password=None, owner_password=None):
    """One page for each text. A page without text is only a drawing, as a scan is."""
    writer = PdfWriter()
    for text in pages:
        page = writer.add_blank_page(595, 842)
        page[NameObject("/Resources")] = _dictionary(Font=_dictionary(F1=_font()))
        lines = [line.replace("ﬁ", "\x01").encode("cp1252").hex() for line in text.splitlines()]
        shown = " ".join(f"<{line}> Tj T*" for line in lines)
        content = DecodedStreamObject()
        content.set_data((f"BT /F1 11 Tf 14 TL 50 790 Td {shown} ET" if text else "50 50 400 700 re f").encode())
        page.replace_contents(content)
    if user_password or owner_password:
        writer.encrypt(user_password or "", owner_password, algorithm="AES-128")
    output = BytesIO()
    writer.write(output)
    return output.getvalue()


def _font():
    ligature = ArrayObject([NumberObject(1), NameObject("/fi")])
    return _dictionary(
        Type=NameObject("/Font"),
        Subtype=NameObject("/Type1"),
        BaseFont=NameObject("/Helvetica"),
        Encoding=_dictionary(BaseEncoding=NameObject("/WinAnsiEncoding"), Differences=ligature),
    )


def _dictionary(**entries):
    return DictionaryObject({NameObject(f"/{key}"): value for key, value in entries.items()})
