"""Small files in the marked-up and packed formats, and ways to look at what is read from them."""

from io import BytesIO
from zipfile import ZIP_DEFLATED, ZipFile

from citewell.ingestion.formats import Source, read


def blocks(name, content):
    return list(read(Source(name, content.encode() if isinstance(content, str) else content)))


def zipped(files):
    output = BytesIO()
    with ZipFile(output, "w", ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return output.getvalue()


def saved(document):
    output = BytesIO()
    document.save(output)
    return output.getvalue()


def word(body, *, prolog="", **parts):
    """`parts` are the contents of the header, the footnotes and so on, by kind."""
    names = (
        'xmlns:w="http://schemas.openxmlformats.org/wordprocessingml/2006/main" '
        'xmlns:mc="http://schemas.openxmlformats.org/markup-compatibility/2006"'
    )
    return zipped(
        {
            "_rels/.rels": _relations({"officeDocument": "/word/document.xml"}),
            "word/_rels/document.xml.rels": _relations({kind: f"{kind}.xml" for kind in parts}),
            "word/document.xml": f"{prolog}<w:document {names}><w:body>{body}</w:body></w:document>",
            **{f"word/{kind}.xml": f"<w:{kind} {names}>{content}</w:{kind}>" for kind, content in parts.items()},
        }
    )


def _relations(targets):
    base = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"
    listed = "".join(f'<Relationship Id="{kind}" Type="{base}/{kind}" Target="{to}"/>' for kind, to in targets.items())
    return (
        f'<Relationships xmlns="http://schemas.openxmlformats.org/package/2006/relationships">{listed}</Relationships>'
    )
