"""Settles what a request leaves unsaid: what is added up, what is listed, and what is ranked."""

from dataclasses import replace

from citewell.business_data.plain.catalog import Catalog
from citewell.business_data.plain.joins import goes_up
from citewell.business_data.plain.request import Amount, Compared, Has, Is, NoReadingError, Noun, Outline, Request
from citewell.business_data.plain.senses import Attribute, Entity, Extreme, Formula, is_same_column
from citewell.business_data.plain.yardsticks import usual_order


def outline_of(request: Request, catalog: Catalog) -> Outline:
    return _Outlining(request, catalog).run()


class _Outlining:
    def __init__(self, request: Request, catalog: Catalog) -> None:
        self._request = request
        self._catalog = catalog
        self._outline = Outline(
            list(request.shown), list(request.amounts), list(request.conditions), limit=request.limit
        )

    def run(self) -> Outline:
        outline = self._outline
        outline.amounts = [self._with_target(amount) for amount in outline.amounts]
        self._find_totals_compared()
        if self._request.extreme or self._request.order:
            self._rank()
        self._add_up_figures()
        if outline.amounts:
            self._group()
        else:
            outline.nouns = list(dict.fromkeys([*self._request.groups, *outline.nouns]))
            tables = self._filtered_tables() if self._request.is_listed else []
            tables = tables or (self._contents() if self._request.asks_for_contents else [])
            if tables and not outline.nouns:
                outline.nouns, outline.cost = [Entity(tables[0])], outline.cost + 2
        if not outline.nouns and not outline.amounts:
            raise NoReadingError("Say what you would like to know about it.")
        return outline

    def _with_target(self, amount: Amount) -> Amount:
        if amount.target:
            return amount
        tables = [self._request.date.table] if self._request.date else self._filtered_tables() or self._contents()
        if len(self._catalog.tables) == 1:
            tables = list(self._catalog.tables)
        if not tables:
            raise NoReadingError("Say what to count or add up.")
        if amount.function == "count":
            return replace(amount, target=Entity(tables[0]))
        if len(totals := self._catalog.tables[tables[0]].totals) != 1:
            raise NoReadingError("Say which amount you mean.")
        self._outline.cost += 2
        return replace(amount, target=Attribute(tables[0], totals[0]))

    def _filtered_tables(self) -> list[str]:
        return [
            each.value.table if isinstance(each, Is) else each.what.table
            for each in self._request.conditions
            if (isinstance(each, Is) and each.value.columns[0] not in self._catalog.tables[each.value.table].labels)
            or (isinstance(each, Has) and isinstance(each.what, Attribute))
        ]

    def _contents(self) -> list[str]:
        """The one kind of thing that a named row holds."""
        holders = [each.value.table for each in self._request.conditions if isinstance(each, Is)]
        children = self._catalog.children(holders[0]) if len(holders) == 1 else []
        return children if len(children) == 1 else []

    def _subject(self) -> Noun | None:
        return next(
            (noun for noun in self._outline.nouns if not self._is_figure(noun) and not self._is_date(noun)), None
        )

    def _find_totals_compared(self) -> None:
        """ "Authors with more than 3 books" filters groups, not rows."""
        outline = self._outline
        counted = [amount.target for amount in outline.amounts if amount.function == "count"]
        subject = self._subject() or next(iter([*self._request.groups, *counted]), None)
        for condition in list(outline.conditions):
            if not isinstance(condition, Compared) or subject is None or isinstance(subject, Formula):
                continue
            amount = condition.amount
            if amount.function is None and not self._is_total_for(subject, amount):
                continue
            outline.conditions.remove(condition)
            amount = self._completed(amount)
            outline.having.append(replace(condition, amount=amount))
            if subject in counted:
                outline.nouns, outline.amounts, outline.overall = [subject], [], "count"
            outline.amounts += [amount] if amount not in map(self._completed, outline.amounts) else []
        if any(isinstance(each, Compared) and each.amount.function for each in outline.conditions):
            raise NoReadingError

    def _is_total_for(self, subject: Noun, amount: Amount) -> bool:
        target = amount.target
        assert target
        if isinstance(subject, Entity) and self._is_at_or_above(target.table, subject.table):
            return False
        if isinstance(target, Formula):
            return True
        is_named = Has(Entity(target.table)) in self._request.conditions or Entity(target.table) in self._outline.nouns
        is_counted = Amount("count", Entity(target.table)) in self._outline.amounts
        return (
            isinstance(target, Attribute) and self._catalog.column(target).is_additive and not (is_named or is_counted)
        )

    def _rank(self) -> None:
        request, outline = self._request, self._outline
        subject = self._subject()
        if subject is None and request.groups and (request.limit or 0) > 1:
            subject = request.groups[0]
        elif subject and request.extreme and not (request.order is None and outline.amounts):
            outline.limit_within = request.groups
        if subject is None and not request.extreme and request.groups:
            subject = request.groups[0]
        order = self._with_target(request.order or usual_order(subject, request, outline, self._catalog))
        target = order.target
        assert target
        figures = [noun for noun in outline.nouns if not isinstance(noun, Entity)]
        is_only_the_figure = bool(figures) and figures == outline.nouns[:1] and is_same_column(figures[0], target)
        if request.extreme and outline.limit == 1 and (subject is None or is_only_the_figure):
            self._take_the_extreme(order, request.extreme)
        elif subject is None:
            outline.nouns.append(Entity(self._catalog.header_of(target.table) or target.table))
            self._order_by(order, outline.nouns[-1])
        else:
            self._order_by(order, subject)

    def _take_the_extreme(self, order: Amount, extreme: Extreme) -> None:
        outline = self._outline
        if order.function and self._request.groups:
            self._order_by(order, self._request.groups[0])
            return
        if order.function or isinstance(order.target, Entity):
            raise NoReadingError("Say what to compare.")
        target = next((noun for noun in outline.nouns if isinstance(noun, Attribute)), order.target)
        if not is_same_column(target, order.target) and target != order.target:
            raise NoReadingError
        outline.amounts.append(Amount("maximum" if extreme.is_highest else "minimum", target))
        outline.conditions += [Has(noun) for noun in outline.nouns if isinstance(noun, Entity)]
        outline.nouns, outline.limit, outline.limit_within = [], None, []

    def _order_by(self, order: Amount, subject: Noun) -> None:
        outline, target = self._outline, order.target
        assert target
        is_own = isinstance(subject, Entity) and self._is_at_or_above(target.table, subject.table)
        has_rows = any(isinstance(noun, Entity) and noun.table == target.table for noun in outline.nouns)
        is_additive = isinstance(target, Formula) or (
            isinstance(target, Attribute) and self._catalog.column(target).is_additive
        )
        by_rows = is_own or not is_additive or (self._request.ranks_rows and has_rows)
        if order.function is None and by_rows and not outline.amounts:
            outline.order = order
            return
        if order.function is None and not is_additive:
            raise NoReadingError
        if order.function == "count" and isinstance(subject, Entity) and not subject.role and target == subject:
            raise NoReadingError
        outline.order = self._completed(order)
        if outline.order not in map(self._completed, outline.amounts):
            outline.amounts.insert(0, outline.order)

    def _add_up_figures(self) -> None:
        """ "Weight by carrier" is a total, but "the weight of each parcel" is a listing."""
        request, outline = self._request, self._outline
        if outline.order and not outline.order.function:
            return
        figures = [noun for noun in outline.nouns if isinstance(noun, Attribute) and self._is_figure(noun)]
        others = [noun for noun in [*request.groups, *outline.nouns] if noun not in figures]
        for figure in figures:
            facts, rows = self._catalog.column(figure), Entity(figure.table)
            is_one_row = rows in request.groups or (rows in others and (request.is_listed or outline.nouns[0] == rows))
            is_picked = any(
                isinstance(each, Is) and each.value.table == figure.table and self._is_name(each)
                for each in outline.conditions
            )
            is_above = any(
                isinstance(n, Entity) and n != rows and self._is_at_or_above(figure.table, n.table) for n in others
            )
            is_grouped = request.groups or any(noun != rows for noun in others)
            if outline.amounts or (
                facts.is_additive
                and not (is_one_row or is_picked or is_above)
                and (is_grouped or not request.is_listed)
            ):
                if not facts.is_additive:
                    raise NoReadingError
                outline.amounts.append(Amount("sum", figure))
                outline.nouns.remove(figure)
                if rows in outline.nouns:
                    outline.nouns.remove(rows)
            elif request.groups and not is_one_row and not is_above:
                raise NoReadingError(f"Say whether you mean the average, highest or lowest {' '.join(facts.words)}.")
        is_countable = len(outline.nouns) == 1 and isinstance(outline.nouns[0], Entity) and request.groups
        if is_countable and not outline.amounts:
            counted = outline.nouns[0]
            assert isinstance(counted, Entity)
            if not any(isinstance(g, Entity) and self._is_at_or_above(counted.table, g.table) for g in request.groups):
                outline.amounts, outline.nouns = [Amount("count", counted)], []

    def _group(self) -> None:
        request, outline = self._request, self._outline
        outline.amounts = list(dict.fromkeys(map(self._completed, outline.amounts)))
        measured = {Entity(amount.target.table) for amount in outline.amounts if amount.target}
        measured |= {Entity(header) for each in measured if (header := self._catalog.header_of(each.table))}
        if not (outline.order or outline.having):
            outline.cost += sum(1.5 for noun in outline.nouns if noun not in measured)
        subject = self._subject() if outline.order or outline.having else None
        spare = [noun for noun in outline.nouns if noun in measured and noun != subject]
        outline.nouns = list(
            dict.fromkeys([*outline.limit_within, *(n for n in outline.nouns if n not in spare), *request.groups])
        )
        first = outline.amounts[0]
        header = self._catalog.header_of(first.target.table) if isinstance(first.target, Formula) else None
        if request.is_averaged:
            if not outline.nouns or outline.order or outline.having:
                raise NoReadingError("Say what to average over, as in “per month”.")
            outline.overall = "average"
        elif header and first.function in ("average", "minimum", "maximum"):
            self._per_header(first, header)

    def _per_header(self, amount: Amount, header: str) -> None:
        """The average order is worth the sum of its lines, not one line."""
        outline = self._outline
        assert isinstance(amount.target, Formula)
        if amount.target.aggregate != "sum" or Entity(amount.target.table) in self._request.named:
            return
        if outline.nouns or len(outline.amounts) > 1:
            raise NoReadingError(
                f"I can give the {amount.function} {self._catalog.tables[header].noun} only as one figure."
            )
        outline.nouns, outline.amounts, outline.overall = (
            [Entity(header)],
            [replace(amount, function="sum")],
            amount.function,
        )

    def _completed(self, amount: Amount) -> Amount:
        target, sale = amount.target, self._request.sale
        if amount.function is None:
            return replace(amount, function=target.aggregate if isinstance(target, Formula) else "sum")
        if amount.function == "count" and isinstance(target, Entity) and sale and not self._request.is_distinct:
            is_item = target.table in self._catalog.parents(sale.table) and self._catalog.tables[target.table].labels
            has_price = self._catalog.tables[target.table].first(dimension="price")
            is_absent = any(isinstance(each, Has) and each.is_negated for each in self._request.conditions)
            if is_item and has_price and not is_absent and (quantity := self._catalog.quantity_of(sale.table)):
                return Amount("sum", quantity)
        return amount

    def _is_at_or_above(self, table: str, start: str) -> bool:
        return any(map(goes_up, self._catalog.joins.paths(start, table)))

    def _is_name(self, condition: Is) -> bool:
        return condition.value.columns[0] in self._catalog.tables[condition.value.table].labels

    def _is_figure(self, noun: Noun) -> bool:
        return isinstance(noun, Attribute) and self._catalog.column(noun).is_number

    def _is_date(self, noun: Noun) -> bool:
        return (
            isinstance(noun, Attribute)
            and self._catalog.column(noun).is_time
            and not self._catalog.column(noun).is_year
        )
