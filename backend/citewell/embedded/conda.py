"""Programs from conda-forge, installed once into the cache."""

import hashlib
import os
import shutil
import subprocess
import sys
from collections.abc import Sequence
from pathlib import Path

from citewell.core.errors import SetupError
from citewell.embedded.locks import exclusive


def install(name: str, packages: Sequence[str], *, cache: Path) -> Path:
    """Return the folder that holds `packages` (conda match specs), with their programs in `bin`."""
    prefix = _prefix(name, packages, cache)
    # An installed prefix has its own path written into it, so it cannot be built aside and renamed when whole.
    complete = prefix / ".complete"
    try:
        if _is_complete(complete):
            return prefix
        _make_readable_folder(prefix.parent)
        with exclusive(prefix.parent / f"{prefix.name}.lock"):
            if not _is_complete(complete):
                shutil.rmtree(prefix, ignore_errors=True)
                _download(name, packages, prefix)
                complete.write_bytes(bytes(prefix))
    except OSError as error:
        raise SetupError(
            f"Cannot install {name} in {cache}: {error.strerror}. Set CITEWELL_CACHE to a folder that you can write to."
        ) from error
    return prefix


def installed(name: str, packages: Sequence[str], *, cache: Path) -> Path | None:
    """What `install` would return, if it has nothing to download."""
    prefix = _prefix(name, packages, cache)
    return prefix if _is_complete(prefix / ".complete") else None


def _prefix(name: str, packages: Sequence[str], cache: Path) -> Path:
    digest = hashlib.sha256("\n".join(sorted(packages)).encode()).hexdigest()[:8]
    return cache / "programs" / f"{name}-{digest}"


def _is_complete(marker: Path) -> bool:
    """Programs look for their files where they were installed, so that path must still lead here, if only by a link."""
    installed_at = marker.read_bytes() if marker.exists() else b""
    return os.path.exists(installed_at) and os.path.samefile(installed_at, marker.parent)  # noqa: PTH110, PTH121


def _make_readable_folder(folder: Path) -> None:
    """Under root the servers run as another user, who must reach the programs whatever root's umask is."""
    if not folder.exists():
        _make_readable_folder(folder.parent)
        folder.mkdir(exist_ok=True)
        folder.chmod(0o755)


def _download(name: str, packages: Sequence[str], prefix: Path) -> None:
    print(f"Downloading {name} from conda-forge into {prefix.parent} (first start only)", file=sys.stderr, flush=True)
    # A process of its own gives the solver's memory back, and can have its own umask.
    result = subprocess.run(
        [sys.executable, "-P", "-m", "citewell.embedded.download", prefix, *packages],
        stdout=subprocess.PIPE,
        text=True,
        umask=0o022,
        check=False,
    )
    if result.returncode != 0:
        cause = result.stdout.strip() or f"the installer ended with status {result.returncode}"
        raise SetupError(
            f"Could not download {name} from conda-forge: {cause}\n"
            "Check that this machine reaches conda.anaconda.org (set HTTPS_PROXY if it needs a proxy) "
            "and has free disk space, then try again."
        )
