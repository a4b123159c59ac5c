"""The A2A SDK's client, and an agent that is made with the SDK."""

import asyncio
from contextlib import asynccontextmanager
from uuid import uuid4

from a2a.client import A2ACardResolver, ClientConfig, ClientFactory
from a2a.helpers import new_data_part, new_task_from_user_message, new_text_message
from a2a.server.agent_execution import AgentExecutor
from a2a.server.request_handlers import DefaultRequestHandler
from a2a.server.routes import create_agent_card_routes, create_jsonrpc_routes
from a2a.server.tasks import InMemoryTaskStore, TaskUpdater
from a2a.types import AgentCapabilities, AgentCard, AgentInterface, AgentSkill, Message, Part, Role, SendMessageRequest
from starlette.applications import Starlette

from tests.support.loopback import on_loopback


async def agent_at(client, *, version="1.0", streaming=False, polling=False):
    card = await A2ACardResolver(client, str(client.base_url)).get_agent_card()
    (interface,) = [each for each in card.supported_interfaces if each.protocol_version == version]
    card.ClearField("supported_interfaces")
    card.supported_interfaces.append(interface)
    return ClientFactory(ClientConfig(httpx_client=client, streaming=streaming, polling=polling)).create(card)


def saying(*parts, **ids):
    """A part is a text, data or a Part."""
    made = [Part(text=it) if isinstance(it, str) else it if isinstance(it, Part) else new_data_part(it) for it in parts]
    return SendMessageRequest(message=Message(message_id=str(uuid4()), role=Role.ROLE_USER, parts=made, **ids))


async def send(agent, *parts, **ids):
    (response,) = [each async for each in agent.send_message(saying(*parts, **ids))]
    return response.task


class Caterer(AgentExecutor):
    def __init__(self):
        self.url = None
        self.card = None
        self.keys = []
        self.cancelled = asyncio.Event()

    async def execute(self, context, event_queue):
        text = context.get_user_input()
        self.keys.append(context.call_context.state["headers"].get("x-api-key"))
        if text == "Hello":
            return await event_queue.enqueue_event(new_text_message("Good day."))
        if not context.current_task:
            await event_queue.enqueue_event(new_task_from_user_message(context.message))
        task = TaskUpdater(event_queue, context.task_id, context.context_id)
        if text == "Book lunch":
            return await task.requires_input(task.new_agent_message([Part(text="For how many?")]))
        if text == "Bake":
            return await task.failed(task.new_agent_message([Part(text=f"No oven for {self.keys[-1]}.")]))
        await task.start_work(task.new_agent_message([Part(text="Cooking")]))
        await asyncio.sleep(3600 if text == "Simmer" else 0.05)
        await task.add_artifact([Part(text="Lunch is ")], artifact_id="menu")
        await task.add_artifact(
            [Part(text="soup."), new_data_part({"for": text, "order": 17, "price": 2.5})],
            artifact_id="menu",
            append=True,
        )
        return await task.complete()

    async def cancel(self, context, event_queue):
        self.cancelled.set()
        await TaskUpdater(event_queue, context.task_id, context.context_id).cancel()


@asynccontextmanager
async def caterer(version="1.0"):
    agent, app = Caterer(), Starlette()
    async with on_loopback(app) as agent.url:
        agent.card = AgentCard(
            name="Caterer",
            description="Feeds the office.",
            version="1",
            supported_interfaces=[
                AgentInterface(url=f"{agent.url}/rpc", protocol_binding="JSONRPC", protocol_version=version)
            ],
            capabilities=AgentCapabilities(),
            default_input_modes=["text/plain"],
            default_output_modes=["text/plain"],
            skills=[AgentSkill(id="lunch", name="Lunch", description="Books lunch.", tags=["food"])],
        )
        handler = DefaultRequestHandler(agent, InMemoryTaskStore(), agent.card)
        app.routes.extend(create_agent_card_routes(agent.card))
        app.routes.extend(create_jsonrpc_routes(handler, "/rpc", enable_v0_3_compat=True))
        try:
            yield agent
        finally:
            await handler.aclose()
