"""E-mail messages and their attachments."""

import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from email import message_from_bytes, policy
from email.message import Message
from functools import partial
from mimetypes import guess_extension
from pathlib import PurePosixPath

from citewell.core.errors import TooLargeError, UnreadableDocumentError
from citewell.ingestion.blocks import Block, Heading, Location, Paragraph
from citewell.ingestion.characters import clean, decode
from citewell.ingestion.flow import tidy
from citewell.ingestion.formats import Source
from citewell.ingestion.lines import blocks_from_lines
from citewell.ingestion.markup import html_blocks
from citewell.ingestion.parts import Part, read_parts

MAX_DEPTH = 50

_FIELDS = ("From", "To", "Cc", "Date")
_BODIES = ("text/plain", "text/html")
# Mail programs name these, and then write the larger set that their system has.
_SUPERSETS = {"iso-8859-1": "cp1252", "gb2312": "gb18030", "shift_jis": "cp932", "ks_c_5601-1987": "cp949"}
_QUOTE_MARKS = re.compile(r"^(?:> ?)+")


def read(source: Source) -> Iterator[Block]:
    try:
        message = message_from_bytes(source.data.removeprefix(b"\xef\xbb\xbf").lstrip(), policy=policy.default)
    except RecursionError as error:
        raise _too_deep(source) from error
    if not any(name in message for name in (*_FIELDS, "Subject", "Content-Type")):
        raise UnreadableDocumentError(f"{source.name} is not an e-mail: it has no sender or subject. Save it as EML.")
    if subject := _header(source, message, "Subject"):
        yield Heading(subject, 0)
    if fields := [f"{name}: {text}" for name in _FIELDS if (text := _header(source, message, name))]:
        yield Paragraph("\n".join(fields))
    attachments: list[Part] = []
    yield from _body(source, message, attachments, depth=0)
    yield from read_parts(source, attachments)


def _header(source: Source, message: Message, name: str) -> str:
    """As written: the parser for addresses and dates drops, or fails on, what it does not understand."""
    raw = next((value for key, value in message.raw_items() if key.lower() == name.lower()), "")
    data = " ".join(raw.split()).encode("ascii", "surrogateescape")
    text = data.decode() if data.isascii() else "".join(decode(replace(source, data=data)))
    return tidy(str(policy.default.header_factory("Subject", text)))


def _body(source: Source, part: Message, attachments: list[Part], *, depth: int) -> Iterator[Block]:
    if depth > MAX_DEPTH:
        raise _too_deep(source)
    kind = part.get_content_type()
    is_attached = part.get_content_disposition() == "attachment"
    if kind == "multipart/alternative":
        # The last is the richest. All are read, since any of them may carry attachments.
        versions = [list(_body(source, inner, attachments, depth=depth + 1)) for inner in _inner(part)]
        yield from next(filter(None, reversed(versions)), [])
    elif kind.startswith("multipart/") and part.is_multipart():
        for inner in _inner(part):
            yield from _body(source, inner, attachments, depth=depth + 1)
    elif (kind in _BODIES or kind.startswith("multipart/")) and not is_attached and not part.get_filename():
        text = _text(source, part)
        if kind == "text/html":
            yield from html_blocks([text], name=source.name)
        else:
            yield from blocks_from_lines((_QUOTE_MARKS.sub("", line) for line in text.split("\n")), Location())
    elif not kind.endswith("-signature") and (is_attached or not (kind.startswith("image/") and "Content-ID" in part)):
        attachments.append((_name(part), partial(_data, part)))


def _inner(part: Message) -> list[Message]:
    return [inner for inner in part.get_payload() if isinstance(inner, Message)]


def _name(part: Message) -> str:
    name = " ".join(clean(part.get_filename() or "attachment").split())
    if part.get_content_type() == "message/rfc822":
        return name if name.lower().endswith(".eml") else f"{name}.eml"
    return name if PurePosixPath(name).suffix else name + (guess_extension(part.get_content_type()) or "")


def _data(part: Message) -> bytes:
    if part.is_multipart():
        return _inner(part)[0].as_bytes(policy=policy.default.clone(refold_source="none"))
    data = part.get_payload(decode=True)
    return data if isinstance(data, bytes) else b""


def _text(source: Source, part: Message) -> str:
    data, charset = _data(part), part.get_content_charset("utf-8")
    with suppress(LookupError, ValueError):
        return clean(data.decode(_SUPERSETS.get(charset, charset)))
    return "".join(decode(replace(source, data=data)))


def _too_deep(source: Source) -> TooLargeError:
    return TooLargeError(f"{source.name} nests its parts more than {MAX_DEPTH} deep. Upload the attachments alone.")
