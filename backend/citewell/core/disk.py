"""Making writes outlast a power cut, and knowing a full disk."""

import errno
import os
import shutil
from pathlib import Path

_RESERVE_BYTES = 256 * 2**20


def sync_folder(folder: Path) -> None:
    """A file's name is on disk only once its folder is."""
    descriptor = os.open(folder, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)


def is_nearly_full(folder: Path, *, after_bytes: int = 0) -> bool:
    """Less than 256 MB would be left, or less than a tenth of a small disk."""
    usage = shutil.disk_usage(folder)
    return max(usage.free - after_bytes, 0) < min(_RESERVE_BYTES, usage.total // 10)


def is_out_of_space(error: BaseException) -> bool:
    return isinstance(error, OSError) and error.errno in {errno.ENOSPC, errno.EDQUOT}
