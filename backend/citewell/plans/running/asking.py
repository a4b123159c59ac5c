"""A step that asks the assistant. What earlier steps found comes with its question as data, and not as a part of it."""

import re
from collections.abc import Mapping
from dataclasses import replace

from citewell.assistant.assistant import Assistant
from citewell.assistant.data.desk import Where
from citewell.core.answers import Reply
from citewell.core.errors import InvalidInputError
from citewell.core.text import storable, typed
from citewell.plans.definition import PlanDefinition, PlanStep
from citewell.plans.placeholders import FILES, WHOLE, Known, Placeholder, as_text, find, look_up, substitute
from citewell.plans.running.texts import without_marks
from citewell.plans.running.work import StepContext
from citewell.plans.uploads import upload_id_of
from citewell.runs.channels import Assignment, Given
from citewell.runs.live import LiveRun

MAX_QUESTION_LENGTH = 50_000
_LONGEST_TYPED = 1000
_LONGEST_VALUE = 60
_MOST_VALUE_WORDS = 5
_STRUCTURE = re.compile(r"[\n{}<>]")


class Asking:
    def __init__(self, assistant: Assistant) -> None:
        self._assistant = assistant

    async def ask(
        self, step: PlanStep, plan: PlanDefinition, known: Known, context: StepContext, run: LiveRun
    ) -> Reply:
        if context.checkpoint is not None:
            return await self._assistant.go_on(context.checkpoint, run)
        wording = _Wording(plan, known)
        question, instructions = wording.question(step.ask or ""), wording.fill(step.instructions)
        upload_id = upload_id_of(context.upload_key) if context.upload_key else None
        assignment = Assignment(tools=tuple(step.tools), model=step.model, upload_id=upload_id, given=wording.given)
        channel = replace(context.channel, instructions=instructions, assignment=assignment)
        where = Where(step.collections or None, step.data_source, step.look_in)
        reply = await self._assistant.answer_step(context.caller, question, where, channel, run)
        if reply.choices:
            raise InvalidInputError(
                f"The question is unclear, and a plan cannot ask back. {without_marks(reply.answer)} "
                f"({'; '.join(choice.label for choice in reply.choices)})"
            )
        return reply


class _Wording:
    """Fills in what a person typed, and values of a few words. All else is referred to by name, and given as data."""

    def __init__(self, plan: PlanDefinition, known: Known) -> None:
        self._known = known
        self._steps: Mapping[str, PlanStep] = {step.id: step for step in plan.steps}
        self._parameters = {each.name for each in plan.parameters}
        self._given: dict[Placeholder, Given] = {}

    @property
    def given(self) -> tuple[Given, ...]:
        return tuple(self._given.values())

    def question(self, template: str) -> str:
        """One that is a single placeholder has no words of the author's, so its value is meant as the question."""
        if len(found := find(template)) == 1 and not re.search(r"\w", substitute(template, lambda _: "")):
            return typed(self._text(found[0]), what="question", max_length=MAX_QUESTION_LENGTH)
        return typed(self.fill(template), what="question", max_length=MAX_QUESTION_LENGTH)

    def fill(self, template: str) -> str:
        return substitute(template, self._words)

    def _words(self, placeholder: Placeholder) -> str:
        step = self._steps.get(placeholder.name)
        is_typed = step.kind == "form" if step else placeholder.name in self._parameters
        if placeholder == Placeholder(FILES) and not step and not is_typed:
            return "the attached files"
        if not (text := self._text(placeholder)) or (is_typed and len(text) <= _LONGEST_TYPED):
            return text
        title = (step.title or step.id) if step else placeholder.name
        name = " > ".join([title, *(part for part in placeholder.path if part != WHOLE)])
        self._given[placeholder] = Given(name, text)
        is_short = len(text) <= _LONGEST_VALUE and len(text.split()) <= _MOST_VALUE_WORDS
        return text if is_short and not _STRUCTURE.search(text) else f"“{name}”"

    def _text(self, placeholder: Placeholder) -> str:
        return storable(as_text(look_up(placeholder, self._known))).strip()
