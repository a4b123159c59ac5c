"""What a widget's visitor may reach. A grant only narrows what a guest, or a user in the same groups, could."""

from uuid import UUID

from sqlalchemy import select
from sqlalchemy.ext.asyncio import AsyncSession

from citewell.core.errors import ForbiddenError, NotSignedInError
from citewell.db.account_tables import Group
from citewell.db.base import among
from citewell.db.widget_tables import Widget
from citewell.knowledge.access import AccessScope, Grant
from citewell.runs.callers import Visitor


async def widget_at(session: AsyncSession, widget_id: UUID, origin: str | None) -> Widget:
    widget = await session.get(Widget, widget_id)
    if widget is None or origin not in widget.origins:
        raise ForbiddenError(
            "This widget does not exist, or is not for this site. An admin can list the site's origin under Widgets."
        )
    return widget


async def scope_of_visitor(session: AsyncSession, visitor: Visitor) -> AccessScope:
    """By the widget as it is now."""
    return await scope_in(session, await widget_at(session, visitor.widget_id, visitor.origin), visitor)


async def scope_in(session: AsyncSession, widget: Widget, visitor: Visitor) -> AccessScope:
    grant = Grant(tuple(widget.collection_ids), tuple(widget.data_source_ids), tuple(widget.tools))
    if visitor.subject is None:
        if not widget.allows_anonymous:
            raise NotSignedInError("This assistant is for signed-in users. Sign in to this site first.")
        return AccessScope(grant=grant)
    claimed = {" ".join(name.split()).casefold() for name in visitor.groups}
    allowed = await session.execute(select(Group.id, Group.folded_name).where(among(Group.id, widget.group_ids)))
    return AccessScope(is_signed_in=True, group_ids=tuple(id for id, name in allowed if name in claimed), grant=grant)
