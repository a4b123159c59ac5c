"""Saving a plan of a few steps and running it, with files if it likes."""

from uuid import uuid4

from tests.support.plans import RUNS, publish
from tests.support.server import body

UPLOADS = "/api/plans/uploads"
POLICY = """# Travel policy
## Hotels
A hotel may cost up to 150 euros a night in Berlin. In Paris the limit is 190 euros a night.
## Meals
The daily meal allowance is 45 euros.
"""


async def saved(admin, *steps, **fields):
    """Gives what starts a run of it."""
    name = f"plan_{uuid4().hex[:8]}"
    await publish(admin, name, *steps, asTool=False, **fields)
    return {"toolName": name, "serviceGroup": "default"}


async def run(client, plan, **fields):
    return body(await client.post(RUNS, json=plan | fields))


async def send(client, files):
    return await client.post(UPLOADS, files=[("files", each) for each in files.items()])


async def key_for(client, files):
    return body(await send(client, files))["uploadKey"]


def cited(answer):
    return [(each["number"], each["document"], each["page"]) for each in answer["citations"]]
