"""Answers that an admin writes. Each is a Markdown document with the answer under each of its questions."""

import hashlib
import re
from datetime import datetime
from typing import Annotated
from uuid import UUID

from msgspec import Meta
from sqlalchemy import ScalarSelect, Select, select, update
from sqlalchemy.dialects.postgresql import insert

from citewell.assistant.excerpts import escape
from citewell.assistant.headings import QUESTION_MARKS
from citewell.core.errors import ConflictError, NotFoundError
from citewell.core.shapes import Page, Shape
from citewell.core.text import typed
from citewell.db.connection import Database
from citewell.db.feedback_tables import Gap, WrittenAnswer
from citewell.db.knowledge_tables import Collection, Document, DocumentStatus
from citewell.db.paging import Window, fetch_page
from citewell.knowledge.documents import Documents
from citewell.knowledge.names import collection_name, document_name

MAX_QUESTIONS = 20
MAX_QUESTION_LENGTH = 199
"""With its question mark, the longest heading that a passage keeps whole."""
MAX_ANSWER_LENGTH = 4000
MAX_TITLE_LENGTH = 60

_ITEM = re.compile(r"(?:[-*•]|(\d{1,9})[.)]) +(.+)")


class AnswerText(Shape, frozen=True):
    questions: Annotated[list[str], Meta(min_length=1, max_length=MAX_QUESTIONS)]
    answer: str
    """Plain text. A line that begins with a dash or a number is an item of a list."""


class NewAnswer(AnswerText, frozen=True):
    title: str
    collection: str
    gap_id: UUID | None = None


class WrittenAnswerInfo(Shape, frozen=True):
    id: UUID
    """Its document's."""
    name: str
    collection: str
    status: DocumentStatus
    updated_at: datetime
    questions: list[str]
    answer: str


class WrittenAnswers:
    def __init__(self, database: Database, documents: Documents) -> None:
        self._database = database
        self._documents = documents

    async def page(self, window: Window) -> Page[WrittenAnswerInfo]:
        async with self._database.session() as session:
            rows, total = await fetch_page(session, _described().order_by(Document.created_at.desc()), window)
        return Page([WrittenAnswerInfo(*row) for row in rows], total)

    async def get(self, document_id: UUID) -> WrittenAnswerInfo:
        async with self._database.session() as session:
            row = (await session.execute(_described().where(Document.id == document_id))).first()
        if row is None:
            raise NotFoundError("That answer has been deleted, or replaced by an upload. Write a new one.")
        return WrittenAnswerInfo(*row)

    async def write(self, form: NewAnswer) -> WrittenAnswerInfo:
        title = typed(" ".join(re.sub(r"[/\\]", " ", form.title).split()), what="title", max_length=MAX_TITLE_LENGTH)
        collection, name = collection_name(form.collection), document_name(f"{title}.md")
        namesake = select(Document.id).join(Collection).where(Collection.name == collection, Document.name == name)
        async with self._database.session() as session:
            if await session.scalar(namesake):
                raise ConflictError(f"“{collection}” already has a document named {name}. Choose another title.")
        return await self._save(collection, name, form, form.gap_id)

    async def edit(self, document_id: UUID, form: AnswerText) -> WrittenAnswerInfo:
        written = await self.get(document_id)
        return await self._save(written.collection, written.name, form, None)

    async def _save(self, collection: str, name: str, form: AnswerText, gap_id: UUID | None) -> WrittenAnswerInfo:
        lines = (" ".join(question.split()) for question in form.questions)
        questions = list(dict.fromkeys(typed(line, what="question", max_length=MAX_QUESTION_LENGTH) for line in lines))
        answer = typed(form.answer, what="answer", max_length=MAX_ANSWER_LENGTH)
        data = _markdown(questions, answer).encode()
        document = await self._documents.add(collection, name, data)
        values = {"questions": questions, "answer": answer, "sha256": hashlib.sha256(data).hexdigest()}
        row = insert(WrittenAnswer).values(document_id=document.id, **values)
        async with self._database.begin() as session:
            await session.execute(row.on_conflict_do_update(index_elements=[WrittenAnswer.document_id], set_=values))
            await session.execute(update(Gap).where(Gap.id == gap_id).values(document_id=document.id))
        return await self.get(document.id)


def written_for_gap() -> ScalarSelect[UUID]:
    """Null once an upload has replaced it."""
    return _described().with_only_columns(Document.id).where(Document.id == Gap.document_id).scalar_subquery()


def _described() -> Select[UUID, str, str, DocumentStatus, datetime, list[str], str]:
    document = Document.id, Document.name, Collection.name, Document.status, Document.updated_at
    query = select(*document, WrittenAnswer.questions, WrittenAnswer.answer).select_from(WrittenAnswer)
    return query.join(Document).join(Collection).where(Document.sha256 == WrittenAnswer.sha256)


def _markdown(questions: list[str], answer: str) -> str:
    body = ""
    for line in filter(None, map(str.strip, answer.splitlines())):
        item = _ITEM.fullmatch(line)
        body += (f"{item[1]}. " if item[1] else "- ") + _literal(item[2]) if item else _literal(line)
        body += "\n\n"
    headings = (question if question.endswith(QUESTION_MARKS) else f"{question}?" for question in questions)
    return "".join(f"## {_literal(heading)}\n\n{body}" for heading in headings)


def _literal(text: str) -> str:
    """Braces too, which the reader of Markdown would take for a site generator's template."""
    return escape(text).replace("{", "&#123;")
