"""Small PDFs, made on the spot."""

import math
from io import BytesIO

import pypdfium2
from pypdf import PdfReader, PdfWriter
from pypdf.generic import ArrayObject, DecodedStreamObject, DictionaryObject, NameObject, NumberObject, TextStringObject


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


def _font(name="/Helvetica"):
    ligature = ArrayObject([NumberObject(1), NameObject("/fi")])
    return _dictionary(
        Type=NameObject("/Font"),
        Subtype=NameObject("/Type1"),
        BaseFont=NameObject(name),
        Encoding=_dictionary(BaseEncoding=NameObject("/WinAnsiEncoding"), Differences=ligature),
    )


def _dictionary(**entries):
    return DictionaryObject({NameObject(f"/{key}"): value for key, value in entries.items()})


def text(x, y, lines, *, size=10, bold=False, turned=0):
    """Drawing commands for `drawn`. `y` is the first baseline, from the top of the page."""
    cos, sin = round(math.cos(math.radians(turned)), 4), round(math.sin(math.radians(turned)), 4)
    font, encoding = ("F2" if bold else "F1", "cp1252") if lines.isascii() or "•" in lines else ("F3", "utf-16-be")
    shown = " ".join(f"<{line.encode(encoding).hex()}> Tj T*" for line in lines.split("\n"))
    return f"BT /{font} {size} Tf {size * 1.25} TL {cos} {sin} {-sin} {cos} {x} {842 - y} Tm {shown} ET\n"


def table(y, rows, *, xs=(50, 200, 350, 500), step=18, ruled=False):
    commands = "".join(
        text(x + 4, y + index * step + 12, cell)
        for index, row in enumerate(rows)
        for x, cell in zip(xs, row, strict=False)
        if cell
    )
    if ruled:
        top, bottom = 842 - y, 842 - y - len(rows) * step
        commands += "".join(f"{x} {top} m {x} {bottom} l S\n" for x in xs)
        commands += "".join(f"{xs[0]} {at} m {xs[-1]} {at} l S\n" for at in range(bottom, top + 1, step))
    return commands


def drawn(*pages, rotate=0):
    """Each page is drawing commands, an image that fills it, or an image and commands to draw over it."""
    writer = PdfWriter()
    fonts = _dictionary(F1=_font(), F2=_font("/Helvetica-Bold"), F3=_chinese_font())
    for content in pages:
        picture, commands = content if isinstance(content, tuple) else (content, "")
        page = writer.add_blank_page(595, 842)
        page[NameObject("/Resources")] = _dictionary(Font=fonts)
        stream = DecodedStreamObject()
        stream.set_data((picture if isinstance(picture, str) else commands).encode())
        page.replace_contents(stream)
        if not isinstance(picture, str):
            scan = PdfReader(BytesIO(saved(picture, "PDF"))).pages[0]
            page.merge_transformed_page(scan, (595 / picture.width, 0, 0, 842 / picture.height, 0, 0), over=False)
        page.rotate(rotate)
    output = BytesIO()
    writer.write(output)
    return output.getvalue()


def photographed(commands, *, scale=1.5):
    with pypdfium2.PdfDocument(drawn(commands)) as document:
        return document[0].render(scale=scale).to_pil().convert("RGB")


def saved(picture, kind, **options):
    output = BytesIO()
    picture.save(output, kind, **options)
    return output.getvalue()


def _chinese_font():
    name = NameObject("/STSong-Light")
    system = _dictionary(Registry=TextStringObject("Adobe"), Ordering=TextStringObject("GB1"))
    glyphs = _dictionary(Subtype=NameObject("/CIDFontType0"), BaseFont=name, CIDSystemInfo=system)
    return _dictionary(
        Type=NameObject("/Font"),
        Subtype=NameObject("/Type0"),
        BaseFont=name,
        Encoding=NameObject("/UniGB-UCS2-H"),
        DescendantFonts=ArrayObject([glyphs]),
    )
