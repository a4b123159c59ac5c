"""Writing to a local folder. obstore would leave the bytes in memory, to be lost in a power cut."""

import io
import os
import shutil
from pathlib import Path

from citewell.core.disk import is_nearly_full, sync_folder
from citewell.core.errors import DiskFullError
from citewell.core.sayings import say


def write(root: Path, key: str, data: bytes | Path) -> None:
    """The file is there whole or not at all, and on the disk when this returns."""
    path, draft = root / key, draft_of(root, key)
    # The database is often on the same disk, and stops if it cannot write.
    if is_nearly_full(root, after_bytes=data.stat().st_size if isinstance(data, Path) else len(data)):
        raise DiskFullError(say("files_full"))
    path.parent.mkdir(parents=True, exist_ok=True)
    try:
        with data.open("rb") if isinstance(data, Path) else io.BytesIO(data) as source, draft.open("wb") as file:
            shutil.copyfileobj(source, file)
            file.flush()
            os.fsync(file.fileno())
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)
    for folder in Path(key).parents:
        sync_folder(root / folder)


def draft_of(root: Path, key: str) -> Path:
    """What a killed writer leaves. obstore lists no name that ends like this."""
    return root / f"{key}#0"
