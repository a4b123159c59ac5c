"""What is added to a query before it runs."""

from sqlglot import exp

from citewell.business_data.guard.dialects import write
from citewell.business_data.guard.names import References, Source
from citewell.business_data.guard.refusal import RefusedSqlError
from citewell.business_data.schema import Dialect, Table

_NAME_CHARACTERS = 60


def name_results(query: exp.Query, dialect: Dialect) -> None:
    """MySQL and SQLite head a column with its SQL, which is about to be filled with quotes."""
    if dialect != "postgres":
        for result in list(query.selects):
            if not isinstance(result, exp.Alias | exp.Column | exp.Star | exp.Literal) and not result.alias:
                name = exp.to_identifier(write(result.copy(), dialect)[:_NAME_CHARACTERS].strip(), quoted=True)
                result.replace(alias := exp.Alias(alias=name))
                alias.set("this", result)


def limit_rows(query: exp.Query, rows: int) -> None:
    limit = query.args.get("limit")
    if limit is not None:
        asked = limit.args.get("count", exp.convert(1)) if isinstance(limit, exp.Fetch) else limit.expression
        options = limit.args.get("limit_options")
        if asked is None or not asked.is_int or (options and options.args.get("percent")):
            raise RefusedSqlError("LIMIT takes a whole number. Write one, or leave LIMIT out.")
        if 0 <= asked.to_py() < rows:
            return
    query.set("limit", exp.Limit(expression=exp.convert(rows)))


def common_table_name(number: int) -> str:
    return f"citewell_with_{number}"


def confine(query: exp.Query, references: References) -> None:
    """Put a subquery of allowed columns in each table's place, so that no trick of syntax can reach the others."""
    # Renamed, one cannot be taken for a real table, wherever an engine's rules of scope differ from ours.
    for number, common in enumerate(references.common_tables):
        for use in common.uses:
            use.set("alias", _alias(use))
            use.set("this", exp.to_identifier(common_table_name(number)))
        common.node.args["alias"].set("this", exp.to_identifier(common_table_name(number)))
    mentioned = _mentioned_names(query)
    for source in references.tables:
        assert source.table is not None
        _group_by_dependent_columns(source, source.table)
        _wrap(source, source.table, mentioned)


def _mentioned_names(query: exp.Query) -> set[str] | None:
    """None if the query takes columns without naming them."""
    names = set()
    for node in query.walk():
        if isinstance(node, exp.Identifier):
            names.add(node.name.casefold())
        elif (isinstance(node, exp.Star) and not isinstance(node.parent, exp.Count)) or node.args.get("method"):
            return None
    return names


def _group_by_dependent_columns(source: Source, table: Table) -> None:
    """Grouping by a table's key lets a query select its other columns, but a subquery has no key."""
    select = source.node.parent_select
    if select is None or not table.primary_key or not (group := select.args.get("group")):
        return
    keys = [_meant_by(key, select) for key in group.expressions]
    grouped = {column.name for column in source.used if any(column is key for key in keys)}
    if grouped.issuperset(table.primary_key):
        used = [column.name for column in source.used if not _is_aggregated(column, select)]
        if any(result.is_star and result.text("table") in ("", source.name) for result in select.expressions):
            used = source.columns
        for name in dict.fromkeys(used):
            if name not in grouped:
                group.append("expressions", exp.column(name, source.name))


def _is_aggregated(column: exp.Column, select: exp.Select) -> bool:
    around = column.find_ancestor(exp.AggFunc, exp.Where, exp.Join, exp.Select)
    is_filter = isinstance(around, exp.Where | exp.Join) and around.parent is select
    return is_filter or (isinstance(around, exp.AggFunc) and not isinstance(around.parent, exp.Window))


def _meant_by(key: exp.Expr, select: exp.Select) -> exp.Expr:
    if isinstance(key, exp.Literal) and key.is_int and 1 <= int(key.name) <= len(select.expressions):
        return select.selects[int(key.name) - 1].unalias()
    return key


def _wrap(source: Source, table: Table, mentioned: set[str] | None) -> None:
    node = source.node
    columns: list[exp.Expr] = []
    for column, name in zip(table.columns, source.columns, strict=False):
        if mentioned is None or name.casefold() in mentioned:
            columns.append(exp.Alias(this=exp.column(column.name, table.name), alias=exp.to_identifier(name)))
    real = exp.Table(this=exp.to_identifier(table.name), db=exp.to_identifier(table.namespace))
    select = exp.Select(expressions=columns or [exp.convert(1)], from_=exp.From(this=real))
    alias = exp.TableAlias(this=exp.to_identifier(source.name))
    node.replace(exp.Subquery(this=select, alias=alias, joins=node.args.get("joins")))


def _alias(node: exp.Table) -> exp.TableAlias:
    alias: exp.TableAlias = node.args.get("alias") or exp.TableAlias(this=node.this.copy())
    return alias
