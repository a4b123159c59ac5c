"""Read the finished statement afresh, so that a fault in translating or rewriting cannot let anything through."""

from sqlglot import exp

from citewell.business_data.guard.allowed import check_allowed
from citewell.business_data.guard.dialects import MAX_NESTING, parse
from citewell.business_data.guard.names import References
from citewell.business_data.guard.refusal import RefusedSqlError
from citewell.business_data.guard.rewriting import common_table_name
from citewell.business_data.schema import Dialect


def check_statement(statement: str, references: References, dialect: Dialect) -> None:
    query = parse(statement, dialect, max_nesting=2 * MAX_NESTING)
    check_allowed(query, dialect)
    common = {("", common_table_name(number)) for number, _ in enumerate(references.common_tables)}
    allowed = {
        (table.namespace or "", table.name): {column.name for column in table.columns}
        for source in references.tables
        if (table := source.table)
    }
    for node in query.find_all(exp.Table):
        name = (node.db, node.name)
        if isinstance(node.this, exp.GenerateSeries) or name in common:
            continue
        if name not in allowed or not _is_confined(node, allowed[name]):
            raise RefusedSqlError("The SQL cannot be run safely as it is written. Write it in a simpler way.")


def _is_confined(table: exp.Table, columns: set[str]) -> bool:
    select = table.parent_select
    return (
        select is not None
        and {part for part, value in select.args.items() if value} == {"expressions", "from_"}
        and select.args["from_"].this is table
        and not any(table.args.get(part) for part in ("alias", "joins"))
        and all(
            result.is_int or (isinstance(result.this, exp.Column) and result.this.name in columns)
            for result in select.expressions
        )
    )
