"""The base of everything that travels as JSON."""

from typing import Generic, TypeVar

import msgspec


class Shape(msgspec.Struct, rename="camel", frozen=True):
    pass


Item = TypeVar("Item")


class Page(Shape, Generic[Item], frozen=True):
    items: list[Item]
    total: int
