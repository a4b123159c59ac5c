"""Who a run works for."""

from dataclasses import dataclass
from uuid import UUID

from citewell.accounts.users import Account
from citewell.core.languages import Language
from citewell.core.shapes import Shape
from citewell.knowledge.access import EVERYTHING, AccessScope

VISITOR_MARK = "widget:"
"""Begins a visitor's guest key, and can begin no other."""


class Visitor(Shape, frozen=True):
    """Someone on a page that embeds a widget."""

    widget_id: UUID
    origin: str
    subject: str | None = None
    """The host's id for them, if it vouched for them."""
    name: str | None = None
    groups: tuple[str, ...] = ()
    """As the host claimed them."""

    @property
    def label(self) -> str:
        """The origin comes first and the whole is in brackets, so that a host cannot pass for one of the users."""
        who = f"{self.name}, {self.subject}" if self.name else self.subject or "visitor"
        return f"({self.origin}: {who})"


@dataclass(frozen=True)
class Caller:
    scope: AccessScope
    account: Account | None = None
    guest_key: str | None = None
    """Tells one guest's browser from another."""
    language: Language = "en"
    address: str | None = None
    key_prefix: str | None = None
    """The visible start of the API key that stands in for the account, if one does."""
    visitor: Visitor | None = None

    @property
    def visitor_label(self) -> str | None:
        return self.visitor.label if self.visitor else None

    @property
    def label(self) -> str | None:
        """None for a guest."""
        return self.account.username if self.account else self.visitor_label

    @property
    def is_admin(self) -> bool:
        return self.account is not None and self.account.role == "admin"


def scope_of(account: Account | None) -> AccessScope:
    if account is None:
        return AccessScope()
    return AccessScope.of(
        is_admin=account.role == "admin", is_signed_in=True, group_ids=account.group_ids, edits=account.edits
    )


OPERATOR = Caller(EVERYTHING)
"""Whoever can run commands on the server's own home."""
