"""Executors that work for a caller: under the settings, inside the middleware, and into the audit log."""

from collections.abc import Sequence
from functools import partial

from citewell.accounts.audit import Audit
from citewell.assistant.guardrails.chain import Guardrails
from citewell.assistant.middleware import WrappedModel, wrap_tool_call
from citewell.business_data.queries import actor_of
from citewell.core.events import Emit
from citewell.core.settings import Settings
from citewell.db.settings_store import SettingsStore
from citewell.models.chat import ChatModel
from citewell.runs.callers import VISITOR_MARK, Caller
from citewell.runs.channels import PLAIN, Channel
from citewell.tools.context import ToolContext, ToolUser
from citewell.tools.errands import Errand, Principal
from citewell.tools.executor import Decide, Executor, Track
from citewell.tools.tool import Tool


class Executors:
    def __init__(self, settings: SettingsStore, guardrails: Guardrails, audit: Audit) -> None:
        self._settings = settings
        self._guardrails = guardrails
        self._audit = audit

    async def guarded(self, model: ChatModel | None) -> ChatModel | None:
        """For a call of the model that is part of no run."""
        return model and WrappedModel(model, self._guardrails.chain(await self._settings.read(), None))

    async def for_caller(
        self,
        caller: Caller,
        tools: Sequence[Tool],
        *,
        channel: Channel = PLAIN,
        emit: Emit = lambda _: None,
        decide: Decide | None = None,
        track: Track | None = None,
        principal: Principal | None = None,
        settings: Settings | None = None,
        is_audited: bool = True,
    ) -> Executor:
        settings = settings or await self._settings.read()
        return Executor(
            tools,
            timeout=settings.tool_timeout_seconds,
            emit=emit,
            wrap=partial(wrap_tool_call, chain=self._guardrails.chain(settings, None)),
            record=partial(self._audit.record, actor_of(caller), address=caller.address) if is_audited else _skip,
            context=ToolContext(
                user=user_of(caller),
                _headers=channel.headers,
                _cookies=channel.cookies,
                _errand=Errand(caller, channel, principal),
            ),
            decide=decide,
            track=track,
        )


async def _skip(*_: object, **__: object) -> None:
    pass


def user_of(caller: Caller) -> ToolUser:
    if account := caller.account:
        groups = tuple(account.groups)
        return ToolUser(
            id=str(account.id), name=account.username, role=account.role, groups=groups, language=caller.language
        )
    if (visitor := caller.visitor) and visitor.subject:
        # Marked, so that a host cannot pass its user off as one of Citewell's own.
        user_id = f"{VISITOR_MARK}{visitor.widget_id}:{visitor.subject}"
        return ToolUser(id=user_id, name=visitor.label, role="visitor", language=caller.language)
    return ToolUser(language=caller.language)
