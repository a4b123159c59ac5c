"""The text layer of a PDF, page by page."""

from collections.abc import Iterator
from io import BytesIO

from pypdf import PdfReader

from citewell.core.errors import UnreadableDocumentError
from citewell.ingestion.blocks import Block, Location
from citewell.ingestion.characters import clean
from citewell.ingestion.formats import Source
from citewell.ingestion.lines import blocks_from_lines

MAX_PAGES = 5000
_PAGES_NAMED = 20


def read(source: Source) -> Iterator[Block]:
    pdf = PdfReader(BytesIO(source.data))
    # A file with only an owner password opens with the empty one.
    if pdf.is_encrypted and not pdf.decrypt(""):
        raise UnreadableDocumentError(f"{source.name} needs a password. Save a copy without one and upload that.")
    source.page_count = len(pdf.pages)
    if source.page_count > MAX_PAGES:
        raise UnreadableDocumentError(f"{source.name} has more than {MAX_PAGES:,} pages. Split it into smaller files.")
    unread = []
    for number, page in enumerate(pdf.pages, start=1):
        text = clean(page.extract_text())
        if not text.strip():
            unread.append(number)
        yield from blocks_from_lines(text.split("\n"), Location(page=number))
    if len(unread) == source.page_count:
        raise UnreadableDocumentError(
            f"{source.name} has no text; it may be a scan. Run it through text recognition (OCR) and upload that."
        )
    if unread:
        source.warn(f"No text was found on {_name_pages(unread)}. A scanned page needs text recognition (OCR) first.")


def _name_pages(numbers: list[int]) -> str:
    named = ", ".join(map(str, numbers[:_PAGES_NAMED]))
    more = f" and {len(numbers) - _PAGES_NAMED} more" if len(numbers) > _PAGES_NAMED else ""
    return f"page {named}" if len(numbers) == 1 else f"pages {named}{more}"
