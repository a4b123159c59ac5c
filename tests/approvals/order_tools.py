"""Tools of each risk. They write what they did to a file, so that calls can be counted across processes."""

import asyncio
import os
from pathlib import Path

import citewell
from citewell import ToolContext


def note(line):
    with Path(os.environ["ORDER_LOG"]).open("a") as log:
        log.write(f"{line}\n")


@citewell.tool
def order_status(order: str, context: ToolContext) -> dict:
    """How an order stands."""
    context.progress(f"Looking for {context.user.name}")
    return {"status": "shipped", "carrier": "DHL"}


@citewell.tool(risk="medium")
async def cancel_order(order: str, context: ToolContext) -> str:
    """Cancels an order."""
    note(f"cancel {order} for {context.user.name} {context._headers.get('x-tenant', '')}".strip())
    if order == "slow":
        await asyncio.Event().wait()
    return f"Order {order} is cancelled."


@citewell.tool(risk="high")
async def refund(order: str, euros: int) -> dict:
    """Pays money back."""
    note(f"refund {order} {euros}")
    return {"ok": True}
