"""How a spreadsheet writes dates and numbers, for when its values do not show it."""

from typing import Literal

from citewell.core.shapes import Shape

DateOrder = Literal["day-first", "month-first"]
DecimalMark = Literal["point", "comma"]


class Notation(Shape, frozen=True):
    date_order: DateOrder | None = None
    decimal_mark: DecimalMark | None = None
