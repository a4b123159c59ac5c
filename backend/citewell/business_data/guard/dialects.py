"""From text, in whichever dialect it was written, to one allowed query; and back to text in the source's dialect."""

from itertools import pairwise

import sqlglot
from sqlglot import ErrorLevel, exp
from sqlglot.errors import ParseError, SqlglotError, UnsupportedError
from sqlglot.tokenizer_core import Token, TokenType

from citewell.business_data.guard import budget
from citewell.business_data.guard.allowed import ONLY_READING, check_allowed
from citewell.business_data.guard.refusal import RefusedSqlError, TooComplexError
from citewell.business_data.guard.translation import translate
from citewell.business_data.schema import Dialect

MAX_SQL_CHARACTERS = 20_000
MAX_NESTING = 24
_READ_AS = ("postgres", "mysql", "sqlite", "tsql")
_QUERY_STARTS = (TokenType.SELECT, TokenType.WITH, TokenType.L_PAREN)
_BEFORE_A_NAME = (TokenType.SELECT, TokenType.FROM, TokenType.JOIN, TokenType.WHERE, TokenType.DOT)


def read(sql: str, dialect: Dialect) -> exp.Query:
    if len(sql) > MAX_SQL_CHARACTERS:
        raise RefusedSqlError(f"The SQL is longer than {MAX_SQL_CHARACTERS:,} characters. Write a shorter query.")
    if "\0" in sql or any("\ud800" <= character <= "\udfff" for character in set(sql)):
        raise RefusedSqlError("The SQL holds a character that is not text. Remove it.")
    refusals = []
    for written_in in dict.fromkeys((dialect, *_READ_AS)):
        try:
            query = parse(sql.removeprefix("\ufeff"), written_in)
            check_allowed(query, dialect)
        except TooComplexError:
            raise
        except RefusedSqlError as refusal:
            refusals.append(refusal)
        else:
            translate(query, dialect, is_foreign=written_in != dialect)
            return query
    raise refusals[0]


def parse(sql: str, written_in: str, *, max_nesting: int = MAX_NESTING) -> exp.Query:
    dialect = sqlglot.Dialect.get_or_raise(written_in)
    try:
        tokens = _one_statement(dialect.tokenize(sql), max_nesting)
        if written_in == "mysql":
            _refuse_what_mysql_misreads(tokens)
            _take_quotes_for_names(tokens, sql)
        [query] = budget.parser(dialect).parse(tokens, sql)
    except ParseError as error:
        detail = error.errors[0] if error.errors else {}
        place = f" near {detail['highlight'][:40]!r} (line {detail['line']})" if detail.get("highlight") else ""
        raise RefusedSqlError(f"The SQL cannot be read{place}. Check its syntax, or write a simpler query.") from None
    # sqlglot lets Python's own errors through for a function with the wrong arguments.
    except (SqlglotError, ValueError, LookupError, AttributeError, TypeError, AssertionError):
        raise RefusedSqlError("The SQL cannot be read. Check its quotes and its functions' arguments.") from None
    while isinstance(query, exp.Subquery) and query.is_wrapper:
        query = query.this.pop()
    if not isinstance(query, exp.Query):
        raise RefusedSqlError(ONLY_READING)
    return query


def write(query: exp.Expr, dialect: Dialect, *, quote_all: bool = False) -> str:
    """May change `query`."""
    target = sqlglot.Dialect.get_or_raise(dialect)
    writer = budget.writer(target, comments=False, identify=quote_all, unsupported_level=ErrorLevel.RAISE)
    try:
        return writer.generate(query, copy=False)
    except UnsupportedError as error:
        cause = str(error).splitlines()[0].rstrip(".")
        raise RefusedSqlError(
            f"The SQL cannot be translated to {dialect}: {cause}. Write it in that dialect."
        ) from None
    except (SqlglotError, ValueError, LookupError, AttributeError, TypeError, AssertionError):
        raise RefusedSqlError(f"The SQL cannot be written for {dialect}. Check its functions' arguments.") from None


def _one_statement(tokens: list[Token], max_nesting: int) -> list[Token]:
    while tokens and tokens[-1].token_type is TokenType.SEMICOLON:
        tokens.pop()
    if not tokens:
        raise RefusedSqlError("There is no SQL. Write one SELECT statement.")
    if tokens[0].token_type not in _QUERY_STARTS:
        raise RefusedSqlError(ONLY_READING)
    depth = 0
    for token in tokens:
        if token.token_type is TokenType.SEMICOLON:
            raise RefusedSqlError("Only one statement may run. Write one SELECT statement.")
        depth += (token.token_type is TokenType.L_PAREN) - (token.token_type is TokenType.R_PAREN)
        if depth > max_nesting:
            raise RefusedSqlError(f"The SQL is nested deeper than {MAX_NESTING} levels. Write a simpler query.")
    return tokens


def _refuse_what_mysql_misreads(tokens: list[Token]) -> None:
    """Read as MySQL, `||` would become OR and SQLite's DATE() would lose its modifiers, both in silence."""
    calls = []
    for before, token in pairwise(tokens):
        match token.token_type:
            case TokenType.L_PAREN:
                calls.append(before.token_type)
            case TokenType.R_PAREN if calls:
                calls.pop()
            case TokenType.COMMA if calls[-1:] == [TokenType.DATE]:
                raise RefusedSqlError("In MySQL, DATE() takes one argument. Move a date with INTERVAL.")
            case TokenType.DPIPE:
                raise RefusedSqlError("In MySQL, || does not join text. Use CONCAT(), or write OR.")


def _take_quotes_for_names(tokens: list[Token], sql: str) -> None:
    """To MySQL `"total"` is text. Where one stands in a name's place, the writer meant them all as names."""
    quoted = [at for at, token in enumerate(tokens) if token.token_type is TokenType.STRING and sql[token.start] == '"']
    if any(tokens[at - 1].token_type in _BEFORE_A_NAME for at in quoted):
        for at in quoted:
            tokens[at].token_type = TokenType.IDENTIFIER
