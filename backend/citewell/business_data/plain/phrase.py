"""The mentions of one reading, which each step of phrasing takes its part out of."""

from collections.abc import Iterator
from dataclasses import dataclass

from citewell.business_data.plain.catalog import Catalog
from citewell.business_data.plain.request import Amount, Noun, Request
from citewell.business_data.plain.senses import (
    Attribute,
    Cue,
    CueName,
    Entity,
    Filler,
    Formula,
    Grain,
    Link,
    Mention,
    Sense,
)

SPARE_WORD = 0.7
"""What it costs a reading to pass over a word such as "by" or "total"."""


@dataclass(eq=False)
class Item:
    sense: Sense | Amount | None
    """None before the first item and after the last."""
    first: int = -9
    after: int = -9
    text: str = ""
    lead: str = ""
    """The small words before it."""
    is_plural: bool = False
    is_verb: bool = False
    is_set_off: bool = False
    is_hint: bool = False
    is_guess: bool = False
    role: Link | None = None

    def is_cue(self, *names: CueName) -> bool:
        return isinstance(self.sense, Cue) and self.sense.name in names

    def touches(self, later: "Item") -> bool:
        return self.after == later.first and not later.is_set_off


class Phrase:
    def __init__(self, mentions: list[Mention], catalog: Catalog) -> None:
        self.catalog = catalog
        self.request = Request()
        """Filled in as items are taken out."""
        self.items: list[Item] = []
        lead = ""
        for each in mentions:
            if isinstance(each.sense, Filler):
                lead = f"{lead} {each.text.lower()}".strip()
                continue
            grammar = each.is_plural, each.is_verb, each.is_set_off, each.meaning.is_hint, each.meaning.is_guess
            self.items.append(Item(each.sense, each.first, each.after, each.text.lower(), lead, *grammar))
            lead = ""

    def __iter__(self) -> Iterator[Item]:
        """Items may be taken out meanwhile."""
        return (item for item in list(self.items) if item in self.items)

    def before(self, item: Item) -> Item:
        return self._beside(item, -1)

    def after(self, item: Item) -> Item:
        return self._beside(item, 1)

    def earlier(self, item: Item) -> list[Item]:
        """Nearest first."""
        return self.items[: self.items.index(item)][::-1]

    def take(self, *items: Item) -> None:
        self.items = [each for each in self.items if each not in items]

    def take_cues(self, *names: CueName) -> list[Item]:
        cues = [item for item in self.items if item.is_cue(*names)]
        self.take(*cues)
        return cues

    def holds(self, *kinds: type) -> bool:
        return any(isinstance(item.sense, kinds) for item in self.items)

    def is_date(self, noun: Noun) -> bool:
        return isinstance(noun, Attribute) and self.catalog.column(noun).is_time

    def is_figure(self, item: Item) -> bool:
        sense = item.sense
        return isinstance(sense, Formula) or (isinstance(sense, Attribute) and self.catalog.column(sense).is_number)

    def is_amount(self, item: Item) -> bool:
        return isinstance(item.sense, Amount) or self.is_figure(item)

    def is_subject(self, item: Item) -> bool:
        sense = item.sense
        return isinstance(sense, Entity | Grain) or (
            isinstance(sense, Attribute) and not self.is_figure(item) and not self.is_date(sense)
        )

    def as_amount(self, item: Item) -> Amount:
        assert isinstance(item.sense, Amount | Attribute | Formula)
        return item.sense if isinstance(item.sense, Amount) else Amount(None, item.sense)

    def _beside(self, item: Item, offset: int) -> Item:
        index = self.items.index(item) + offset if item in self.items else -1
        return self.items[index] if 0 <= index < len(self.items) else Item(None)
