"""Spreadsheets, made as their programs make them."""

from io import BytesIO
from zipfile import ZipFile

import xlsxwriter


def xlsx(fill):
    """`fill` takes an XlsxWriter workbook."""
    output = BytesIO()
    with xlsxwriter.Workbook(output, {"in_memory": True}) as book:
        fill(book)
    return output.getvalue()


def xlsx_of(rows, *, sheet="Data", merges=()):
    def fill(book):
        page = book.add_worksheet(sheet)
        for merge in merges:
            page.merge_range(merge, "")
        for number, row in enumerate(rows):
            page.write_row(number, 0, row)

    return xlsx(fill)


def ods(tables, *, styles="", manifest=""):
    spaces = " ".join(
        f'xmlns:{name}="urn:oasis:names:tc:opendocument:xmlns:{name}:1.0"'
        for name in ("office", "style", "table", "text")
    )
    output = BytesIO()
    with ZipFile(output, "w") as archive:
        archive.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        archive.writestr("META-INF/manifest.xml", f"<manifest>{manifest}</manifest>")
        archive.writestr(
            "content.xml",
            f"<office:document-content {spaces}><office:automatic-styles>{styles}</office:automatic-styles>"
            f"<office:body><office:spreadsheet>{tables}</office:spreadsheet></office:body></office:document-content>",
        )
    return output.getvalue()
