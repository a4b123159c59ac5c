"""PDFs: the text layer where a page has one, and text recognition where it has not."""

from collections.abc import Iterator
from contextlib import closing

from pypdfium2 import PdfDocument, PdfiumError

from citewell.core.errors import TooLargeError, UnreadableDocumentError
from citewell.ingestion import cpu_time
from citewell.ingestion.blocks import Block
from citewell.ingestion.formats import Source
from citewell.ingestion.pdf.layout import blocks_of, sheets_of
from citewell.ingestion.pdf.margins import Sheet
from citewell.ingestion.pdf.scans import is_scan, legible, scanned_words
from citewell.ingestion.pdf.text_layer import TextLayer, load_page, open_pdf

MAX_PAGES = 5000
MAX_SCANNED_PAGES = 500
_CPU_SECONDS_PER_PAGE = 0.1
_PAGES_NAMED = 20


def read(source: Source) -> Iterator[Block]:
    with open_pdf(source.name, source.data) as pdf:
        source.page_count = len(pdf)
        if len(pdf) > MAX_PAGES:
            raise TooLargeError(f"{source.name} has more than {MAX_PAGES:,} pages. Split it into smaller files.")
        cpu_time.allow_more(len(pdf) * _CPU_SECONDS_PER_PAGE)
        sheets, scans, unread = _read_typed(source.name, pdf)
        for number in scans:
            found, recognised = _read_scan(pdf, number)
            sheets += found
            unread += [] if recognised else [number]
    if not sheets:
        raise UnreadableDocumentError(
            f"{source.name} has no text that can be read. If it is a scan, scan it again more sharply and upload that."
        )
    if unread:
        source.warn(f"No text could be read on {_name_pages(sorted(unread))}. If there is any, upload a sharper copy.")
    yield from blocks_of(sorted(sheets, key=lambda sheet: sheet.number))


def _read_typed(name: str, pdf: PdfDocument) -> tuple[list[Sheet], list[int], list[int]]:
    """Also gives the numbers of the scanned pages, and of the damaged ones."""
    sheets: list[Sheet] = []
    scans, damaged = [], []
    for number in range(1, len(pdf) + 1):
        try:
            with closing(load_page(pdf, number)) as page:
                layer = TextLayer(page)
                words = layer.words()
                if is_scan(layer, words):
                    scans.append(number)
                else:
                    sheets += sheets_of(number, words, page.get_size(), rules=layer.rules())
        except PdfiumError:
            damaged.append(number)
        if len(scans) > MAX_SCANNED_PAGES:
            raise TooLargeError(f"{name} has more than {MAX_SCANNED_PAGES} scanned pages. Split it into smaller files.")
    return sheets, scans, damaged


def _read_scan(pdf: PdfDocument, number: int) -> tuple[list[Sheet], bool]:
    with closing(load_page(pdf, number)) as page:
        typed = legible(TextLayer(page).words())
        seen = scanned_words(page, typed)
        return list(sheets_of(number, typed + seen, page.get_size(), scanned=True)), bool(seen)


def _name_pages(numbers: list[int]) -> str:
    named = ", ".join(map(str, numbers[:_PAGES_NAMED]))
    more = f" and {len(numbers) - _PAGES_NAMED} more" if len(numbers) > _PAGES_NAMED else ""
    return f"page {named}" if len(numbers) == 1 else f"pages {named}{more}"
