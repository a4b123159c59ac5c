"""What an admin and a caller do with plans."""

from tests.support.server import body, events_of
from tests.support.waiting import eventually

PLANS = "/api/admin/plans"
RUNS = "/api/plans/runs"


async def publish(admin, name, *steps, **fields):
    plan = {"name": name, "published": True, "visibility": "public", "steps": steps, **fields}
    return body(await admin.post(PLANS, json=plan))


async def run_plan(client, name, parameters=None, **fields):
    return body(await client.post(RUNS, json={"toolName": name, "parameters": parameters, **fields}))


async def read(client, run):
    return body(await client.get(f"{RUNS}/{run['id']}"))


async def settled(client, run):
    """Once it has ended or can only wait."""

    async def probe():
        now = await read(client, run)
        return now["status"] not in {"queued", "running"} and now

    return await eventually(probe)


async def give(client, run, value=None, *, accept=True):
    """Answers the first thing that it waits for."""
    return await client.post(f"/api/inputs/{run['pending'][0]['id']}", json={"accept": accept, "value": value})


async def followed(client, run, *, after=0):
    async with client.stream("GET", f"{RUNS}/{run['id']}/events", headers={"Last-Event-ID": str(after)}) as response:
        return [event async for event in events_of(response)]


def statuses(run):
    return {step["id"]: step["status"] for step in run["steps"]}
