"""Turns down readings whose words do not sit together as people put them."""

from citewell.business_data.plain.phrase import Item, Phrase
from citewell.business_data.plain.request import NoReadingError
from citewell.business_data.plain.senses import Attribute, Entity, Extreme, Formula, Value


def check_neighbours(phrase: Phrase) -> None:
    """Two columns side by side are one name, and a guess is no good for a word that qualifies another."""
    for item in phrase:
        after = phrase.after(item)
        if item.is_hint and isinstance(item.sense, Value) and not _is_borne_out(phrase, item):
            raise NoReadingError
        if isinstance(item.sense, Value) and item.text in ("average", "total", "top") and item.touches(after):
            raise NoReadingError
        if not item.touches(after) or after.is_hint or after.is_verb:
            continue
        is_plain = not (item.is_hint or item.is_verb)
        if isinstance(item.sense, Attribute) and isinstance(after.sense, Attribute) and is_plain:
            if item.sense.column != after.sense.column:
                raise NoReadingError
        elif (
            (isinstance(item.sense, Attribute) and item.text == "total" and isinstance(after.sense, Formula))
            or (item.is_guess and isinstance(item.sense, Attribute) and isinstance(after.sense, Entity | Attribute))
            or (isinstance(item.sense, Extreme) and item.sense.target and after.is_cue("count", "sum"))
        ):
            raise NoReadingError


def settle_hints(phrase: Phrase) -> None:
    is_how_much = any(item.is_cue("how much") for item in phrase)
    for item in phrase:
        if item.is_hint and isinstance(item.sense, Entity):
            phrase.take(item)
        elif item.is_hint and isinstance(item.sense, Formula):
            is_most = isinstance(phrase.after(item).sense, Extreme) and phrase.after(phrase.after(item)).sense is None
            if not (is_how_much or is_most or phrase.before(item).is_cue("sum", "average")):
                raise NoReadingError
        elif item.is_hint:
            raise NoReadingError


def _is_borne_out(phrase: Phrase, item: Item) -> bool:
    """Whether the question also names something close to the table that holds this value."""
    assert isinstance(item.sense, Value)
    if item.lead.endswith(("the", "a", "our", "is")) and not item.touches(phrase.after(item)):
        return False
    for other in phrase:
        sense = other.sense
        is_named = isinstance(sense, Entity) or (isinstance(sense, Attribute) and sense.unit is None)
        if isinstance(sense, Formula) or (is_named and _is_near(phrase, item.sense.table, getattr(sense, "table", ""))):
            return True
    return len(phrase.items) == 1


def _is_near(phrase: Phrase, one: str, other: str) -> bool:
    return any(len(path) <= 2 for path in phrase.catalog.joins.paths(one, other))
