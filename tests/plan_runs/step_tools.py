"""Tools that write what they did to a file, so that calls can be counted across processes."""

import asyncio
import os
from pathlib import Path

import citewell


async def work(name, until):
    log = Path(os.environ["STEP_LOG"])
    with log.open("a") as lines:
        lines.write(f"began {name}\n")
    while until and f"{until}\n" not in log.read_text():  # noqa: ASYNC110
        await asyncio.sleep(0.02)
    if f"break {name}\n" in log.read_text():
        raise RuntimeError(name)
    with log.open("a") as lines:
        lines.write(f"did {name}\n")
    return {"name": name, "length": len(name)}


@citewell.tool
async def note(name: str, until: str = "") -> dict:
    """Ends once the file has the line `until`."""
    return await work(name, until)


@citewell.tool(risk="medium")
async def pay(name: str, until: str = "") -> dict:
    """The same, once confirmed."""
    return await work(name, until)
