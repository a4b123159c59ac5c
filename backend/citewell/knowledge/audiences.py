"""Who a collection, a document or a data source is for."""

from collections.abc import Sequence
from uuid import UUID

from sqlalchemy import ARRAY, ColumnElement, Text, any_, case, func, insert, or_, select, update
from sqlalchemy.ext.asyncio import AsyncSession

from citewell.accounts.groups import group_name
from citewell.core.errors import InvalidInputError
from citewell.db.account_tables import Group
from citewell.db.knowledge_tables import Collection, DeletedDocument, Document, Visibility
from citewell.knowledge.access import GroupIds


def check_audience(visibility: Visibility, groups: Sequence[str]) -> None:
    if groups and visibility != "private":
        everyone = "everyone" if visibility == "public" else "every signed-in user"
        raise InvalidInputError(
            f"“{visibility}” opens it to {everyone}, so the groups would keep nobody out. "
            "Make it “private”, or name no groups."
        )


def group_names(group_ids: GroupIds) -> ColumnElement[list[str]]:
    """Of those that still exist."""
    names = select(Group.name).where(Group.id == any_(group_ids)).order_by(Group.folded_name).correlate_except(Group)
    return func.array(names.scalar_subquery(), type_=ARRAY(Text))


async def existing_groups(session: AsyncSession, names: Sequence[str]) -> list[UUID]:
    wanted = {name.casefold(): name for name in map(group_name, names)}
    rows = await session.execute(select(Group.folded_name, Group.id).where(Group.folded_name.in_(wanted)))
    found = dict(rows.all())
    if unknown := [name for folded, name in wanted.items() if folded not in found]:
        raise InvalidInputError(f"There is no group named “{unknown[0]}”. Check the name, or ask an admin to add it.")
    return list(found.values())


async def keep_audiences(session: AsyncSession, going: ColumnElement[bool]) -> None:
    """Of documents that are about to be deleted."""
    is_narrowed = Document.group_ids.is_not(None)
    may_return = is_narrowed & Document.origin.is_not(None)
    kept = {
        "id": Document.id,
        "collection_id": Collection.id,
        "visibility": Collection.visibility,
        "collection_group_ids": Collection.group_ids,
        "group_ids": Document.group_ids,
        "name": case((may_return, Document.name)),
        "sha256": case((may_return, Document.sha256)),
    }
    rows = select(*kept.values()).join_from(Document, Collection)
    rows = rows.where(going, or_(is_narrowed, Collection.visibility != "public"))
    await session.execute(insert(DeletedDocument).from_select(list(kept), rows))


async def inherited_narrowing(session: AsyncSession, collection_id: UUID, name: str, sha256: str) -> list[UUID] | None:
    """For a file that is new to a sync: that of the document which it was before a renaming, or a time away."""
    gone = DeletedDocument
    returning = update(gone).where(gone.collection_id == collection_id, gone.name.is_not(None))
    returning = returning.where(or_(gone.name == name, gone.sha256 == sha256)).values(name=None, sha256=None)
    twins = select(Document.group_ids).where(
        Document.collection_id == collection_id, Document.sha256 == sha256, Document.group_ids.is_not(None)
    )
    narrowings = [*await session.scalars(returning.returning(gone.group_ids)), *await session.scalars(twins)]
    return list(set.intersection(*(set(each or ()) for each in narrowings))) if narrowings else None
