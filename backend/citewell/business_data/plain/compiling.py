"""A typed query as SQL. Only steps up are joined to the base, so that none of its rows is ever repeated."""

from collections import defaultdict
from itertools import count

from sqlglot import exp

from citewell.business_data.plain.catalog import Catalog
from citewell.business_data.plain.expressions import Expressions, Sql, aggregated, column
from citewell.business_data.plain.joins import Path, Step, goes_up
from citewell.business_data.plain.query import Exists, Field, Filter, Measure, Operand, Query
from citewell.business_data.plain.wording import headings


def compile_query(query: Query, catalog: Catalog) -> str:
    return _Compiling(query, catalog).run().sql(catalog.schema.dialect, pretty=True)


class _Tables:
    """The FROM clause of one SELECT."""

    def __init__(self, root: Path, table: str, catalog: Catalog, taken: set[str], required: list[Path]) -> None:
        self._catalog, self._taken, self._required = catalog, taken, required
        source, alias = self._table(table)
        self._aliases = {root: alias}
        self.select = exp.Select().from_(source)
        self.expressions = Expressions(catalog, self.reach)

    def reach(self, path: Path) -> str:
        if path not in self._aliases:
            near = self.reach(path[:-1])
            source, far = self._table(path[-1].table)
            is_required = any(each[: len(path)] == path for each in self._required)
            self.select.join(
                source, on=_matching(path[-1], near, far), join_type=None if is_required else "left", copy=False
            )
            self._aliases[path] = far
        return self._aliases[path]

    def new_alias(self, name: str) -> str:
        names = (name[:50] + (f"_{number}" if number > 1 else "") for number in count(1))
        alias = next(each for each in names if each.lower() not in self._taken)
        self._taken.add(alias.lower())
        return alias

    def _table(self, name: str) -> tuple[exp.Table, str]:
        table = self._catalog.tables[name].table
        alias = self.new_alias(table.name)
        source = exp.table_(table.name, table.namespace, quoted=True)
        if alias != table.name:
            source.set("alias", exp.TableAlias(this=exp.to_identifier(alias, quoted=True)))
        return source, alias


class _Compiling:
    def __init__(self, query: Query, catalog: Catalog) -> None:
        self._query = query
        self._catalog = catalog
        self._taken: set[str] = set()
        optional = [each.path for each in query.filters if each.is_negated]
        paths = [path for path in query.paths() if path not in optional]
        self._main = _Tables(
            (), query.base, catalog, self._taken, paths + [each.path for each in query.filters if not each.is_negated]
        )
        self._from_branches: dict[Operand, Sql] = {}

    def run(self) -> exp.Select:
        query, select = self._query, self._main.select
        self._filter()
        names = headings(query, self._catalog)
        shown: list[Operand | Measure] = [*query.columns, *query.measures]
        select.select(
            *(exp.alias_(self._of(each), name, quoted=True) for each, name in zip(shown, names, strict=False)),
            copy=False,
        )
        if query.measures and query.columns:
            select.group_by(*map(self._of, dict.fromkeys([*query.keys, *query.columns])), copy=False)
        for each in query.having:
            test = self._main.expressions.test(each)
            select.having(test.not_() if test and each.is_negated else test, copy=False)
        if query.overall:
            figure = column(names[len(query.columns)])
            overall = exp.Count(this=exp.Star()) if query.overall == "count" else aggregated(query.overall, figure)
            return exp.select(exp.alias_(overall, names[-1], quoted=True)).from_(select.subquery("each_one"))
        if query.is_distinct:
            select.distinct(copy=False)
        return self._ordered(select, names[: len(shown)], shown)

    def _of(self, thing: Operand | Measure) -> Sql:
        known = None if isinstance(thing, Measure) else self._from_branches.get(thing)
        return known.copy() if known else self._main.expressions.of(thing)

    def _filter(self) -> None:
        query = self._query
        filters: defaultdict[Path, list[Filter]] = defaultdict(list)
        fields: defaultdict[Path, list[Operand]] = defaultdict(list)
        for each in query.filters:
            filters[_branch(each.path)].append(each)
        for field in (*query.columns, *query.keys):
            fields[_branch(field.path)].append(field)
        for each in filters[()]:
            self._main.select.where(self._test(each, self._main), copy=False)
        for branch in dict.fromkeys([*filters, *fields]):
            if branch:
                self._add_branch(branch, filters[branch], fields[branch])

    def _test(self, each: Filter, tables: _Tables) -> Sql | None:
        test = tables.expressions.test(each)
        if not each.is_negated:
            return test
        if test is None:
            return column(each.path[-1].link.to_columns[0], tables.reach(each.path)).is_(exp.null())
        if isinstance(test, exp.Not):
            return exp.paren(test.this.unnest()).unnest()
        # A missing value is not the one named.
        return exp.func("coalesce", test, exp.false()).not_()

    def _add_branch(self, branch: Path, filters: list[Filter], fields: list[Operand]) -> None:
        """A step down is only asked whether it has a row, or for each of its different values once."""
        near, step = self._main.reach(branch[:-1]), branch[-1]
        paths = [each.path for each in filters] + [field.path for field in fields]
        tables = _Tables(branch, step.table, self._catalog, self._taken, paths)
        far, select = tables.reach(branch), tables.select
        is_absent = not fields and any(each.is_negated for each in filters)
        says_absent = any(each.is_negated and isinstance(each.test, Exists) for each in filters)
        for each in filters:
            is_own_negation = fields or (says_absent and not isinstance(each.test, Exists))
            select.where(self._test(each, tables) if is_own_negation else tables.expressions.test(each), copy=False)
        if not fields:
            exists = exp.Exists(this=select.select("1", copy=False).where(_matching(step, near, far), copy=False))
            self._main.select.where(exists.not_() if is_absent else exists, copy=False)
            return
        alias = tables.new_alias("linked")
        select.select(*(column(name, far) for name in step.link.columns), copy=False).distinct(copy=False)
        for number, field in enumerate(dict.fromkeys(fields), 1):
            select.select(exp.alias_(tables.expressions.of(field), f"value_{number}"), copy=False)
            self._from_branches[field] = column(f"value_{number}", alias)
        self._main.select.join(select.subquery(alias), on=_matching(step, near, alias), copy=False)

    def _ordered(self, select: exp.Select, names: list[str], shown: list[Operand | Measure]) -> exp.Select:
        query = self._query
        by_time = [each for each in query.columns if isinstance(each, Field) and each.grain]
        usual: list[Operand | Measure] = [*by_time, *query.measures[:1]]
        order = query.order or next(iter(usual), None) if query.columns else None
        is_descending = query.is_descending or (query.order is None and isinstance(order, Measure))
        if query.order and not isinstance(query.order, Measure) and query.limit:
            select.where(self._of(query.order).is_(exp.null()).not_(), copy=False)
        if query.order and (query.limit == 1 or query.limit_within):
            # All who share the first place are shown, since a LIMIT would pick one of them by chance.
            place = exp.Window(
                this=exp.Rank(),
                partition_by=[*map(self._of, query.limit_within)],
                order=exp.Order(expressions=[self._sorted(self._of(query.order), is_descending=is_descending)]),
            )
            ranked = select.select(exp.alias_(place, "place_"), copy=False).subquery("ranked")
            select = exp.select(*map(column, names)).from_(ranked).where(exp.column("place_") <= query.limit)
            return select.order_by(*(self._sorted(column(name), is_descending=False) for name in names[:1]))
        keys = [self._sorted(column(names[shown.index(order)]), is_descending=is_descending)] if order else []
        if query.columns and order != shown[0] and self._is_sortable(query.columns[0]):
            keys.append(self._sorted(column(names[0]), is_descending=query.is_descending and not order))
        select = select.order_by(*keys) if keys else select
        return select.limit(query.limit) if query.limit else select

    def _is_sortable(self, operand: Operand) -> bool:
        return not isinstance(operand, Field) or self._catalog.column(operand.attribute).column.kind != "other"

    def _sorted(self, value: Sql, *, is_descending: bool) -> exp.Ordered:
        # Missing values come last when descending, and else where the engine puts them.
        is_first = not is_descending and self._catalog.schema.dialect != "postgres"
        return exp.Ordered(this=value, desc=is_descending or None, nulls_first=is_first)


def _branch(path: Path) -> Path:
    """The path as far as its first step down, if it has one."""
    return next((path[:end] for end in range(1, len(path) + 1) if not goes_up(path[:end])), ())


def _matching(step: Step, near: str, far: str) -> Sql:
    child, parent = (near, far) if step.is_up else (far, near)
    pairs = zip(step.link.columns, step.link.to_columns, strict=True)
    return exp.and_(*(column(own, child).eq(column(other, parent)) for own, other in pairs))
