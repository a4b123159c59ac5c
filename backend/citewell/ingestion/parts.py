"""The files inside a ZIP or an e-mail."""

import logging
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from pathlib import PurePosixPath

from citewell.core.errors import InvalidInputError
from citewell.ingestion.blocks import Block, Heading, Location
from citewell.ingestion.formats import Source, check_format, read

Part = tuple[str, Callable[[], bytes]]

_PARTS_NAMED = 20

logger = logging.getLogger(__name__)


def read_parts(source: Source, parts: Iterable[Part]) -> Iterator[Block]:
    """Each under a heading with its name. A part that cannot be read is named in a warning, and the rest go on."""
    failures = []
    for name, load in parts:
        try:
            check_format(name)
            blocks = list(read(source.part(name, load())))
        except InvalidInputError as error:
            failures.append(str(error))
        except MemoryError:
            failures.append(f"{name} needs too much memory to read.")
        except Exception as error:  # On a damaged file, a format's library may raise anything.
            logger.warning("%r could not be read: %.300r", name, error)
            failures.append(f"{name} is damaged, or is not the type of file that its name says.")
        else:
            if not blocks:
                failures.append(f"{name} has no text.")
                continue
            yield Heading(PurePosixPath(name).name, 1, Location(part=name))
            yield from (_within(name, block) for block in blocks)
    for failure in failures[:_PARTS_NAMED]:
        source.warn(failure)
    if len(failures) > _PARTS_NAMED:
        source.warn(f"{len(failures) - _PARTS_NAMED:,} more files could not be read.")


def _within(name: str, block: Block) -> Block:
    location = replace(block.location, part=f"{name}/{block.location.part}" if block.location.part else name)
    if isinstance(block, Heading):
        return Heading(block.text, block.level + 2, location)
    return replace(block, location=location)
