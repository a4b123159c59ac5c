"""The one hook that audits requests. A new route that changes anything is covered without a word."""

import logging
import time
from collections.abc import Sequence
from contextlib import suppress
from typing import Any
from uuid import UUID

import msgspec
from litestar import Request
from litestar.handlers import BaseRouteHandler
from litestar.types import ASGIApp, Message, Receive, ReceiveMessage, Scope, Send

from citewell.accounts.users import Account
from citewell.api.access import GUESTS, AnyRequest, client_address
from citewell.api.audit_details import Fields, accepted_fields, as_id, ids_in, is_harmless
from citewell.api.audit_notes import audit_note
from citewell.api.backend import Backend
from citewell.console.names import known_username, names_of
from citewell.db.outages import explain
from citewell.runs.callers import Caller

_SIGN_IN = "signIn"
_REFUSED = {401, 403, 429}
_LARGEST_BODY = 2 * 2**20

logger = logging.getLogger(__name__)


def is_audited(method: str, handler: BaseRouteHandler) -> bool:
    """What guests may do is asking, and caring for their own conversations."""
    changes = method not in {"GET", "HEAD", "OPTIONS"} and handler.opt.get("access") != GUESTS["access"]
    return bool(handler.opt.get("audited", changes))


def auditing(app: ASGIApp) -> ASGIApp:
    async def audited(scope: Scope, receive: Receive, send: Send) -> None:
        if is_audited(str(scope.get("method")), scope["route_handler"]):
            await _Exchange(Request(scope), receive, send).run(app)
        else:
            await app(scope, receive, send)

    return audited


class _Exchange:
    """One request and its response, which waits until the entry is written."""

    def __init__(self, request: AnyRequest, receive: Receive, send: Send) -> None:
        self._request = request
        self._receive = receive
        self._send = send
        self._backend: Backend = request.app.state.backend
        self._action = str(getattr(request.route_handler, "operation_id", None) or request.route_handler.handler_name)
        self._began = time.monotonic()
        self._path_ids = [value for value in request.path_params.values() if isinstance(value, UUID)]
        self._names: dict[UUID, str] = {}
        self._body = bytearray()
        self._sent: Fields = {}
        self._held: Message | None = None

    async def run(self, app: ASGIApp) -> None:
        await self._learn_names(self._path_ids)
        is_upload = self._request.content_type[0].startswith(("multipart/", "image/"))
        await app(self._request.scope, self._receive if is_upload else self._listen, self._respond)

    async def _listen(self) -> ReceiveMessage:
        message = await self._receive()
        if message["type"] == "http.request" and len(self._body) <= _LARGEST_BODY:
            self._body += message.get("body", b"")
            if not message.get("more_body"):
                self._sent = _fields(bytes(self._body))
                await self._learn_names(ids_in(self._sent))
        return message

    async def _respond(self, message: Message) -> None:
        if message["type"] == "http.response.start":
            self._held = message
            return
        if (start := self._held) and start["type"] == "http.response.start":
            self._held = None
            body = message["body"] if message["type"] == "http.response.body" else b""
            try:
                await self._record(start["status"], _fields(body))
            except Exception:
                logger.exception("The audit log lacks an entry for %s", self._action)
            await self._send(start)
        await self._send(message)

    async def _learn_names(self, ids: Sequence[UUID]) -> None:
        """Before the handler, which may delete them."""
        try:
            self._names |= await names_of(self._backend.database, ids) if ids else {}
        except Exception as error:
            if explain(error) is None:
                logger.exception("The target of %s could not be named", self._action)

    async def _record(self, status: int, answer: Fields) -> None:
        note, address = audit_note(self._request), client_address(self._request)
        outcome = note.outcome or ("refused" if status in _REFUSED else "failed" if status >= 400 else "ok")
        caller: Caller | None = self._request.state.get("caller")
        actor = note.actor or self._signed_in(answer) or (caller.account if caller else None)
        # All that succeeds without an actor is setting out for a sign-on provider, which anyone can do without end.
        if actor is None and outcome == "ok":
            return
        if (actor is None or outcome == "refused") and not await self._has_room(actor, address):
            return
        name = None
        key = {"keyPrefix": caller.key_prefix} if caller and caller.key_prefix else {}
        if self._action == _SIGN_IN:
            actor = actor or await self._claimed_user()
            name = actor if isinstance(actor, str) else actor.username
        await self._backend.audit.record(
            actor or "(guest)",
            self._action,
            target=note.target or name or self._target(answer),
            target_id=next(iter(self._path_ids), None) or as_id(_made(answer).get("id")),
            outcome=outcome,
            duration_ms=round(1000 * (time.monotonic() - self._began)),
            detail=(note.detail or self._detail(status, answer)) | key,
            address=address,
        )

    def _signed_in(self, answer: Fields) -> Account | None:
        if self._action == _SIGN_IN and "user" in answer:
            return msgspec.convert(answer["user"], Account)
        return None

    async def _claimed_user(self) -> str:
        typed = self._sent.get("username")
        return (isinstance(typed, str) and await known_username(self._backend.database, typed[:1000])) or "(unknown)"

    async def _has_room(self, actor: Account | str | None, address: str) -> bool:
        audit, username = self._backend.audit, actor.username if isinstance(actor, Account) else None
        kind = "users" if username else "sign-ins" if self._action.startswith(_SIGN_IN) else "guests"
        left_out = audit.refusals.left_out(kind, username or address, time.monotonic())
        # At the first, the tenth, the hundredth and so on.
        if str(left_out).rstrip("0") == "1":
            detail = {"atLeast": left_out, "latest": self._action}
            await audit.record(
                actor or "(guest)", "moreRefusals", target=kind, outcome="refused", detail=detail, address=address
            )
        return not left_out

    def _target(self, answer: Fields) -> str:
        named = [self._names[each] for each in self._path_ids if each in self._names]
        made = _made(answer)
        given = [made.get("name"), made.get("username"), self._sent.get("name"), self._sent.get("model")]
        names = named or [name for name in given if isinstance(name, str)][:1] or self._names.values()
        return ", ".join(names)

    def _detail(self, status: int, answer: Fields) -> dict[str, object]:
        if status >= 400:
            return {"status": status} | ({"reason": answer.get("detail")} if is_harmless(self._sent) else {})
        words = {key: value for key, value in self._request.path_params.items() if isinstance(value, str)}
        told = {
            key: answer[key] for key in ("collection", "version", "count") if isinstance(answer.get(key), str | int)
        }
        return {} if self._action == _SIGN_IN else words | told | accepted_fields(self._sent, self._names)


def _fields(body: bytes) -> Fields:
    with suppress(ValueError, RecursionError):
        return msgspec.json.decode(body, type=dict[str, Any])
    return {}


def _made(answer: Fields) -> Fields:
    """What a response describes, whether it stands alone or beside a token."""
    inner = (value for value in answer.values() if isinstance(value, dict) and "id" in value)
    return answer if "id" in answer else next(inner, {})
