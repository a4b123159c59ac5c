"""Thumbs and comments on answers."""

from datetime import datetime
from uuid import UUID

from sqlalchemy import delete, select
from sqlalchemy.dialects.postgresql import insert

from citewell.core.errors import ConflictError, InvalidInputError, NotFoundError
from citewell.core.shapes import Shape
from citewell.core.text import storable, typed
from citewell.db.connection import Database
from citewell.db.feedback_tables import Rating, Thumb
from citewell.db.run_tables import Conversation, Run
from citewell.evaluation.verdicts import shown_text
from citewell.runs.callers import Caller
from citewell.runs.conversations import open_to
from citewell.runs.records import reply_of
from citewell.runs.shortfalls import forget_dislike, note_dislike

MAX_COMMENT_LENGTH = 2000


class RatingForm(Shape, frozen=True, forbid_unknown_fields=True):
    thumb: Thumb | None
    """Null takes the rating back."""
    comment: str = ""


class RatingEntry(Shape, frozen=True):
    id: int
    at: datetime
    thumb: Thumb
    comment: str
    actor: str
    """A username, (guest), or a widget's visitor in brackets."""
    question: str
    outcome: str
    answer: str
    """As plain text."""
    sources: str
    """The cited documents, one a line."""
    run_id: UUID


class Feedback:
    def __init__(self, database: Database) -> None:
        self._database = database

    async def rate(self, caller: Caller, run_id: UUID, form: RatingForm) -> None:
        """A run has one rating, and a later one takes its place."""
        comment = storable(form.comment).strip() and typed(form.comment, what="comment", max_length=MAX_COMMENT_LENGTH)
        if comment and not form.thumb:
            raise InvalidInputError("A comment needs a thumb. Send “up” or “down” with it.")
        turn = select(Run).join(Conversation).where(Run.id == run_id, open_to(caller))
        turn = turn.where(~Run.is_plan, Run.parent_id.is_(None))
        async with self._database.begin() as session:
            # Also makes two ratings of one run take turns.
            if (run := await session.scalar(turn.with_for_update(key_share=True, of=Conversation))) is None:
                raise NotFoundError("That answer does not exist, or belongs to someone else's conversation.")
            if (reply := reply_of(run)) is None or run.status == "waiting":
                raise ConflictError("That answer is not finished. Rate it once it is.")
            await (note_dislike(session, run, reply) if form.thumb == "down" else forget_dislike(session, run_id))
            if form.thumb is None:
                await session.execute(delete(Rating).where(Rating.run_id == run_id))
                return
            given = {
                "thumb": form.thumb,
                "comment": comment,
                "actor": caller.label or "(guest)",
                "user_id": caller.account.id if caller.account else None,
            }
            row = insert(Rating).values(
                run_id=run_id,
                conversation_id=run.conversation_id,
                question=run.question,
                outcome=reply.outcome,
                answer=shown_text(reply.answer).strip(),
                sources="\n".join(dict.fromkeys(citation.document for citation in reply.citations)),
                **given,
            )
            await session.execute(row.on_conflict_do_update(index_elements=[Rating.run_id], set_=given))
