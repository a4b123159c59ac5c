from datetime import timedelta

from sqlalchemy import func, update

from citewell.db.run_tables import Run
from tests.support.waiting import eventually


def note(step_id, *, name=None, until="", tool="note", after=()):
    return {"id": step_id, "tool": tool, "arguments": {"name": name or step_id, "until": until}, "after": after}


def form(step_id, *fields, **more):
    return {"id": step_id, "form": "Your decision", "fields": fields or [{"name": "ok", "type": "boolean"}], **more}


class Log:
    def __init__(self, path):
        self.path = path

    def lines(self):
        return self.path.read_text().splitlines()

    def names(self, verb):
        return [line.split(" ", 1)[1] for line in self.lines() if line.startswith(f"{verb} ")]

    def add(self, line):
        with self.path.open("a") as lines:
            lines.write(f"{line}\n")

    async def has_begun(self, name):
        await eventually(lambda: name in self.names("began"), timeout=120)


async def age_heartbeats(server):
    """Spares a test the wait until a silent worker counts as lost."""
    async with server.backend.database.begin() as session:
        running = update(Run).where(Run.status == "running")
        await session.execute(running.values(heartbeat_at=func.now() - timedelta(minutes=1)))
