"""What came of the calls that a run asked leave for, in words that no model wrote."""

from collections.abc import Iterable

from msgspec.structs import replace

from citewell.core.answers import Reply
from citewell.core.sayings import say
from citewell.core.sayings.keys import Saying
from citewell.core.waiting import Settlement

_SAYINGS: dict[str, Saying] = {
    "ok": "call_ran",
    "failed": "call_failed",
    "unknown": "call_unknown",
    "declined": "call_declined",
    "expired": "call_expired",
}
_UNTOLD = {"client", "form"}


def what_came_of(settlement: Settlement, name: str) -> str:
    is_clients_error = settlement.request.kind == "client" and settlement.state == "declined"
    ending = "failed" if is_clients_error else settlement.outcome or settlement.state
    return say(_SAYINGS.get(ending, "call_not_run"), name=name)


def with_actions(reply: Reply, settlements: Iterable[Settlement]) -> Reply:
    """Its notice tells of them. A client knows what it ran itself, and a form is no call."""
    told = [what_came_of(each, each.request.name) for each in settlements if each.request.kind not in _UNTOLD]
    return replace(reply, notice=" ".join(filter(None, [*told, reply.notice])) or None)
