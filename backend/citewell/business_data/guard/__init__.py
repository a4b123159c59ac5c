"""The one door to a connected database: SQL goes in, and a statement that reads only what is allowed comes out."""

from dataclasses import dataclass

from citewell.business_data.guard.dialects import read, write
from citewell.business_data.guard.names import resolve_names
from citewell.business_data.guard.refusal import RefusedSqlError, TooComplexError
from citewell.business_data.guard.rewriting import confine, limit_rows, name_results
from citewell.business_data.guard.second_look import check_statement
from citewell.business_data.schema import Schema

__all__ = ["GuardedSql", "RefusedSqlError", "guard"]


@dataclass(frozen=True)
class GuardedSql:
    shown: str
    """In the source's dialect, for people."""
    statement: str
    """What runs. It asks for one row more than `max_rows`, to learn whether there are more."""
    max_rows: int


def guard(sql: str, schema: Schema, *, max_rows: int) -> GuardedSql:
    """`schema` holds only what is allowed, so that what is denied cannot be told from what does not exist."""
    try:
        query = read(sql, schema.dialect)
        references = resolve_names(query, schema)
        shown = write(query.copy(), schema.dialect)
        name_results(query, schema.dialect)
        limit_rows(query, max_rows + 1)
        confine(query, references)
        statement = write(query, schema.dialect, quote_all=True)
        check_statement(statement, references, schema.dialect)
    except RecursionError:
        raise TooComplexError from None
    return GuardedSql(shown=shown, statement=statement, max_rows=max_rows)
