"""The base of everything that travels as JSON."""

import msgspec


class Shape(msgspec.Struct, rename="camel", frozen=True):
    pass
