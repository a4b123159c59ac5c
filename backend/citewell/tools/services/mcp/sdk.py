"""The MCP SDK takes seconds to import, so neither the start nor the event loop waits for it."""

import asyncio
from importlib import import_module


async def load_sdk() -> None:
    await asyncio.to_thread(import_module, "mcp")
