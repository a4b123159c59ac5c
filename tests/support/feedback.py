"""Rating answers, and reading the gap inbox."""

from sqlalchemy import text

from citewell.server.worker import minding_gaps
from tests.support.server import body
from tests.support.waiting import eventually

RATINGS = "/api/admin/feedback/ratings"
GAPS = "/api/admin/feedback/gaps"
ANSWERS = "/api/admin/feedback/answers"

LEAVE = "# Leave\n\nEmployees get 25 days of annual leave each year."
LEAVE_QUESTION = "How many days of annual leave do employees get?"
PARKING = "# Parking\n\nA parking permit costs 40 euros a month."
PARKING_QUESTION = "How much does a parking permit cost?"


def rate(client, answer, thumb, comment=""):
    return client.post(f"/api/chat/runs/{answer['runId']}/rating", json={"thumb": thumb, "comment": comment})


async def gaps(admin, status="open", **query):
    return body(await admin.get(GAPS, params={"status": status, **query}))["items"]


def wordings(listed):
    return [[question["text"] for question in gap["questions"]] for gap in listed]


async def waiting_jobs(server):
    async with server.backend.database.session() as session:
        return sorted(await session.scalars(text("SELECT entrypoint FROM pgqueuer WHERE entrypoint LIKE '%gaps%'")))


async def work_on_gaps(server):
    """Until nothing is left to do, and without the pauses in which more would gather."""

    async def is_done():
        async with server.backend.database.begin() as session:
            await session.execute(text("UPDATE pgqueuer SET execute_after = now() WHERE execute_after > now()"))
        return not await waiting_jobs(server)

    async with minding_gaps(server.backend):
        await eventually(is_done)
