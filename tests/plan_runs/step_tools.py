"""Tools that write what they did to a file, so that calls can be counted across processes."""

import os
from pathlib import Path

import citewell
from tests.plan_runs.steps import Log
from tests.support.waiting import eventually


async def work(name, until):
    log = Log(Path(os.environ["STEP_LOG"]))
    log.add(f"began {name}")
    await eventually(lambda: not until or until in log.lines())
    if name in log.names("break"):
        raise RuntimeError(name)
    log.add(f"did {name}")
    return {"name": name, "length": len(name)}


@citewell.tool
async def note(name: str, until: str = "") -> dict:
    """Ends once the file has the line `until`."""
    return await work(name, until)


@citewell.tool(risk="medium")
async def pay(name: str, until: str = "") -> dict:
    """The same, once confirmed."""
    return await work(name, until)
