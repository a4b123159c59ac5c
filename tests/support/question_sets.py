"""Question sets, through the routes that the console uses."""

import json

from tests.support.server import body
from tests.support.waiting import eventually

SETS = "/api/admin/evaluation/sets"
RUNS = "/api/admin/evaluation/runs"


def json_lines(*rows):
    return "".join(json.dumps(row) + "\n" for row in rows)


async def new_set(admin, *rows, name="Office"):
    """Gives its path."""
    path = f"{SETS}/{body(await admin.post(SETS, json={'name': name}))['id']}"
    if rows:
        body(await admin.post(f"{path}/import", files={"file": ("questions.jsonl", json_lines(*rows))}))
    return path


async def start_run(admin, set_path, **form):
    return f"{RUNS}/{body(await admin.post(f'{set_path}/runs', json=form))['id']}"


async def ended(admin, run_path):
    async def probe():
        run = body(await admin.get(run_path))
        return run["endedAt"] and run

    return await eventually(probe, timeout=300)


async def results_of(admin, run_path, only="all"):
    return body(await admin.get(f"{run_path}/results", params={"only": only}))["items"]
