"""How much room the images of questions may take."""

from collections.abc import Sequence

from sqlalchemy import func, select
from sqlalchemy.ext.asyncio import AsyncSession

from citewell.core.errors import TooLargeError
from citewell.db.run_tables import Conversation, Run, RunImage
from citewell.models.chat import Image
from citewell.runs.callers import Caller

USER_BYTES = 500 * 2**20
# Shared, because a guest can become another guest at will.
ALL_GUESTS_BYTES = 2000 * 2**20


async def check_image_quota(session: AsyncSession, caller: Caller, images: Sequence[Image]) -> None:
    """Holds the owner's lock until the transaction ends, so that requests at once cannot each take the last room."""
    if not images:
        return
    owner = caller.account.id if caller.account else None
    await session.execute(select(func.pg_advisory_xact_lock(func.hashtextextended(f"images of {owner}", 0))))
    sizes = select(func.sum(func.octet_length(RunImage.data))).select_from(RunImage).join(Run).join(Conversation)
    kept = await session.scalar(sizes.where(Conversation.owner_id == owner)) or 0
    needed = kept + sum(len(image.data) for image in images)
    if owner and needed > USER_BYTES:
        raise TooLargeError(
            f"Your images have filled their {USER_BYTES // 2**20} MB. Delete conversations with images to make room."
        )
    if not owner and needed > ALL_GUESTS_BYTES:
        raise TooLargeError("The room for guests' images is full. Sign in, or ask without an image.")
