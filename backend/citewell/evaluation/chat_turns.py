"""A chat turn as a question that expects what it got."""

import re
from uuid import UUID

import msgspec
from sqlalchemy import select

from citewell.core.answers import Reply
from citewell.core.errors import InvalidInputError, NotFoundError
from citewell.db.connection import Database
from citewell.db.run_tables import Run
from citewell.evaluation.shapes import QuestionForm
from citewell.evaluation.verdicts import MAX_QUOTED_WORDS, shown_text

_MARKED = re.compile(r"(?<!\\)\*\*(.+?)\*\*")
_LONGEST_EXPECTED = 300


async def question_of_turn(database: Database, run_id: UUID) -> QuestionForm:
    async with database.session() as session:
        run = await session.get(Run, run_id)
        if run is None or run.is_plan or run.parent_id:
            raise NotFoundError("That chat turn does not exist. Its conversation may have been deleted.")
        is_earlier = Run.conversation_id == run.conversation_id, Run.created_at < run.created_at, Run.query.is_not(None)
        latest = select(Run.question, Run.query).where(*is_earlier).order_by(Run.created_at.desc())
        earlier = (await session.execute(latest.limit(2))).all()
    reply = msgspec.convert(run.result, Reply) if run.result else None
    if reply is None or reply.outcome not in {"answered", "not_found"}:
        raise InvalidInputError("That turn has neither an answer nor a refusal. Ask it again, or type it into the set.")
    if run.image_count:
        raise InvalidInputError("That turn asks about an image, and a question set holds only text.")
    # Only one earlier question is kept, so one that was a follow-up itself is kept as it was searched for.
    previous = (earlier[0].query if len(earlier) > 1 else earlier[0].question) if earlier else None
    if reply.outcome == "not_found":
        return QuestionForm(run.question, previous, refusal=True)
    document = next((citation.document for citation in reply.citations if citation.document_id), None)
    answers = _expected(reply, has_document=document is not None)
    return QuestionForm(run.question, previous, answers, document)


def _expected(reply: Reply, *, has_document: bool) -> list[str]:
    """A model words its answer anew each time, so of a written one only the document is expected."""
    if reply.table and (cells := [cell for row in reply.table.rows[:1] for cell in row if cell not in (None, "")]):
        return [str(cells[-1])[:_LONGEST_EXPECTED]]
    if has_document and (reply.checks or len(shown_text(reply.answer).split()) > MAX_QUOTED_WORDS):
        return []
    marked = _MARKED.search(reply.answer)
    text = shown_text(marked[1] if marked else reply.answer.partition("\n")[0]).strip()
    return [text if len(text) <= _LONGEST_EXPECTED else text[:_LONGEST_EXPECTED].rsplit(" ", 1)[0]]
