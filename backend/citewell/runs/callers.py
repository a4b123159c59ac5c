"""Who a run works for."""

from dataclasses import dataclass

from citewell.accounts.users import Account
from citewell.core.languages import Language
from citewell.knowledge.access import EVERYTHING, AccessScope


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
