"""The adapters in use, each with its open connections."""

import asyncio
from collections.abc import Callable

from citewell.models.providers import catalog
from citewell.models.providers.adapter import Adapter, Endpoint


class Adapters:
    def __init__(self) -> None:
        self._open: dict[Endpoint, Adapter] = {}
        self._loading = asyncio.Lock()

    async def load(self, provider: str) -> Callable[[Endpoint], Adapter]:
        async with self._loading:
            return await asyncio.to_thread(catalog.load, provider)

    async def at(self, endpoint: Endpoint) -> Adapter:
        if endpoint not in self._open:
            connect = await self.load(endpoint.provider)
            async with self._loading:
                if endpoint not in self._open:
                    self._open[endpoint] = await asyncio.to_thread(connect, endpoint)
        return self._open[endpoint]

    async def close(self) -> None:
        while self._open:
            await self._open.popitem()[1].close()
