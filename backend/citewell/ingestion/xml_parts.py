"""The XML files inside Office files, OpenDocument files and e-books. Names are matched without their namespaces."""

import posixpath
from collections.abc import Iterator
from urllib.parse import unquote
from zipfile import ZipFile

from lxml import etree

from citewell.core.errors import TooLargeError, UnreadableDocumentError
from citewell.ingestion.archives import open_zip, unzip
from citewell.ingestion.formats import Source

Element = etree._Element

_KINDS = {
    "word/document.xml": "a Word document. Rename it to end in .docx",
    "ppt/presentation.xml": "a PowerPoint presentation. Rename it to end in .pptx",
    "xl/workbook.xml": "an Excel workbook. Rename it to end in .xlsx",
    "META-INF/container.xml": "an e-book. Rename it to end in .epub",
    "content.xml": "an OpenDocument file. Give it its true extension",
}


class Package:
    def __init__(self, source: Source, *, folder: str) -> None:
        """The name of some entry begins with `folder` in every file of the expected type."""
        self._name = source.name
        self.archive: ZipFile = open_zip(source)
        if not any(name.startswith(folder) for name in self.archive.NameToInfo):
            kind = next((kind for name, kind in _KINDS.items() if name in self), "a ZIP. Rename it to end in .zip")
            raise UnreadableDocumentError(f"{source.name} is not what its name says: it is {kind}.")

    def __contains__(self, name: str) -> bool:
        return name in self.archive.NameToInfo

    def xml(self, name: str) -> Element:
        parser = etree.XMLParser(resolve_entities=False, no_network=True, remove_comments=True, remove_pis=True)
        try:
            root = etree.fromstring(unzip(self.archive, name), parser)
        except etree.XMLSyntaxError as error:
            if error.code == etree.ErrorTypes.ERR_NO_MEMORY:
                raise MemoryError from error
            if "depth" in error.msg:
                raise TooLargeError(f"{self._name} nests its markup more than 256 deep. Save it as PDF.") from error
            raise UnreadableDocumentError(f"{self._name} is damaged. Save it again and upload that.") from error
        if (definitions := root.getroottree().docinfo.internalDTD) is not None and definitions.entities():
            raise UnreadableDocumentError(f"{self._name} declares XML entities. Save it again and upload that.")
        return root

    def relations(self, name: str) -> dict[str, tuple[str, str]]:
        """What an Office part refers to: by id, the kind and the part's name. The package itself is named ""."""
        folder, file = posixpath.split(name)
        if (listing := posixpath.join(folder, "_rels", f"{file}.rels")) not in self:
            return {}
        return {
            relation.get("Id", ""): (posixpath.basename(relation.get("Type", "")), target)
            for relation in self.xml(listing)
            if (target := resolve(name, relation.get("Target", ""))) in self
        }


def resolve(origin: str, reference: str) -> str:
    return posixpath.normpath(posixpath.join(posixpath.dirname(origin), unquote(reference))).lstrip("/")


def tag(element: Element) -> str:
    return str(element.tag).rpartition("}")[2]


def attribute(element: Element | None, name: str) -> str | None:
    if element is not None:
        for key, value in element.items():
            if key.rpartition("}")[2] == name:
                return value
    return None


def child(element: Element | None, *path: str) -> Element | None:
    for name in path:
        if element is not None:
            element = next(element.iterchildren(f"{{*}}{name}"), None)
    return element


def nearest(element: Element, *names: str) -> Iterator[Element]:
    """Descendants with these names, through any wrappers, but not those inside one another or in a fallback copy."""
    for inner in element:
        if (name := tag(inner)) in names:
            yield inner
        elif name != "Fallback":
            yield from nearest(inner, *names)
