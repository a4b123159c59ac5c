"""Opens a workbook by what it holds, since exports often bear the wrong one of .xls and .xlsx."""

from collections.abc import Iterator

from citewell.core.errors import UnreadableDocumentError
from citewell.ingestion.archives import open_zip
from citewell.ingestion.formats import Source
from citewell.ingestion.sheets import ods, xls, xlsx
from citewell.ingestion.sheets.cells import Sheet

_OLE, _BARE_BIFF, _ZIP = b"\xd0\xcf\x11\xe0", (b"\x09\x00", b"\x09\x02", b"\x09\x04", b"\x09\x08"), b"PK"


def sheets(source: Source) -> Iterator[Sheet]:
    if source.data.startswith((_OLE, *_BARE_BIFF)):
        yield from xls.sheets(source)
    elif source.data.startswith(_ZIP):
        with open_zip(source) as archive:
            is_open_document = "META-INF/manifest.xml" in archive.namelist()
            yield from ods.sheets(source, archive) if is_open_document else xlsx.sheets(source)
    else:
        raise UnreadableDocumentError(
            f"{source.name} is damaged, or is text or a web page under a workbook's name. "
            "Open it in a spreadsheet program and save it as XLSX."
        )
