"""Refines the last request with a fragment such as "only Germany" or "by month"."""

import re
from dataclasses import replace

from citewell.business_data.plain.request import Amount, Compared, Condition, During, Has, Is, NoReadingError, Request
from citewell.business_data.plain.senses import Attribute, Entity, Formula

_GOES_ON = re.compile(
    r"\W*(?:ok(?:ay)?\W+)?(?:and|also|only|just|now|but|same|by|per|in|for|from|since|during|without|excluding|except"
    r"|(?:what|how) about|(?:sort|split|break|group)\b)\b|.*\b(?:instead|only|too|as well|of (?:those|these|them))\b",
    re.IGNORECASE,
)
_ADDS = re.compile(r"\W*(?:and|also|now|then)\W+(?:also )?(?:by|per)\b|.*\b(?:too|as well)\W*$", re.IGNORECASE)


def sounds_like_follow_up(question: str) -> bool:
    return _GOES_ON.match(question) is not None


def refined(last: Request, fragment: Request, text: str) -> Request:
    is_loose = not sounds_like_follow_up(text)
    if is_loose and (fragment.shown or any(amount.target for amount in fragment.amounts)):
        raise NoReadingError
    merged = replace(
        last,
        named=last.named + fragment.named,
        sale=fragment.sale or last.sale,
        date=fragment.date or last.date,
        cost=fragment.cost,
    )
    merged.conditions = [old for old in last.conditions if not any(_replaces(new, old) for new in fragment.conditions)]
    merged.conditions += fragment.conditions
    if fragment.groups:
        _regroup(merged, fragment, is_added=_ADDS.match(text) is not None)
    if fragment.amounts:
        _remeasure(merged, fragment.amounts)
    if fragment.shown:
        _show(merged, fragment)
    if fragment.order or fragment.extreme or fragment.limit or fragment.is_descending is not None:
        _reorder(merged, fragment)
    if replace(merged, cost=0) == replace(last, cost=0):
        raise NoReadingError
    # "Only Paris" most likely means the column that is already grouped or filtered by.
    columns = {(noun.table, noun.column) for noun in [*last.groups, *last.shown] if isinstance(noun, Attribute)}
    columns |= {(each.value.table, each.value.columns[0]) for each in last.conditions if isinstance(each, Is)}
    merged.cost -= sum(
        isinstance(each, Is) and (each.value.table, each.value.columns[0]) in columns for each in fragment.conditions
    )
    return merged


def _replaces(new: Condition, old: Condition) -> bool:
    match new, old:
        case Is(), Is():
            is_same = (new.value.table, new.value.columns) == (old.value.table, old.value.columns)
            return is_same and not (new.is_negated and old.is_negated)
        case During(), During():
            return not new.is_negated
        case Compared(), Compared():
            return new.amount.target == old.amount.target and new.operator[0] == old.operator[0]
        case Has(), Has():
            return new.what == old.what
    return False


def _regroup(merged: Request, fragment: Request, *, is_added: bool) -> None:
    if merged.extreme and merged.order and not is_added:
        merged.amounts, merged.shown = merged.amounts or [merged.order], []
    if merged.extreme and not is_added:
        merged.extreme = merged.order = merged.limit = merged.is_descending = None
    merged.groups = (merged.groups if is_added else []) + fragment.groups


def _remeasure(merged: Request, amounts: list[Amount]) -> None:
    earlier = next((each.target for each in [*merged.amounts, merged.order] if each), None)
    if amounts[0].target is None:
        entity = next((noun for noun in merged.shown if isinstance(noun, Entity)), None)
        if entity is None or isinstance(earlier, Formula):
            raise NoReadingError
        amounts, merged.shown = [Amount("count", entity)], []
    if merged.order:
        merged.amounts, merged.order = [], amounts[0]
    else:
        merged.amounts = amounts


def _show(merged: Request, fragment: Request) -> None:
    """ "What about suppliers?" swaps the thing asked about, and "and their phones" adds a column."""
    noun = fragment.shown[0]
    if merged.extreme and merged.shown:
        merged.shown = (
            merged.shown + fragment.shown
            if isinstance(noun, Attribute) and isinstance(merged.shown[0], Entity)
            else fragment.shown
        )
    elif isinstance(noun, Entity) and len(merged.amounts) == 1 and merged.amounts[0].function == "count":
        merged.amounts = [Amount("count", noun)]
    elif isinstance(noun, Attribute) and merged.shown and not merged.amounts:
        merged.shown = merged.shown + fragment.shown
    else:
        raise NoReadingError


def _reorder(merged: Request, fragment: Request) -> None:
    merged.order = fragment.order or merged.order or next(iter(merged.amounts), None)
    merged.limit = fragment.limit or merged.limit
    if fragment.extreme:
        keeps_its_measure = merged.extreme and fragment.extreme.target is None and not merged.order
        merged.extreme = (
            replace(merged.extreme, is_highest=fragment.extreme.is_highest)
            if merged.extreme and keeps_its_measure
            else fragment.extreme
        )
    if fragment.is_descending is not None:
        merged.is_descending = fragment.is_descending
    if merged.extreme and not merged.shown:
        merged.shown, merged.groups = merged.groups, []
