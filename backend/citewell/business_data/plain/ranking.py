"""Takes sorting and superlatives out of a phrase."""

from dataclasses import replace

from citewell.business_data.plain.phrase import Item, Phrase
from citewell.business_data.plain.request import Amount, Function, NoReadingError
from citewell.business_data.plain.senses import Attribute, Entity, Extreme, Formula

_SOME = 10


def take_sorting(phrase: Phrase) -> None:
    request = phrase.request
    if any(
        each.is_cue("sort") and each.text == "ordered" and not phrase.after(each).is_cue("ascending", "descending")
        for each in phrase
    ):
        raise NoReadingError
    for cue in phrase.take_cues("ascending", "descending"):
        request.is_descending = cue.is_cue("descending")
    is_sorted = False
    for cue in phrase:
        item = phrase.after(cue)
        is_key = phrase.is_amount(item) or (cue.is_cue("sort") and cue.text.endswith("by"))
        is_dated = isinstance(item.sense, Attribute) and phrase.catalog.column(item.sense).is_time
        if cue.is_cue("sort", "by") and (is_key or (is_dated and phrase.holds(Extreme))) and phrase.before(cue).sense:
            if isinstance(item.sense, Amount | Attribute | Formula) and request.order is None:
                request.order = phrase.as_amount(item)
                phrase.take(cue, item)
            elif item.is_cue("name"):
                phrase.take(cue, item)
        is_sorted |= cue.is_cue("sort")
    phrase.take_cues("sort")
    request.is_listed |= is_sorted


def take_extreme(phrase: Phrase) -> None:
    request = phrase.request
    items = [item for item in phrase if isinstance(item.sense, Extreme)]
    if not items:
        return
    item = items[-1]
    extreme = item.sense
    assert isinstance(extreme, Extreme)
    for other in items[:-1]:
        _take_second_extreme(phrase, other, item)
    after = phrase.after(item)
    subjects = [each for each in phrase.earlier(item) if phrase.is_subject(each)]
    if request.order is None and extreme.target is None:
        _take_ranked_by(phrase, item, extreme, has_subject=bool(subjects))
    elif extreme.target and after.sense == extreme.target:
        phrase.take(after)
    if after in phrase.items and isinstance(after.sense, Entity) and subjects and extreme.kind != "rank":
        request.ranks_rows = True
    phrase.take(item)
    request.extreme, request.is_descending = extreme, extreme.is_highest
    subject = next((each for each in phrase if phrase.is_subject(each)), None)
    if request.limit is None:
        request.limit = _SOME if subject and subject.is_plural else 1


def _take_second_extreme(phrase: Phrase, first: Item, second: Item) -> None:
    assert isinstance(first.sense, Extreme)
    after = phrase.after(second)
    if first.sense.kind == "rank":
        phrase.take(first)
    elif phrase.after(phrase.after(first)) is second and phrase.is_figure(after):
        function: Function = "maximum" if first.sense.is_highest else "minimum"
        first.sense = replace(phrase.as_amount(after), function=function)
    else:
        raise NoReadingError


def _take_ranked_by(phrase: Phrase, item: Item, extreme: Extreme, *, has_subject: bool) -> None:
    request = phrase.request
    before, after = phrase.before(item), phrase.after(item)
    is_dated = isinstance(after.sense, Attribute) and phrase.catalog.column(after.sense).is_time
    if extreme.kind == "time" and not is_dated:
        return
    if phrase.is_amount(after) or is_dated:
        request.order = phrase.as_amount(after)
        if not has_subject and not request.limit and not after.touches(phrase.after(after)):
            # "The highest price of any product" asks for the price.
            owners = [each for each in phrase if isinstance(each.sense, Entity)]
            request.named += [each.sense for each in owners if isinstance(each.sense, Entity)]
            phrase.take(*owners)
        phrase.take(after)
    elif extreme.kind == "amount" and isinstance(after.sense, Entity | Attribute) and (has_subject or after.is_plural):
        if not has_subject and not request.groups:
            raise NoReadingError
        request.order = Amount("count", after.sense)
        phrase.take(after)
    elif extreme.kind in ("amount", "rank", "size") and (amounts := [*filter(phrase.is_amount, (before, *phrase))]):
        request.order = phrase.as_amount(amounts[0])
        phrase.take(amounts[0])
