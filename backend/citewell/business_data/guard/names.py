"""Find what each name in a query stands for, and spell it as the database does."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

from sqlglot import exp

from citewell.business_data.guard.refusal import RefusedSqlError, TooComplexError
from citewell.business_data.schema import Schema, Table

_USUAL_NAMESPACES = {"postgres": "public", "sqlite": "main", "mysql": ""}
_TABLE_PARTS = {"this", "db", "alias", "joins"}
_NAMES_LISTED = 40
_MAX_TABLES = 100
_MAX_RESULTS = 2000


@dataclass
class Source:
    """Something in a FROM clause."""

    name: str
    columns: list[str]
    node: exp.Expr
    table: Table | None = None
    used: list[exp.Column] = field(default_factory=list)


@dataclass
class CommonTable:
    node: exp.CTE
    columns: list[str]
    uses: list[exp.Table] = field(default_factory=list)


@dataclass
class References:
    tables: list[Source] = field(default_factory=list)
    common_tables: list[CommonTable] = field(default_factory=list)


@dataclass(frozen=True)
class _Scope:
    sources: Sequence[Source] = ()
    results: Sequence[str] = ()
    common_tables: Sequence[CommonTable] = ()
    outer: "_Scope | None" = None

    def chain(self) -> "list[_Scope]":
        return [self, *self.outer.chain()] if self.outer else [self]


def resolve_names(query: exp.Query, schema: Schema) -> References:
    resolver = _Resolver(schema)
    resolver.query(query, _Scope())
    return resolver.references


class _Resolver:
    def __init__(self, schema: Schema) -> None:
        self.schema = schema
        self.references = References()

    def query(self, query: exp.Expr, outer: _Scope, defines: CommonTable | None = None) -> list[str]:
        """Gives the names of its result's columns."""
        if clause := query.args.get("with_"):
            outer = self._with(clause, outer)
        if isinstance(query, exp.Select):
            return self._select(query, outer)
        if isinstance(query, exp.Values):
            self._parts(query, outer, but=("alias",))
            return [f"column{number}" for number, _ in enumerate(query.expressions[0].expressions, 1)]
        if not isinstance(query, exp.Subquery | exp.SetOperation):
            raise RefusedSqlError("A table stands where a query should. Write SELECT ... FROM before it.")
        results = self.query(query.this, outer, defines)
        if isinstance(query, exp.SetOperation):
            if defines and not defines.columns:
                defines.columns = results
            self.query(query.expression, outer)
        self._parts(query, _Scope(results=results, outer=outer), but=("this", "expression", "with_", "alias"))
        return results

    def _with(self, clause: exp.With, outer: _Scope) -> _Scope:
        visible: list[CommonTable] = []
        scope = _Scope(common_tables=visible, outer=outer)
        for node in clause.expressions:
            common = CommonTable(node, node.alias_column_names)
            self.references.common_tables.append(common)
            may_recur = clause.recursive and isinstance(node.this.unnest(), exp.SetOperation)
            if may_recur:
                visible.append(common)
            common.columns = _renamed(self.query(node.this, scope, common), node)
            if not may_recur:
                visible.append(common)
        return scope

    def _select(self, select: exp.Select, outer: _Scope) -> list[str]:
        sources: list[Source] = []
        joins: list[exp.Join] = []
        if clause := select.args.get("from_"):
            self._add_source(clause.this, sources, joins, outer)
        self._add_joins(select, sources, joins, outer)
        scope = _Scope(sources, outer=outer)
        results = []
        for result in select.expressions:
            self._expression(result, scope)
            if isinstance(result, exp.Star):
                results += [column for source in sources for column in source.columns]
            elif isinstance(result, exp.Column) and result.is_star:
                results += self._source_of(result, scope).columns
            else:
                results.append(_result_name(result))
            if len(results) > _MAX_RESULTS:
                raise TooComplexError
        for join in joins:
            self._parts(join, scope, but=("this", "using"))
        self._parts(select, _Scope(sources, results, outer=outer), but=("expressions", "from_", "joins", "with_"))
        return results

    def _add_joins(self, node: exp.Expr, sources: list[Source], joins: list[exp.Join], outer: _Scope) -> None:
        for join in node.args.get("joins") or ():
            known = len(sources)
            self._add_source(join.this, sources, joins, outer)
            joins.append(join)
            for name in join.args.get("using") or ():
                for side in (sources[:known], sources[known:]):
                    if not self._spell(name.find(exp.Identifier), [c for source in side for c in source.columns]):
                        raise _no_column(name.name, side)

    def _add_source(self, node: exp.Expr, sources: list[Source], joins: list[exp.Join], outer: _Scope) -> None:
        if isinstance(node, exp.Subquery) and isinstance(node.unnest(), exp.Table) and not node.alias:
            self._add_source(node.this, sources, joins, outer)
        elif isinstance(node, exp.Table) and isinstance(node.this, exp.Identifier):
            sources.append(self._table(node, outer))
        else:
            sources.append(Source(node.alias, self._made_columns(node, _Scope(sources, outer=outer), outer), node))
        self._add_joins(node, sources, joins, outer)

    def _made_columns(self, node: exp.Expr, beside: _Scope, outer: _Scope) -> list[str]:
        if isinstance(node, exp.Subquery):
            return _renamed(self.query(node.this, outer), node)
        if isinstance(node, exp.Values):
            return _renamed(self.query(node, outer), node)
        if isinstance(node, exp.Lateral) and isinstance(node.this, exp.Subquery):
            return _renamed(self.query(node.this, beside), node)
        function = node if isinstance(node, exp.Unnest) else node.this
        if self.schema.dialect != "postgres" or not isinstance(function, exp.Unnest | exp.GenerateSeries):
            raise RefusedSqlError("Only tables and subqueries may stand in FROM.")
        self._parts(function, beside, but=("alias", "offset"))
        # Without a column of that name, PostgreSQL would read `series.name` as a call of the function `name`.
        if not node.alias_column_names:
            name = exp.to_identifier(node.alias or ("unnest" if function is node else "generate_series"))
            node.set("alias", exp.TableAlias(this=name, columns=[name.copy()]))
        return node.alias_column_names

    def _table(self, node: exp.Table, scope: _Scope) -> Source:
        if any(value and part not in _TABLE_PARTS for part, value in node.args.items()):
            raise self._no_table(node)
        if not node.db:
            for level in scope.chain():
                by_name = {common.node.alias: common for common in level.common_tables}
                if self._spell(node.this, by_name):
                    common = by_name[node.name]
                    common.uses.append(node)
                    return Source(node.alias_or_name, _renamed(common.columns, node), node)
        if len(self.references.tables) == _MAX_TABLES:
            raise TooComplexError
        table = self._find_table(node)
        self._respell(node.this, table.name)
        node.set("db", table.namespace and self._respell(exp.to_identifier(table.namespace), table.namespace))
        source = Source(node.alias_or_name, _renamed([column.name for column in table.columns], node), node, table)
        self.references.tables.append(source)
        return source

    def _find_table(self, node: exp.Table) -> Table:
        name = node.name.casefold()
        found = [table for table in self.schema.tables if table.name.casefold() == name]
        if node.db:
            default = self.schema.default_namespace or _USUAL_NAMESPACES[self.schema.dialect]
            namespace = self._match(node.args["db"], [table.namespace or default for table in found])
            found = [table for table in found if (table.namespace or default) == namespace]
        else:
            found = [table for table in found if not table.namespace] or found
            # As the policy and the prompt name it, but quoted whole.
            if not found and "." in name:
                found = [table for table in self.schema.tables if table.full_name.casefold() == name]
        if not found:
            raise self._no_table(node)
        if len(found) > 1:
            spelling = self._match(node.this, [table.name for table in found])
            found = [table for table in found if table.name == spelling]
        if len(found) > 1:
            raise RefusedSqlError(f"{node.name} could be {' or '.join(t.full_name for t in found)}. Write which.")
        return found[0]

    def _no_table(self, node: exp.Table) -> RefusedSqlError:
        written = ".".join(part.name for part in node.parts)[:80]
        tables = _listed(table.full_name for table in self.schema.tables)
        return RefusedSqlError(f"There is no table {written} that may be read. The tables are: {tables}.")

    def _parts(self, node: exp.Expr, scope: _Scope, *, but: Sequence[str]) -> None:
        for child in list(node.iter_expressions()):
            if child.arg_key not in but:
                self._expression(child, scope)

    def _expression(self, root: exp.Expr, scope: _Scope) -> None:
        for node in root.walk(prune=lambda node: isinstance(node, exp.Query | exp.Column)):
            if isinstance(node, exp.Query):
                self.query(node, scope)
            elif isinstance(node, exp.Table):
                raise self._no_table(node)
            elif isinstance(node, exp.Column) and not _is_collation(node):
                self._column(node, scope)

    def _column(self, column: exp.Column, scope: _Scope) -> None:
        if column.table:
            source = self._source_of(column, scope)
            if not column.is_star and not self._take(column, [source]):
                raise _no_column(column.name, [source])
            return
        if isinstance(column.parent, exp.Ordered) and self._spell(column.this, scope.results):
            self._take(column, [source for source in scope.sources if column.name in source.columns])
            return
        for level in scope.chain():
            if self._take(column, level.sources) or self._spell(column.this, level.results):
                return
        raise _no_column(column.name, scope.sources, is_quoted=bool(column.this.args.get("quoted")))

    def _take(self, column: exp.Column, sources: Sequence[Source]) -> bool:
        if not self._spell(column.this, [name for source in sources for name in source.columns]):
            return False
        next(source for source in sources if column.name in source.columns).used.append(column)
        return True

    def _source_of(self, column: exp.Column, scope: _Scope) -> Source:
        for level in scope.chain():
            by_name = {source.name: source for source in level.sources}
            if self._spell(column.args["table"], by_name):
                column.set("db", None)
                column.set("catalog", None)
                return by_name[column.table]
        names = _listed(source.name for source in scope.sources)
        raise RefusedSqlError(f"{column.table[:80]} is not a table or an alias in FROM, which has: {names}.")

    def _match(self, written: exp.Expr, names: Iterable[str]) -> str | None:
        text = written.name
        alike = [name for name in names if name.casefold() == text.casefold()]
        is_folded = self.schema.dialect == "postgres" and not written.args.get("quoted")
        preferred = (text.lower(), text) if is_folded else (text,)
        return next((name for name in (*preferred, *alike) if name in alike), None)

    def _spell(self, written: exp.Expr | None, names: Iterable[str]) -> bool:
        if not isinstance(written, exp.Identifier) or not (name := self._match(written, names)):
            return False
        self._respell(written, name)
        return True

    def _respell(self, written: exp.Identifier, name: str) -> exp.Identifier:
        written.set("this", name)
        if not name.isidentifier() or (self.schema.dialect == "postgres" and name != name.lower()):
            written.set("quoted", True)
        return written


def _result_name(result: exp.Expr) -> str:
    """PostgreSQL names a result after its function."""
    if isinstance(result, exp.Cast):
        return _result_name(result.this)
    if isinstance(result, exp.AggFunc):
        return result.sql_name().lower()
    return result.output_name if isinstance(result, exp.Alias | exp.Column | exp.Paren) else ""


def _renamed(columns: list[str], node: exp.Expr) -> list[str]:
    names = node.alias_column_names
    return [*names, *columns[len(names) :]]


def _is_collation(column: exp.Column) -> bool:
    return isinstance(column.parent, exp.Collate) and column.arg_key == "expression" and not column.table


def _no_column(name: str, sources: Sequence[Source], *, is_quoted: bool = False) -> RefusedSqlError:
    columns = _listed(f"{source.name}.{column}".lstrip(".") for source in sources for column in source.columns)
    advice = " If it is a text value, put it in single quotes." if is_quoted else ""
    return RefusedSqlError(f"There is no column {name[:80]} that may be read.{advice} The columns are: {columns}.")


def _listed(names: Iterable[str]) -> str:
    every = list(names)
    more = f" and {len(every) - _NAMES_LISTED} more" if len(every) > _NAMES_LISTED else ""
    return ", ".join(every[:_NAMES_LISTED]) + more or "none"
