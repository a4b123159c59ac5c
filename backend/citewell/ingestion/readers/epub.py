"""E-books, in their reading order."""

from collections.abc import Iterator
from dataclasses import replace

from citewell.core.errors import UnreadableDocumentError
from citewell.ingestion.archives import unzip
from citewell.ingestion.blocks import Block, Heading
from citewell.ingestion.characters import decode
from citewell.ingestion.flow import tidy
from citewell.ingestion.formats import Source
from citewell.ingestion.markup import html_blocks
from citewell.ingestion.xml_parts import Package, nearest, resolve

_CONTAINER = "META-INF/container.xml"
_ENCRYPTION = "META-INF/encryption.xml"


def read(source: Source) -> Iterator[Block]:
    package = Package(source, folder=_CONTAINER)
    name = next(nearest(package.xml(_CONTAINER), "rootfile")).get("full-path", "")
    book = package.xml(name)
    files = {
        item.get("id"): resolve(name, item.get("href", ""))
        for item in nearest(book, "item")
        if "html" in item.get("media-type", "html")
    }
    chapters = dict.fromkeys(files[key] for entry in nearest(book, "itemref") if (key := entry.get("idref")) in files)
    # Fonts may be encrypted in a book whose text is not.
    if _ENCRYPTION in package and any(
        resolve("", locked.get("URI", "")) in chapters
        for locked in nearest(package.xml(_ENCRYPTION), "CipherReference")
    ):
        raise UnreadableDocumentError(f"{source.name} is locked by DRM or a password. Upload a copy that is not.")
    if title := tidy(book.findtext(".//{*}title") or ""):
        yield Heading(title, 0)
    for chapter in chapters:
        if chapter not in package:
            source.warn(f"The chapter {chapter} is missing.")
            continue
        text = decode(replace(source, data=unzip(package.archive, chapter)))
        for block in html_blocks(text, name=source.name):
            if not isinstance(block, Heading) or block.level:
                yield block
