import asyncio
import inspect


async def eventually(probe, *, timeout=60):
    """Poll until `probe()`, plain or async, gives something true, and return that."""
    pause = 0.03
    async with asyncio.timeout(timeout):
        while True:
            found = probe()
            if inspect.isawaitable(found):
                found = await found
            if found:
                return found
            await asyncio.sleep(pause)
            pause = min(pause * 1.5, 0.3)
