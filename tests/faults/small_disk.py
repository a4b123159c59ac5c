"""A tmpfs that only some processes see. It needs no root, and goes with the last of them."""

import os
import subprocess
from contextlib import contextmanager, suppress
from pathlib import Path

_MOUNT_AND_STAY = 'mount -t tmpfs -o "size=$1" tmpfs "$2" && echo mounted && read _'


class SmallDisk:
    def __init__(self, folder, holder):
        self._root = Path(f"/proc/{holder}/root")
        self._filler = self.from_outside(folder / "filler")
        as_user = ("--user", "--preserve-credentials") if os.geteuid() else ()
        self.entrance = "nsenter", f"--target={holder}", "--mount", *as_user
        """Runs a command where it sees the disk."""

    def from_outside(self, path):
        return self._root / path.relative_to("/")

    def fill(self, *, leaving=0):
        with self._filler.open("ab", buffering=0) as filler, suppress(OSError):
            while (space := os.fstatvfs(filler.fileno())).f_bavail * space.f_frsize > leaving:
                filler.write(bytes(2**20))

    def free(self):
        self._filler.unlink(missing_ok=True)


@contextmanager
def small_disk(folder, megabytes):
    as_user = ("--map-current-user", "--keep-caps") if os.geteuid() else ()
    command = "unshare", "--mount", *as_user, "sh", "-c", _MOUNT_AND_STAY, "sh", f"{megabytes}m", folder
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as holder:
        # Without the mount, filling would fill the real disk.
        assert holder.stdout.readline() == b"mounted\n", "These tests need Linux with user namespaces, or root."
        yield SmallDisk(folder, holder.pid)
