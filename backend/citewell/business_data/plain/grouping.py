"""Takes "by month" and "for each carrier" out of a phrase."""

from dataclasses import replace

from citewell.business_data.plain.phrase import SPARE_WORD, Item, Phrase
from citewell.business_data.plain.request import Amount, During, Is, NoReadingError
from citewell.business_data.plain.senses import Attribute, Entity, Formula, Grain


def take_groups(phrase: Phrase) -> None:
    request = phrase.request
    for cue in phrase:
        if isinstance(cue.sense, Grain) and cue.sense.is_grouping:
            request.groups.append(cue.sense)
            _settle_average(phrase)
            phrase.take(cue)
        elif cue.is_cue("by", "each"):
            _take_group_list(phrase, cue)
    if phrase.take_cues("compare"):
        _group_by_alternatives(phrase)


def _take_group_list(phrase: Phrase, cue: Item) -> None:
    request = phrase.request
    item = phrase.after(cue)
    if not isinstance(item.sense, Entity | Attribute | Grain):
        request.cost += SPARE_WORD
        if cue.text in ("per", "for each", "by") and (item.sense or not request.conditions):
            raise NoReadingError
    while isinstance(item.sense, Entity | Attribute | Grain):
        request.groups.append(item.sense)
        joint = phrase.after(item)
        following = phrase.after(joint) if joint.is_cue("and") else joint
        is_listed = (joint.is_cue("and") and not phrase.is_figure(following)) or (
            item.touches(following) and isinstance(following.sense, Grain)
        )
        phrase.take(item)
        item = following if is_listed else Item(None)
    if cue.text == "per":
        _settle_average(phrase)
    phrase.take(cue)


def _settle_average(phrase: Phrase) -> None:
    """ "Average revenue per month" is one figure, though "average weight per month" is one for each month."""
    for item in phrase:
        is_total = isinstance(item.sense, Amount) and isinstance(item.sense.target, Formula)
        if not (is_total and isinstance(item.sense, Amount) and item.sense.function == "average"):
            continue
        if not any(entity.table == _sales_table(phrase, item.sense) for entity in phrase.request.named):
            item.sense = replace(item.sense, function="sum")
            phrase.request.is_averaged = True


def _sales_table(phrase: Phrase, amount: Amount) -> str | None:
    return (phrase.catalog.header_of(amount.target.table) or amount.target.table) if amount.target else None


def _group_by_alternatives(phrase: Phrase) -> None:
    request = phrase.request
    for condition in request.conditions if not request.groups else []:
        if isinstance(condition, Is) and len(condition.value.rows) > 1:
            request.groups.append(Attribute(condition.value.table, condition.value.columns[-1]))
        elif isinstance(condition, During) and len(condition.periods) > 1:
            start, end = condition.periods[0].start, condition.periods[0].end
            days = (end - start).days if start and end else 0
            request.groups.append(Grain("year" if days > 360 else "quarter" if days > 80 else "month"))
    if not request.groups:
        raise NoReadingError
