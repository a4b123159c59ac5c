"""From a stored service to a call."""

import asyncio
from collections.abc import Mapping
from dataclasses import replace
from importlib import import_module
from typing import Any, cast

import msgspec

from citewell.accounts.sessions import Sessions
from citewell.core.secrets import SecretBox
from citewell.db.settings_store import SettingsStore
from citewell.db.tool_tables import Kind, ToolEntry, ToolService
from citewell.models.chat import ToolSpec
from citewell.tools.context import ToolContext
from citewell.tools.offers import Offer
from citewell.tools.services.forwarding import combined, forwarded, token_in
from citewell.tools.services.http import without_arguments_for
from citewell.tools.services.service import Discovery, Endpoint, Operation, ServiceKind
from citewell.tools.tool import Tool


class Calling:
    def __init__(self, secrets: SecretBox, settings: SettingsStore, sessions: Sessions) -> None:
        self._secrets = secrets
        self._settings = settings
        self._sessions = sessions

    def offer(self, service: ToolService, entry: ToolEntry, *, from_widget: bool) -> Offer:
        operation = operation_of(entry)
        if service.kind == "http":
            given = [*service.sealed_headers, *service.forward_headers]
            operation = without_arguments_for(operation, headers=given, cookies=service.forward_cookies)

        async def run(arguments: dict[str, Any], context: ToolContext) -> str:
            token = token_in(context._headers.get("authorization", ""))
            is_hosts = from_widget and bool(token) and await self._sessions.account_of(token) is None
            passed = forwarded(service.forward_headers, service.forward_cookies, context, is_hosts=is_hosts)
            endpoint = replace(await self.endpoint(service, passed), progress=context.progress)
            return await (await _kind(service.kind)).call(endpoint, operation, arguments)

        tool = Tool(ToolSpec(entry.name, operation.description, operation.parameters), run, risk=operation.risk)
        return Offer(tool, service.kind, service.name, enabled=False, service_id=service.id)

    async def discover(self, service: ToolService) -> Discovery:
        return await (await _kind(service.kind)).discover(await self.endpoint(service, {}))

    async def endpoint(self, service: ToolService, passed: Mapping[str, str]) -> Endpoint:
        own = {name: self._secrets.open(sealed) for name, sealed in service.sealed_headers.items()}
        return Endpoint(service.url, (await self._settings.read()).tool_hosts, combined(own, passed))


def operation_of(entry: ToolEntry) -> Operation:
    assert entry.operation
    return msgspec.json.decode(entry.operation, type=Operation)


async def _kind(kind: Kind) -> ServiceKind:
    """On a thread, because loading a protocol's SDK takes seconds."""
    return cast(ServiceKind, await asyncio.to_thread(import_module, f"citewell.tools.services.{kind}"))
