"""What a handler can add to the audit entry of its request."""

from dataclasses import dataclass, field

from citewell.accounts.users import Account
from citewell.api.access import Connection


@dataclass
class AuditNote:
    actor: Account | str | None = None
    target: str | None = None
    outcome: str | None = None
    detail: dict[str, object] = field(default_factory=dict)
    """Nothing secret belongs here."""


def audit_note(connection: Connection) -> AuditNote:
    note: AuditNote = connection.state.setdefault("audit_note", AuditNote())
    return note
