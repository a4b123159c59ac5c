"""A small shop's API, which knows nothing of Citewell. Run it with `python orders_api.py`."""

from pathlib import Path
from typing import Any

import uvicorn
from litestar import Litestar, Request, get, post
from litestar.exceptions import HTTPException, NotAuthorizedException, NotFoundException
from litestar.params import FromPath, FromQuery
from litestar.response import File

Order = dict[str, Any]

ORDERS: dict[str, list[Order]] = {
    "first-customer": [
        {"id": 1001, "item": "Desk lamp", "status": "shipped"},
        {"id": 1002, "item": "Office chair", "status": "open"},
    ],
    "second-customer": [{"id": 2001, "item": "Monitor arm", "status": "open"}],
}


def orders_of(request: Request) -> list[Order]:
    if (orders := ORDERS.get(request.headers.get("X-Customer-Token", ""))) is None:
        raise NotAuthorizedException("Sign in to the shop first.")
    return orders


def find(request: Request, id: int) -> Order:
    for order in orders_of(request):
        if order["id"] == id:
            return order
    raise NotFoundException(f"You have no order {id}.")


@get("/openapi.yaml")
async def specification() -> File:
    return File(Path(__file__).with_name("openapi.yaml"))


@get("/v1/orders")
async def list_orders(request: Request, status: FromQuery[str | None] = None) -> list[Order]:
    return [order for order in orders_of(request) if status in {None, order["status"]}]


@get("/v1/orders/{id:int}")
async def get_order(request: Request, id: FromPath[int]) -> Order:
    return find(request, id)


@post("/v1/orders/{id:int}/cancellation", status_code=200)
async def cancel_order(request: Request, id: FromPath[int]) -> Order:
    order = find(request, id)
    if order["status"] != "open":
        raise HTTPException(f"Order {id} is already {order['status']}.", status_code=409)
    order["status"] = "cancelled"
    return order


app = Litestar([specification, list_orders, get_order, cancel_order], openapi_config=None, logging_config=None)

if __name__ == "__main__":
    uvicorn.run(app, port=8100)
