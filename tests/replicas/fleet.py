"""Two API processes and two workers, each with a home of its own, behind nginx."""

import asyncio
from contextlib import AsyncExitStack, asynccontextmanager
from dataclasses import dataclass
from urllib.parse import quote

from citewell.core.config import Config
from tests.support.chat_server import ChatServer, scripted_chat
from tests.support.nginx import behind_nginx
from tests.support.processes import Command, free_port, on, running
from tests.support.s3 import KEY, SECRET, running_s3
from tests.support.server import ADMIN_PASSWORD, Client, body

MAX_ANSWERS = 6


@dataclass
class Fleet:
    replicas: list[Command]
    workers: list[Command]
    variables: dict
    model: ChatServer
    one: Client
    """The admin, at the first replica."""
    other: Client
    front: Client
    """The admin, at nginx."""


@asynccontextmanager
async def running_fleet(urls, folder):
    async with AsyncExitStack() as stack:
        enter = stack.enter_async_context
        (folder / "s3").mkdir()
        s3 = await enter(running_s3(folder / "s3", Config().cache))
        bucket, _ = await s3.new_bucket()
        variables = on(urls) | {
            "FILES_URL": f"s3://{KEY}:{quote(SECRET, safe='')}@{bucket}?endpoint={s3.endpoint}",
            "SECRET_KEY": "a phrase that all of them share",
            "ADMIN_PASSWORD": ADMIN_PASSWORD,
            "TRUSTED_PROXIES": "127.0.0.1",
            "TOOLS": "tests.approvals.order_tools",
            "MAX_ANSWERS": MAX_ANSWERS,
            "DRAIN_SECONDS": 300,
        }
        commands = [("serve", "--no-worker", "--port", free_port()) for _ in range(2)] + [("worker",)] * 2
        # All at once, as an orchestrator starts them.
        processes = [
            await enter(running(*command, home=folder / f"home-{number}", wait=False, **variables))
            for number, command in enumerate(commands)
        ]
        await asyncio.gather(*(process.ready() for process in processes))
        addresses = [process.url for process in processes[:2]]
        addresses.append(await enter(behind_nginx(addresses, folder / "nginx")))
        clients = [await enter(Client(address)) for address in addresses]
        await clients[-1].sign_in()
        for client in clients:
            client.headers["Authorization"] = clients[-1].headers["Authorization"]
        model = await enter(scripted_chat())
        # With a key, which the other processes must be able to decrypt.
        body(await clients[0].put("/api/admin/ai/chat", json=model.form(apiKey="sk-saved-by-the-first-replica")))
        yield Fleet(processes[:2], processes[2:], variables, model, *clients)
