"""A remote A2A agent as one tool, which sends it a message and waits for the task."""

import asyncio
import json
from collections.abc import AsyncIterator, Iterable
from contextlib import asynccontextmanager, suppress
from typing import Any
from uuid import uuid4

from a2a.client import Client, ClientConfig, ClientFactory
from a2a.client.card_resolver import parse_agent_card
from a2a.types import (
    AgentCard,
    CancelTaskRequest,
    GetTaskRequest,
    Message,
    Part,
    Role,
    SendMessageRequest,
    Task,
    TaskState,
)
from a2a.utils.constants import AGENT_CARD_WELL_KNOWN_PATH, INTERRUPTED_TASK_STATES, TERMINAL_TASK_STATES
from a2a.utils.errors import A2AError
from google.protobuf.json_format import MessageToDict, ParseError
from httpx2 import AsyncClient, HTTPStatusError

from citewell.core.errors import CitewellError, InvalidInputError, UnavailableError
from citewell.core.text import storable
from citewell.tools.outbound import check_url, httpx2_client, web_address, without_secrets
from citewell.tools.services.service import Discovery, Endpoint, Operation

_BINDINGS = ["JSONRPC", "HTTP+JSON"]
_DISCOVERY_SECONDS = 30
_CANCEL_SECONDS = 2
_FIRST_PAUSE, _LONGEST_PAUSE = 0.1, 1.0
_LONGEST_DESCRIPTION = 2000
_LONGEST_ERROR = 1000
_PARAMETERS = {
    "type": "object",
    "properties": {
        "message": {"type": "string", "minLength": 1, "description": "All that the agent needs to know, in words."},
        "task_id": {"type": "string", "description": "Only to go on with a task that asked for more."},
    },
    "required": ["message"],
}
_FAILURES = {
    TaskState.TASK_STATE_FAILED: "The agent's task failed.",
    TaskState.TASK_STATE_REJECTED: "The agent refused the task.",
    TaskState.TASK_STATE_CANCELED: "The agent's task was cancelled.",
    TaskState.TASK_STATE_AUTH_REQUIRED: "The agent needs credentials. An admin can add them to the service's headers.",
}


async def discover(endpoint: Endpoint) -> Discovery:
    try:
        async with asyncio.timeout(_DISCOVERY_SECONDS), _connected(endpoint) as (card, _):
            skills = [f"- {skill.name}: {skill.description}" for skill in card.skills]
    except TimeoutError:
        raise UnavailableError(f"No agent card came within {_DISCOVERY_SECONDS} seconds. Check the address.") from None
    description = "\n".join([f"Asks the agent “{card.name}”. {card.description}", *skills])
    # An agent may act on what it is told.
    return Discovery([Operation("ask", storable(description)[:_LONGEST_DESCRIPTION], _PARAMETERS, "medium")], [])


async def call(endpoint: Endpoint, operation: Operation, arguments: dict[str, Any]) -> str:
    message = Message(message_id=str(uuid4()), role=Role.ROLE_USER, parts=[Part(text=storable(arguments["message"]))])
    async with _connected(endpoint) as (_, agent):
        if task_id := arguments.get("task_id"):
            message.task_id = task_id
            message.context_id = (await agent.get_task(GetTaskRequest(id=task_id))).context_id
        (response,) = [each async for each in agent.send_message(SendMessageRequest(message=message))]
        if response.HasField("message"):
            return without_secrets(_text(response.message.parts) or "The agent's reply was empty.", endpoint)
        task = await _settled(agent, response.task, endpoint)
    said = _text(task.status.message.parts)
    if failure := _FAILURES.get(task.status.state):
        raise UnavailableError(without_secrets(f"{failure} {said}".strip(), endpoint)[:_LONGEST_ERROR])
    return without_secrets(_result(task, said), endpoint)


@asynccontextmanager
async def _connected(endpoint: Endpoint) -> AsyncIterator[tuple[AgentCard, Client]]:
    async with httpx2_client(endpoint) as http:
        card = await _card(http, endpoint)
        config = ClientConfig(streaming=False, polling=True, httpx_client=http, supported_protocol_bindings=_BINDINGS)
        try:
            yield card, ClientFactory(config).create(card)
        except (A2AError, ParseError, ValueError) as error:
            # The SDK's own message would quote the whole address.
            cause = error.__cause__
            reason = f"HTTP {cause.response.status_code}" if isinstance(cause, HTTPStatusError) else error
            text = without_secrets(f"The agent answered with an error: {reason}", endpoint)
            raise UnavailableError(text[:_LONGEST_ERROR]) from None


async def _card(http: AsyncClient, endpoint: Endpoint) -> AgentCard:
    """Left with only the addresses that tools may reach."""
    url = web_address(endpoint.url)
    if not url.path.endswith(".json"):
        url = url.copy_with(path=url.path.rstrip("/") + AGENT_CARD_WELL_KNOWN_PATH)
    response = await http.get(url)
    place, advice = f"{url.netloc.decode()}{url.path}", "Give the address of the agent's card, and any header it needs."
    if not response.is_success:
        raise UnavailableError(f"{place} answered with HTTP {response.status_code}. {advice}")
    try:
        card = parse_agent_card(response.json())
    except (ParseError, ValueError, RecursionError):
        raise InvalidInputError(f"{place} is not an agent card. {advice}") from None
    refusal: CitewellError = InvalidInputError(f"{place} names no JSON-RPC or HTTP+JSON address. {advice}")
    offered = [each for each in card.supported_interfaces if each.protocol_binding in _BINDINGS]
    card.ClearField("supported_interfaces")
    for interface in offered:
        try:
            check_url(interface.url, endpoint.allowed_hosts)
            card.supported_interfaces.append(interface)
        except CitewellError as error:
            refusal = type(error)(f"The agent's card names another address. {error}")
    if not card.supported_interfaces:
        raise refusal
    return card


async def _settled(agent: Client, task: Task, endpoint: Endpoint) -> Task:
    pause, shown = _FIRST_PAUSE, ""
    try:
        while task.status.state not in TERMINAL_TASK_STATES | INTERRUPTED_TASK_STATES:
            if (said := _text(task.status.message.parts)) and said != shown:
                endpoint.progress(without_secrets(shown := said, endpoint))
            await asyncio.sleep(pause)
            pause = min(pause * 2, _LONGEST_PAUSE)
            task = await agent.get_task(GetTaskRequest(id=task.id))
    except asyncio.CancelledError:
        with suppress(Exception):
            await asyncio.wait_for(agent.cancel_task(CancelTaskRequest(id=task.id)), _CANCEL_SECONDS)
        raise
    return task


def _result(task: Task, said: str) -> str:
    made = "\n\n".join(filter(None, [*(_text(artifact.parts) for artifact in task.artifacts), said]))
    if task.status.state == TaskState.TASK_STATE_INPUT_REQUIRED:
        return f"The agent has not finished, and asks for more. To reply, call again with task_id {task.id}.\n\n{made}"
    spoken = [_text(message.parts) for message in task.history if message.role == Role.ROLE_AGENT]
    return made or "".join(spoken[-1:]) or "The agent finished the task, and gave no result."


def _text(parts: Iterable[Part]) -> str:
    """An artifact that was streamed holds its text in pieces."""
    return "".join(part.text if part.HasField("text") else f"\n{_described(part)}\n" for part in parts).strip()


def _described(part: Part) -> str:
    if part.HasField("data"):
        # Protobuf holds every number as a float, and order 17 must not become 17.0.
        data = json.loads(json.dumps(MessageToDict(part.data)), parse_float=lambda n: json.loads(n.removesuffix(".0")))
        return json.dumps(data, ensure_ascii=False)
    return f"(A file that was not read: {' '.join(filter(None, [part.filename, part.media_type, part.url]))})"
