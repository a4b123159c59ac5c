"""Question sets, their runs and previews."""

import asyncio
from dataclasses import dataclass
from typing import Literal
from uuid import UUID

from litestar import Controller, Response, delete, get, post, put
from litestar.datastructures import UploadFile
from litestar.params import FromPath, FromQuery, JSONBody, MultipartBody
from msgspec import UNSET

from citewell.api.access import ADMINS, AnyRequest
from citewell.api.audit_notes import audit_note
from citewell.api.dependencies import TheBackend, TheCaller, TheWindow
from citewell.core.shapes import Page
from citewell.evaluation.chat_turns import question_of_turn
from citewell.evaluation.question_files import MAX_BYTES, as_csv, as_json_lines, read_questions
from citewell.evaluation.set_runs import Only
from citewell.evaluation.shapes import (
    Curve,
    Imported,
    QuestionForm,
    QuestionSet,
    Result,
    RunForm,
    SetForm,
    SetQuestion,
    SetRun,
    TurnForm,
)
from citewell.knowledge.names import document_name


@dataclass
class QuestionFile:
    file: UploadFile


class QuestionSetController(Controller):
    path = "/admin/evaluation/sets"
    tags = ("Evaluation",)
    opt = ADMINS

    @get(operation_id="listQuestionSets")
    async def page(self, backend: TheBackend, window: TheWindow) -> Page[QuestionSet]:
        return await backend.question_sets.page(window)

    @post(operation_id="createQuestionSet")
    async def create(self, backend: TheBackend, data: JSONBody[SetForm]) -> QuestionSet:
        return await backend.question_sets.save(data)

    @get("/{id:uuid}", operation_id="getQuestionSet")
    async def read(self, backend: TheBackend, id: FromPath[UUID]) -> QuestionSet:
        return await backend.question_sets.get(id)

    @put("/{id:uuid}", operation_id="changeQuestionSet")
    async def change(self, backend: TheBackend, id: FromPath[UUID], data: JSONBody[SetForm]) -> QuestionSet:
        return await backend.question_sets.save(data, id)

    @delete("/{id:uuid}", operation_id="deleteQuestionSet")
    async def remove(self, backend: TheBackend, id: FromPath[UUID]) -> None:
        """With its runs."""
        await backend.question_sets.delete(id)

    @get("/{id:uuid}/questions", operation_id="listSetQuestions")
    async def questions(self, backend: TheBackend, id: FromPath[UUID], window: TheWindow) -> Page[SetQuestion]:
        return await backend.question_sets.questions(id, window)

    @post("/{id:uuid}/questions", operation_id="addSetQuestion")
    async def add_question(self, backend: TheBackend, id: FromPath[UUID], data: JSONBody[QuestionForm]) -> SetQuestion:
        return await backend.question_sets.add(id, data)

    @put("/{id:uuid}/questions/{question:uuid}", operation_id="changeSetQuestion")
    async def change_question(
        self, backend: TheBackend, id: FromPath[UUID], question: FromPath[UUID], data: JSONBody[QuestionForm]
    ) -> SetQuestion:
        return await backend.question_sets.change(id, question, data)

    @delete("/{id:uuid}/questions/{question:uuid}", operation_id="deleteSetQuestion")
    async def remove_question(self, backend: TheBackend, id: FromPath[UUID], question: FromPath[UUID]) -> None:
        await backend.question_sets.remove(id, question)

    @post("/{id:uuid}/turns", operation_id="addTurnToSet")
    async def add_turn(
        self, backend: TheBackend, request: AnyRequest, id: FromPath[UUID], data: JSONBody[TurnForm]
    ) -> SetQuestion:
        """A chat turn, by its `runId`. It expects what it got."""
        audit_note(request).detail = {"runId": str(data.run_id)}
        return await backend.question_sets.add(id, await question_of_turn(backend.database, data.run_id))

    @post("/{id:uuid}/import", status_code=200, request_max_body_size=2 * MAX_BYTES, operation_id="importSetQuestions")
    async def import_file(self, backend: TheBackend, id: FromPath[UUID], data: MultipartBody[QuestionFile]) -> Imported:
        """JSON Lines or CSV: all of its questions, or none."""
        questions = await asyncio.to_thread(read_questions, document_name(data.file.filename), await data.file.read())
        return await backend.question_sets.merge(id, questions)

    @get("/{id:uuid}/export", media_type="application/x-ndjson", operation_id="exportSetQuestions", audited=True)
    async def export(
        self, backend: TheBackend, id: FromPath[UUID], format: FromQuery[Literal["jsonl", "csv"]] = "jsonl"
    ) -> Response[bytes]:
        await backend.question_sets.get(id)
        write, media_type = (as_csv, "text/csv") if format == "csv" else (as_json_lines, "application/x-ndjson")
        headers = {"Content-Disposition": f'attachment; filename="questions.{format}"'}
        return Response(write(await backend.question_sets.forms(id)), media_type=media_type, headers=headers)

    @get("/{id:uuid}/runs", operation_id="listSetRuns")
    async def runs(self, backend: TheBackend, id: FromPath[UUID], window: TheWindow) -> Page[SetRun]:
        """Newest first, previews among them."""
        return await backend.set_runs.page(id, window)

    @post("/{id:uuid}/runs", operation_id="startSetRun")
    async def start(
        self, backend: TheBackend, caller: TheCaller, request: AnyRequest, id: FromPath[UUID], data: JSONBody[RunForm]
    ) -> SetRun:
        """In the background. With a `proposal` it is a preview, and nothing is applied."""
        account = caller.account
        if data.user is not UNSET:
            account = None if data.user is None else await backend.users.named(data.user)
        run = await backend.set_runs.start(id, data, account)
        proposed = [*run.proposal.settings, *(each.role for each in run.proposal.models)] if run.proposal else []
        audit_note(request).detail = {"user": run.user or "(guest)", "proposed": proposed}
        return run


class SetRunController(Controller):
    path = "/admin/evaluation/runs/{id:uuid}"
    tags = ("Evaluation",)
    opt = ADMINS

    @get(operation_id="getSetRun")
    async def read(self, backend: TheBackend, id: FromPath[UUID]) -> SetRun:
        return await backend.set_runs.get(id)

    @get("/results", operation_id="listSetResults")
    async def results(
        self, backend: TheBackend, id: FromPath[UUID], window: TheWindow, only: FromQuery[Only] = "all"
    ) -> Page[Result]:
        """Of the questions that have been asked so far."""
        return await backend.set_runs.results(id, only, window)

    @get("/curve", operation_id="getSetCurve")
    async def curve(self, backend: TheBackend, id: FromPath[UUID]) -> Curve:
        """What the run would have given under each `answerThreshold`."""
        return await backend.set_runs.curve(id)

    @post("/cancel", status_code=200, operation_id="cancelSetRun")
    async def cancel(self, backend: TheBackend, id: FromPath[UUID]) -> SetRun:
        return await backend.set_runs.cancel(id)

    @delete(operation_id="deleteSetRun")
    async def remove(self, backend: TheBackend, id: FromPath[UUID]) -> None:
        await backend.set_runs.delete(id)
