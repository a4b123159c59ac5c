"""A tool that does nothing, so that all of its step's time is Citewell's."""

import citewell


@citewell.tool
async def nothing() -> str:
    """Returns at once."""
    return "done"
