"""Has a parser process turn a stored file into tables."""

from pathlib import Path
from tempfile import TemporaryDirectory

from citewell.core.errors import UnreadableDocumentError
from citewell.core.notation import Notation
from citewell.files.store import FileStore
from citewell.ingestion.parser_messages import TABLES_FILE, UPLOAD_FILE
from citewell.ingestion.parsers import ParserCrashedError, Parsers


async def tabulate_stored(
    files: FileStore, parsers: Parsers, name: str, file_key: str, notation: Notation, to: Path
) -> list[str]:
    """Gives the warnings."""
    with TemporaryDirectory(prefix="citewell-", dir=to.parent, ignore_cleanup_errors=True) as temporary:
        folder = Path(temporary)
        await files.download(file_key, folder / UPLOAD_FILE)
        try:
            warnings = await parsers.tabulate(name, folder, notation)
        except ParserCrashedError as error:
            raise UnreadableDocumentError(f"{name} could not be made into tables. Split it, and try again.") from error
        (folder / TABLES_FILE).rename(to)
    return warnings
