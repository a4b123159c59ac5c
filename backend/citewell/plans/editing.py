"""Saving, publishing, restoring and deleting plans."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import replace
from datetime import datetime
from uuid import UUID

import msgspec
from msgspec.structs import asdict
from sqlalchemy import func, select
from sqlalchemy.ext.asyncio import AsyncSession

from citewell.core.errors import ConflictError, NotFoundError
from citewell.core.shapes import Page, Shape
from citewell.db.connection import Database
from citewell.db.knowledge_tables import Visibility
from citewell.db.paging import Window, fetch_page
from citewell.db.plan_tables import Plan, PlanVersion
from citewell.knowledge.audiences import check_audience, existing_groups, group_names
from citewell.plans.checking import PlanProblem, problems_of, refusal
from citewell.plans.completing import completed
from citewell.plans.definition import PlanDefinition, PlanForm, Publication
from citewell.plans.placeholders import dependencies
from citewell.plans.store import definition_of, folded, latest, listed
from citewell.plans.surroundings import Surroundings, addresses, calls, read_surroundings
from citewell.tools.toolbox import Toolbox

# One for all plans: two saves could otherwise each add half of a cycle.
_SAVING_LOCK = 0x436974_16


class PlanInfo(PlanDefinition, frozen=True, kw_only=True):
    id: UUID
    version: int
    published: bool
    visibility: Visibility
    groups: list[str]
    as_tool: bool
    updated_at: datetime
    updated_by: str


class PlanVersionInfo(Shape, frozen=True):
    version: int
    author: str
    created_at: datetime
    restored_from: int | None
    definition: PlanDefinition


class PlanCheck(Shape, frozen=True):
    definition: PlanDefinition
    """As it would be saved."""
    dependencies: dict[str, list[str]]
    """For each step's id, the steps that it waits for."""
    problems: list[PlanProblem]


class PlanEditing:
    def __init__(self, database: Database, toolbox: Toolbox) -> None:
        self._database = database
        self._toolbox = toolbox

    async def page(self, window: Window, *, search: str | None = None) -> Page[PlanInfo]:
        async with self._database.session() as session:
            rows, total = await fetch_page(session, listed(search).add_columns(group_names(Plan.group_ids)), window)
        return Page([_describe(*row) for row in rows], total)

    async def get(self, plan_id: UUID) -> PlanInfo:
        async with self._database.session() as session:
            return await _info(session, plan_id)

    async def surroundings(self, *, without: UUID | None = None) -> Surroundings:
        around = await read_surroundings(self._database, self._toolbox)
        async with self._database.session() as session:
            return replace(around, plans=await _others(session, without))

    async def check(self, form: PlanForm, plan_id: UUID | None = None) -> PlanCheck:
        before = await self.get(plan_id) if plan_id else None
        definition, around = _completed(form, before), await self.surroundings(without=plan_id)
        problems = [*_conflicts(definition, before, around), *problems_of(definition, around)]
        return PlanCheck(definition, dependencies(definition.steps), problems)

    async def create(self, form: PlanForm, author: str, *, replacing: bool = False) -> PlanInfo:
        """With `replacing`, it becomes a new version of the plan that has its tool name, if one does."""
        around = await read_surroundings(self._database, self._toolbox)
        async with self._saving() as session:
            plan = await _namesake(session, completed(form)) if replacing else None
            return await _save(session, plan, form, author, around)

    async def change(self, plan_id: UUID, form: PlanForm, author: str) -> PlanInfo:
        around = await read_surroundings(self._database, self._toolbox)
        async with self._saving() as session:
            return await _save(session, await _plan(session, plan_id), form, author, around)

    async def restore(self, plan_id: UUID, number: int, author: str) -> PlanInfo:
        """As a new version, so that the history only grows."""
        form = PlanForm(**asdict((await self.version(plan_id, number)).definition))
        around = await read_surroundings(self._database, self._toolbox)
        async with self._saving() as session:
            return await _save(session, await _plan(session, plan_id), form, author, around, restored_from=number)

    async def publish(self, plan_id: UUID, publication: Publication) -> PlanInfo:
        async with self._saving() as session:
            await _publish(session, await _plan(session, plan_id), publication)
            return await _info(session, plan_id)

    async def delete(self, plan_id: UUID) -> None:
        async with self._saving() as session:
            plan, info = await _plan(session, plan_id), await _info(session, plan_id)
            if users := [each for each in await _others(session, plan_id) if addresses(info) & {*calls(each).values()}]:
                raise ConflictError(f"{_named(users)} would have no plan to run. Change or delete that first.")
            plan.deleted_at, plan.published = func.now(), False

    async def versions(self, plan_id: UUID, window: Window) -> Page[PlanVersionInfo]:
        query = select(PlanVersion).where(PlanVersion.plan_id == plan_id).order_by(PlanVersion.number.desc())
        async with self._database.session() as session:
            await _plan(session, plan_id)
            rows, total = await fetch_page(session, query, window)
        return Page([_version(row[0]) for row in rows], total)

    async def version(self, plan_id: UUID, number: int) -> PlanVersionInfo:
        async with self._database.session() as session:
            newest = (await _plan(session, plan_id)).version
            if not 1 <= number <= newest:
                raise NotFoundError(f"The plan has no such version. Its latest is {newest}.")
            return _version(await session.get_one(PlanVersion, (plan_id, number)))

    @asynccontextmanager
    async def _saving(self) -> AsyncIterator[AsyncSession]:
        async with self._database.begin() as session:
            await session.execute(select(func.pg_advisory_xact_lock(_SAVING_LOCK)))
            yield session


async def _save(
    session: AsyncSession,
    plan: Plan | None,
    form: PlanForm,
    author: str,
    around: Surroundings,
    *,
    restored_from: int | None = None,
) -> PlanInfo:
    before = await _info(session, plan.id) if plan else None
    if before and form.base_version not in (None, before.version):
        raise ConflictError(
            f"{before.updated_by} has saved version {before.version} since you began. "
            "Load that version, and make your changes there."
        )
    definition = _completed(form, before)
    around = replace(around, plans=await _others(session, plan.id if plan else None))
    if problems := problems_of(definition, around):
        raise refusal(problems)
    if conflicts := _conflicts(definition, before, around):
        raise ConflictError(conflicts[0].message)
    plan = plan or Plan(version=0, published=False, visibility="signed-in", group_ids=[], as_tool=True)
    await _publish(session, plan, form)
    plan.name, plan.folded_name, plan.version = definition.name, folded(definition.name), plan.version + 1
    plan.folded_group, plan.folded_tool_name = folded(definition.service_group), folded(definition.tool_name)
    session.add(plan)
    await session.flush()
    text = msgspec.json.encode(definition).decode()
    session.add(
        PlanVersion(plan_id=plan.id, number=plan.version, definition=text, author=author, restored_from=restored_from)
    )
    return await _info(session, plan.id)


def _completed(form: PlanForm, before: PlanDefinition | None) -> PlanDefinition:
    """A plan that is renamed keeps its tool name, which its callers know it by."""
    if before and not form.tool_name.strip():
        form = msgspec.structs.replace(form, tool_name=before.tool_name)
    return completed(form)


def _conflicts(plan: PlanDefinition, before: PlanDefinition | None, around: Surroundings) -> list[PlanProblem]:
    """Names and tool names are unique together, since a run may give either."""
    problems, own = [], addresses(plan)
    if other := next((each for each in around.plans if addresses(each) & own), None):
        message = (
            f"The service group “{other.service_group}” already has the plan “{other.name}”, "
            f"with the tool name {other.tool_name}. Choose another name and tool name, or edit that plan."
        )
        problems.append(PlanProblem("name" if folded(other.name) == folded(plan.name) else "toolName", message))
    given_up = addresses(before) - own if before else set()
    if users := [each for each in around.plans if given_up & {*calls(each).values()}]:
        message = f"{_named(users)} would no longer find this plan. Keep its names and service group, or change that."
        problems.append(PlanProblem("toolName", message))
    return problems


def _named(plans: list[PlanDefinition]) -> str:
    return ", ".join(f"“{each.name}”" for each in plans[:10])


async def _publish(session: AsyncSession, plan: Plan, publication: Publication) -> None:
    visibility = publication.visibility or plan.visibility
    check_audience(visibility, publication.groups or [])
    if publication.groups is not None or visibility != "private":
        plan.group_ids = await existing_groups(session, publication.groups) if publication.groups else []
    plan.visibility = visibility
    plan.published = plan.published if publication.published is None else publication.published
    plan.as_tool = plan.as_tool if publication.as_tool is None else publication.as_tool


async def _plan(session: AsyncSession, plan_id: UUID) -> Plan:
    plan = await session.get(Plan, plan_id)
    if plan is None or plan.deleted_at:
        raise _missing()
    return plan


async def _namesake(session: AsyncSession, plan: PlanDefinition) -> Plan | None:
    is_same = (Plan.folded_group == folded(plan.service_group)) & (Plan.folded_tool_name == folded(plan.tool_name))
    return await session.scalar(select(Plan).where(is_same, Plan.deleted_at.is_(None)))


async def _others(session: AsyncSession, plan_id: UUID | None) -> list[PlanDefinition]:
    rows = await session.execute(latest().where(Plan.id != plan_id).order_by(Plan.folded_name))
    return [definition_of(version) for _, version in rows]


async def _info(session: AsyncSession, plan_id: UUID) -> PlanInfo:
    query = latest().add_columns(group_names(Plan.group_ids)).where(Plan.id == plan_id)
    if (row := (await session.execute(query)).first()) is None:
        raise _missing()
    return _describe(*row)


def _describe(plan: Plan, version: PlanVersion, groups: list[str]) -> PlanInfo:
    return PlanInfo(
        **asdict(definition_of(version)),
        id=plan.id,
        version=version.number,
        published=plan.published,
        visibility=plan.visibility,
        groups=groups,
        as_tool=plan.as_tool,
        updated_at=version.created_at,
        updated_by=version.author,
    )


def _version(row: PlanVersion) -> PlanVersionInfo:
    return PlanVersionInfo(row.number, row.author, row.created_at, row.restored_from, definition_of(row))


def _missing() -> NotFoundError:
    return NotFoundError("There is no such plan. It may have been deleted.")
