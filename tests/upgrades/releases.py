"""The code of other releases: earlier ones from git, and later ones made up."""

import subprocess
from pathlib import Path

from alembic.script import ScriptDirectory

ROOT = Path(__file__).parents[2]


class MissingHistoryError(Exception):
    pass


def released():
    lines = Path(__file__).with_name("releases.txt").read_text().splitlines()
    return [commit for line in lines if (commit := line.partition("#")[0].strip())]


def unpack(commit, folder):
    command = ["git", "-C", ROOT, "archive", "--end-of-options", commit, "backend", "migrations"]
    archive = subprocess.run(command, capture_output=True)
    if archive.returncode:
        raise MissingHistoryError(
            f"This checkout lacks the code of {commit} ({archive.stderr.decode().strip()}). "
            "Use a git clone with its whole history; in a shallow one, run `git fetch --unshallow`."
        )
    folder.mkdir(parents=True)
    subprocess.run(["tar", "-x", "-C", folder], input=archive.stdout, check=True)
    return folder


def write_migration(migrations, statements):
    """Adds the revision 9999 to a copy of the migrations."""
    head = ScriptDirectory(migrations).get_current_head()
    steps = "".join(f"    op.execute({statement!r})\n" for statement in statements)
    script = f"from alembic import op\nrevision = '9999'\ndown_revision = {head!r}\ndef upgrade():\n{steps}"
    (migrations / "versions" / "9999_later.py").write_text(script)
