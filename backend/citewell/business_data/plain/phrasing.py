"""From the mentions of one reading to a request. Every mention must find its place."""

import re
from dataclasses import replace

from citewell.business_data.plain.catalog import Catalog
from citewell.business_data.plain.conditions import take_conditions
from citewell.business_data.plain.english import SUMS_OF_MONEY
from citewell.business_data.plain.phrase import Item, Phrase
from citewell.business_data.plain.qualifiers import take_qualifiers
from citewell.business_data.plain.request import (
    Amount,
    Compared,
    During,
    Function,
    Has,
    Is,
    NoReadingError,
    Noun,
    Request,
)
from citewell.business_data.plain.senses import Attribute, Cue, Entity, Extreme, Formula, Grain, Mention, Value
from citewell.business_data.plain.words import singular

_FUNCTIONS: dict[object, Function] = {Cue("count"): "count", Cue("sum"): "sum", Cue("average"): "average"}
_SPARE_WORD = 0.7
_SOME = 10


def phrase_request(mentions: list[Mention], catalog: Catalog) -> Request:
    return _Phrasing(Phrase(mentions), catalog).run()


class _Phrasing:
    def __init__(self, phrase: Phrase, catalog: Catalog) -> None:
        self._phrase = phrase
        self._catalog = catalog
        self._request = Request()

    def run(self) -> Request:
        phrase, request = self._phrase, self._request
        phrase.take_cues("only", "instead")
        self._check_neighbours()
        request.asks_for_contents = any(re.match(r"(is )?(in|on)\b", item.lead) for item in phrase.items[1:2])
        take_qualifiers(phrase, request, self._catalog)
        take_conditions(phrase, request, self._catalog)
        self._settle_hints()
        request.is_distinct = bool(phrase.take_cues("distinct"))
        self._make_amounts()
        phrase.take_cues("of")
        self._take_sorting()
        self._take_groups()
        self._take_extreme()
        self._take_rest()
        return request

    def _check_neighbours(self) -> None:
        """Two columns side by side are one name, and a guess is no good for a word that qualifies another."""
        phrase = self._phrase
        for item in phrase:
            after = phrase.after(item)
            if item.is_hint and isinstance(item.sense, Value) and not self._is_borne_out(item):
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

    def _is_borne_out(self, item: Item) -> bool:
        """Whether the question also names something close to the table that holds this value."""
        assert isinstance(item.sense, Value)
        for other in self._phrase:
            sense = other.sense
            is_named = isinstance(sense, Entity) or (isinstance(sense, Attribute) and sense.unit is None)
            if isinstance(sense, Formula) or (
                is_named and self._is_near(item.sense.table, getattr(sense, "table", ""))
            ):
                return True
        return len(self._phrase.items) == 1

    def _is_near(self, one: str, other: str) -> bool:
        return any(len(path) <= 2 for path in self._catalog.joins.paths(one, other))

    def _settle_hints(self) -> None:
        phrase = self._phrase
        is_how_much = any(item.is_cue("how much") for item in phrase)
        for item in phrase:
            if item.is_hint and isinstance(item.sense, Entity):
                phrase.take(item)
            elif item.is_hint and isinstance(item.sense, Formula):
                is_most = (
                    isinstance(phrase.after(item).sense, Extreme) and phrase.after(phrase.after(item)).sense is None
                )
                if not (is_how_much or is_most or phrase.before(item).is_cue("sum", "average")):
                    raise NoReadingError
            elif item.is_hint:
                raise NoReadingError

    def _make_amounts(self) -> None:
        phrase = self._phrase
        for item in phrase:
            if item.text == "headcount" and isinstance(item.sense, Entity):
                item.sense = Amount("count", item.sense)
        for cue in reversed(list(phrase)):
            if (function := _FUNCTIONS.get(cue.sense)) is None:
                continue
            is_of = phrase.after(cue).is_cue("of")
            item = phrase.after(phrase.after(cue)) if is_of else phrase.after(cue)
            if item.is_cue("and") and isinstance(shared := phrase.after(item).sense, Amount):
                cue.sense = replace(shared, function=function)
            elif amount := self._amount(function, item, is_of=is_of):
                item.sense, item.first = amount, cue.first
                phrase.take(cue)
        for cue in phrase:
            if function := _FUNCTIONS.get(cue.sense):
                self._apply_from_afar(cue, function)

    def _amount(self, function: Function, item: Item, *, is_of: bool) -> Amount | None:
        match item.sense:
            case Amount(inner) as amount if function == "average" and inner in ("count", "sum"):
                self._request.is_averaged = True
                return amount
            case Amount() as amount if function == "sum":
                return amount
            case Entity() as entity if function == "count" or (function == "sum" and not is_of and _is_tally(item)):
                self._request.cost += 0.3 * (function == "sum")
                return Amount("count", entity)
            case Entity(table) if not any(map(self._is_figure, self._phrase)) and (
                worth := self._catalog.amount_of(table)
            ):
                self._request.cost += 0.6
                self._request.named.append(Entity(table))
                return Amount(function, worth)
            case Attribute() | Formula() as target if self._is_figure(item):
                if function == "count" and not (
                    isinstance(target, Attribute) and self._catalog.column(target).is_additive
                ):
                    raise NoReadingError
                return Amount("sum" if function == "count" else function, target)
            case Attribute() as attribute if function == "count":
                return Amount("count", attribute)
        return None

    def _apply_from_afar(self, cue: Item, function: Function) -> None:
        """ "Weights by month, summed", or "parcel count"."""
        phrase, before = self._phrase, self._phrase.before(cue)
        is_before_a_noun = cue.touches(after := phrase.after(cue)) and isinstance(after.sense, Grain | Attribute)
        figures = [item for item in phrase if self._is_figure(item) and not is_before_a_noun]
        if function == "count" and isinstance(before.sense, Entity) and not phrase.before(before).is_cue("each"):
            before.sense = Amount("count", before.sense)
        elif function == "count":
            cue.sense = Amount("count", None)
            self._request.cost += _SPARE_WORD
            return
        elif figures and isinstance(target := figures[0].sense, Attribute | Formula):
            figures[0].sense = Amount(function, target)
            self._request.cost += 0.3
        elif function == "sum" and (
            phrase.holds(Amount) or any(isinstance(c, Compared) for c in self._request.conditions)
        ):
            self._request.cost += _SPARE_WORD
        elif function == "average" and phrase.holds(Amount):
            self._request.is_averaged = True
        elif len(tables := list(self._catalog.tables.values())) == 1 and len(tables[0].totals) == 1:
            cue.sense = Amount(function, Attribute(tables[0].name, tables[0].totals[0]))
            self._request.cost += 2 * _SPARE_WORD
            return
        else:
            raise NoReadingError(f"Say what to take the {function} of.")
        phrase.take(cue)

    def _take_sorting(self) -> None:
        phrase, request = self._phrase, self._request
        for cue in phrase.take_cues("ascending", "descending"):
            request.is_descending = cue.is_cue("descending")
        is_sorted = False
        for cue in phrase:
            item = phrase.after(cue)
            is_key = self._is_amount(item) or (cue.is_cue("sort") and cue.text.endswith("by"))
            is_dated = isinstance(item.sense, Attribute) and self._catalog.column(item.sense).is_time
            if (
                cue.is_cue("sort", "by")
                and (is_key or (is_dated and phrase.holds(Extreme)))
                and phrase.before(cue).sense
            ):
                if isinstance(item.sense, Amount | Attribute | Formula) and request.order is None:
                    request.order = self._as_amount(item)
                    phrase.take(cue, item)
                elif item.is_cue("name"):
                    phrase.take(cue, item)
            is_sorted |= cue.is_cue("sort")
        phrase.take_cues("sort")
        request.is_listed |= is_sorted

    def _take_groups(self) -> None:
        phrase, request = self._phrase, self._request
        for cue in phrase:
            if isinstance(cue.sense, Grain) and cue.sense.is_grouping:
                request.groups.append(cue.sense)
                self._settle_average(cue)
                phrase.take(cue)
            elif cue.is_cue("by", "each"):
                self._take_group_list(cue)
        if phrase.take_cues("compare"):
            self._group_by_alternatives()

    def _take_group_list(self, cue: Item) -> None:
        phrase, request = self._phrase, self._request
        item = phrase.after(cue)
        if not isinstance(item.sense, Entity | Attribute | Grain):
            request.cost += _SPARE_WORD
            if cue.text in ("per", "for each", "by") and (item.sense or not request.conditions):
                raise NoReadingError
        while isinstance(item.sense, Entity | Attribute | Grain):
            request.groups.append(item.sense)
            joint = phrase.after(item)
            following = phrase.after(joint) if joint.is_cue("and") else joint
            is_listed = (joint.is_cue("and") and not self._is_figure(following)) or (
                item.touches(following) and isinstance(following.sense, Grain)
            )
            phrase.take(item)
            item = following if is_listed else Item(None)
        if cue.text == "per":
            self._settle_average(cue)
        phrase.take(cue)

    def _settle_average(self, cue: Item) -> None:
        """ "Average revenue per month" is one figure, though "average weight per month" is one for each month."""
        for item in self._phrase:
            is_total = isinstance(item.sense, Amount) and isinstance(item.sense.target, Formula)
            if is_total and isinstance(item.sense, Amount) and item.sense.function == "average":
                if not any(entity.table == self._sales_table(item.sense) for entity in self._request.named):
                    item.sense = replace(item.sense, function="sum")
                    self._request.is_averaged = True

    def _sales_table(self, amount: Amount) -> str | None:
        return (self._catalog.header_of(amount.target.table) or amount.target.table) if amount.target else None

    def _group_by_alternatives(self) -> None:
        request = self._request
        for condition in request.conditions if not request.groups else []:
            if isinstance(condition, Is) and len(condition.value.rows) > 1:
                request.groups.append(Attribute(condition.value.table, condition.value.columns[-1]))
            elif isinstance(condition, During) and len(condition.periods) > 1:
                start, end = condition.periods[0].start, condition.periods[0].end
                days = (end - start).days if start and end else 0
                request.groups.append(Grain("year" if days > 360 else "quarter" if days > 80 else "month"))
        if not request.groups:
            raise NoReadingError

    def _take_extreme(self) -> None:
        phrase, request = self._phrase, self._request
        items = [item for item in phrase if isinstance(item.sense, Extreme)]
        if not items:
            return
        item = items[-1]
        extreme = item.sense
        assert isinstance(extreme, Extreme)
        for other in items[:-1]:
            self._take_second_extreme(other, item)
        after = phrase.after(item)
        subjects = [each for each in phrase.earlier(item) if self._is_subject(each)]
        if request.order is None and extreme.target is None:
            self._take_ranked_by(item, extreme, has_subject=bool(subjects))
        elif extreme.target and after.sense == extreme.target:
            phrase.take(after)
        if after in phrase.items and isinstance(after.sense, Entity) and subjects and extreme.kind != "rank":
            request.ranks_rows = True
        phrase.take(item)
        request.extreme, request.is_descending = extreme, extreme.is_highest
        subject = next((each for each in phrase if self._is_subject(each)), None)
        if request.limit is None:
            request.limit = _SOME if subject and subject.is_plural else 1

    def _take_second_extreme(self, first: Item, second: Item) -> None:
        phrase = self._phrase
        assert isinstance(first.sense, Extreme)
        after = phrase.after(second)
        if first.sense.kind == "rank":
            phrase.take(first)
        elif phrase.after(phrase.after(first)) is second and self._is_figure(after):
            function: Function = "maximum" if first.sense.is_highest else "minimum"
            first.sense = replace(self._as_amount(after), function=function)
        else:
            raise NoReadingError

    def _take_ranked_by(self, item: Item, extreme: Extreme, *, has_subject: bool) -> None:
        phrase, request = self._phrase, self._request
        before, after = phrase.before(item), phrase.after(item)
        is_dated = isinstance(after.sense, Attribute) and self._catalog.column(after.sense).is_time
        if extreme.kind == "time" and not is_dated:
            return
        if self._is_amount(after) or is_dated:
            request.order = self._as_amount(after)
            if not has_subject and not request.limit and not after.touches(phrase.after(after)):
                # "The highest price of any product" asks for the price.
                owners = [each for each in phrase if isinstance(each.sense, Entity)]
                request.named += [each.sense for each in owners if isinstance(each.sense, Entity)]
                phrase.take(*owners)
            phrase.take(after)
        elif (
            extreme.kind == "amount"
            and isinstance(after.sense, Entity | Attribute)
            and (has_subject or after.is_plural)
        ):
            if not has_subject and not request.groups:
                raise NoReadingError
            request.order = Amount("count", after.sense)
            phrase.take(after)
        elif amounts := [each for each in (before, *phrase) if self._is_amount(each)]:
            if extreme.kind in ("amount", "rank", "size"):
                request.order = self._as_amount(amounts[0])
                phrase.take(amounts[0])

    def _take_rest(self) -> None:
        phrase, request = self._phrase, self._request
        request.is_listed |= any(item.text.startswith(("list", "show")) for item in phrase if item.is_cue("list"))
        asks_when = bool(phrase.take_cues("when"))
        figures = 0
        for item in phrase:
            if self._is_amount(item) and (figures := figures + 1) > 1 and phrase.before(item).touches(item):
                if self._is_amount(phrase.before(item)) and not phrase.holds(Cue):
                    raise NoReadingError
                request.cost += 1.5 * self._is_amount(phrase.before(item))
            match item.sense:
                case Amount() | Formula():
                    request.amounts.append(self._as_amount(item))
                case Attribute() as attribute:
                    is_added = phrase.before(item).is_cue("and") or item.is_set_off or "their" in item.lead
                    if request.amounts and not (is_added or request.extreme):
                        raise NoReadingError
                    if item.lead.endswith(("the", "a")) and request.shown and not is_added and "with" not in item.lead:
                        request.cost += 1.5 * (not self._is_figure(item))
                    request.shown.append(attribute)
                    request.is_listed |= item.is_plural and self._is_made_plural(item, attribute)
                case Entity() as entity:
                    self._place_entity(item, entity)
                case Grain() as grain:
                    request.shown.append(grain)
                case Cue("list" | "who" | "how much" | "name" | "and"):
                    pass
                case _:
                    raise NoReadingError
        if (
            phrase.items
            and phrase.items[0].is_cue("who")
            and not (request.shown and self._is_someone(request.shown[0]))
        ):
            raise NoReadingError
        if asks_when and not any(self._is_date(noun) for noun in request.shown):
            raise NoReadingError
        if any(item.is_cue("how much") for item in phrase) and not (figures or request.order or request.extreme):
            raise NoReadingError("Say which amount you mean.")

    def _place_entity(self, item: Item, entity: Entity) -> None:
        """The first noun is what is asked for, and so is one after "and". Any other must merely be there."""
        request = self._request
        is_taken = any(isinstance(noun, Entity) for noun in request.shown)
        is_ranked = request.ranks_rows and not item.is_plural
        if entity in request.shown or entity in request.groups:
            return
        is_taken |= not request.extreme and any(each.is_cue("how much") for each in self._phrase) and item.is_plural
        if (not is_taken and not request.amounts) or self._phrase.before(item).is_cue("and") or is_ranked:
            request.shown.append(entity)
        else:
            request.conditions.append(Has(entity))

    def _is_made_plural(self, item: Item, attribute: Attribute) -> bool:
        """ "Weights" asks for each row's, but "hours" may well be a total."""
        facts = self._catalog.column(attribute)
        return facts.is_number and not facts.unit and list(facts.words) == facts.nouns and not facts.is_quantity

    def _is_someone(self, noun: Noun) -> bool:
        if isinstance(noun, Entity):
            return bool(self._catalog.tables[noun.table].labels)
        last = self._catalog.column(noun).nouns[-1] if isinstance(noun, Attribute) else ""
        return last.endswith(("er", "or", "ist", "ee", "ent", "name", "by", "rep", "contact"))

    def _is_date(self, noun: Noun) -> bool:
        return isinstance(noun, Attribute) and self._catalog.column(noun).is_time

    def _is_figure(self, item: Item) -> bool:
        sense = item.sense
        return isinstance(sense, Formula) or (isinstance(sense, Attribute) and self._catalog.column(sense).is_number)

    def _is_amount(self, item: Item) -> bool:
        return isinstance(item.sense, Amount) or self._is_figure(item)

    def _is_subject(self, item: Item) -> bool:
        sense = item.sense
        return isinstance(sense, Entity | Grain) or (
            isinstance(sense, Attribute) and not self._is_figure(item) and not self._is_date(sense)
        )

    def _as_amount(self, item: Item) -> Amount:
        assert isinstance(item.sense, Amount | Attribute | Formula)
        return item.sense if isinstance(item.sense, Amount) else Amount(None, item.sense)


def _is_tally(item: Item) -> bool:
    """ "Total parcels" is their number, but "total payments" is money."""
    return item.is_plural and singular(item.text.split()[-1]) not in SUMS_OF_MONEY
