"""The user that the servers run as: whoever runs Citewell, unless that is root, which PostgreSQL refuses."""

import os
import pwd
import subprocess
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path

from citewell.core.errors import SetupError

# A group that no account has. Linux lets one process look into another only when user and group both match,
# so other programs that run as `nobody` cannot reach the data through /proc.
_OWN_GROUP = 65533
_WORKING_FOLDER = Path("/proc/self/cwd")


class Account:
    def __init__(self) -> None:
        self._user = _unprivileged_user() if os.geteuid() == 0 else None

    @property
    def user_id(self) -> int:
        return os.geteuid() if self._user is None else self._user

    def path_to(self, working_folder: Path) -> Path:
        """How a process started in `working_folder` can name it, even below folders that only root may enter."""
        return working_folder if self._user is None else _WORKING_FOLDER

    def own(self, folder: Path) -> None:
        """Make a private folder, or take over one that was restored from a copy."""
        folder.mkdir(exist_ok=True)
        folder.chmod(0o700)
        if self._user is not None and folder.stat().st_uid != self._user:
            for path in [*folder.rglob("*"), folder]:
                os.chown(path, self._user, _OWN_GROUP, follow_symlinks=False)

    def start(
        self,
        command: Sequence[str | Path],
        *,
        folder: Path,
        log: Path,
        stdin: int = subprocess.DEVNULL,
        keep_open: Sequence[int] = (),
        environment: Mapping[str, str] | None = None,
    ) -> subprocess.Popen[bytes]:
        dropping = self._user is not None
        with log.open("ab") as output:
            try:
                return subprocess.Popen(
                    command,
                    cwd=folder,
                    # The servers need none of Citewell's secrets, and PGDATA or PGPORT would mislead them.
                    env={"PATH": os.defpath, "LC_ALL": "C", "TZ": "UTC", **(environment or {})},
                    stdin=stdin,
                    stdout=output,
                    stderr=output,
                    pass_fds=keep_open,
                    # Out of the terminal's reach: on Ctrl-C the app still needs them to finish its work.
                    start_new_session=True,
                    umask=0o077,
                    user=self._user,
                    group=_OWN_GROUP if dropping else None,
                    extra_groups=[] if dropping else None,
                )
            except OSError as error:
                who = " as the user nobody" if dropping else ""
                raise SetupError(
                    f"Cannot run {command[0]}{who}: {error.strerror}. Set CITEWELL_CACHE to a folder that "
                    "every user may enter and run programs from, such as /var/cache/citewell."
                ) from error


def _unprivileged_user() -> int:
    if _WORKING_FOLDER.exists():
        with suppress(KeyError):
            return pwd.getpwnam("nobody").pw_uid
    raise SetupError("PostgreSQL does not run as root. Run Citewell as an ordinary user.")
