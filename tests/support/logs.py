"""Reading the two logs as an admin does."""

from tests.support.server import body
from tests.support.waiting import eventually

AUDIT = "/api/admin/logs/audit"
SYSTEM = "/api/admin/logs/system"


async def entries(admin, log=AUDIT, **wanted):
    """Newest first."""
    return body(await admin.get(log, params=wanted))["items"]


async def logged(admin, log, **wanted):
    """Waits until there are some."""
    return await eventually(lambda: entries(admin, log, **wanted))
