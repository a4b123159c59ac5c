"""Who a run works for."""

from dataclasses import dataclass

from citewell.accounts.users import Account
from citewell.knowledge.access import AccessScope


@dataclass(frozen=True)
class Caller:
    scope: AccessScope
    account: Account | None = None
    guest_key: str | None = None
    """Tells one guest's browser from another."""

    @property
    def is_admin(self) -> bool:
        return self.account is not None and self.account.role == "admin"


OPERATOR = Caller(AccessScope(sees_private=True))
"""Whoever can run commands on the server's own home."""
