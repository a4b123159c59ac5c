"""Date functions of other engines that sqlglot passes on untranslated."""

from sqlglot import exp

from citewell.business_data.guard.refusal import RefusedSqlError
from citewell.business_data.schema import Dialect

_PARTS: dict[type[exp.Expr], str] = {
    exp.Year: "YEAR",
    exp.Quarter: "QUARTER",
    exp.Month: "MONTH",
    exp.Day: "DAY",
    exp.Hour: "HOUR",
    exp.Minute: "MINUTE",
    exp.Second: "SECOND",
}
_FORMATS = {"YEAR": "%Y", "MONTH": "%m", "DAY": "%d", "HOUR": "%H", "MINUTE": "%M", "SECOND": "%S"}
_SQLITE_FORMATS = _FORMATS | {"DOW": "%w", "DOY": "%j", "EPOCH": "%s"}
_STARTS = {"YEAR": "%Y-01-01", "MONTH": "%Y-%m-01", "DAY": "%Y-%m-%d", "HOUR": "%Y-%m-%d %H:00:00"}


def translate_dates(query: exp.Query, dialect: Dialect) -> exp.Query:
    if dialect != "mysql":
        translate = _for_sqlite if dialect == "sqlite" else _for_postgres
        for node in reversed(list(query.walk())):
            if translated := translate(node):
                node.replace(translated)
    return query


def _for_postgres(node: exp.Expr) -> exp.Expr | None:
    if part := _PARTS.get(type(node)):
        return exp.Extract(this=exp.var(part), expression=node.this)
    return None


def _for_sqlite(node: exp.Expr) -> exp.Expr | None:
    match node:
        case exp.Extract():
            return _part(node.name.upper(), node.expression)
        case exp.DateTrunc() | exp.TimestampTrunc():
            return _strftime(_STARTS, node.text("unit").upper(), node.this)
        case exp.Add(expression=exp.Interval() as interval) | exp.Sub(expression=exp.Interval() as interval):
            return _shifted(node.this, interval.this, interval.text("unit"), is_back=isinstance(node, exp.Sub))
        case exp.DateAdd() | exp.DateSub():
            return _shifted(node.this, node.expression, node.text("unit"), is_back=isinstance(node, exp.DateSub))
        case exp.Cast() if node.to.is_type("timestamp", "timestamptz", "datetime"):
            # SQLite's own cast would keep only the year.
            return exp.Anonymous(this="DATETIME", expressions=[node.this])
    return _part(_PARTS[type(node)], node.this) if type(node) in _PARTS else None


def _part(part: str, moment: exp.Expr) -> exp.Expr:
    if part == "QUARTER":
        return exp.paren(exp.Div(this=exp.paren(_part("MONTH", moment) + 2), expression=exp.convert(3), typed=True))
    return exp.cast(_strftime(_SQLITE_FORMATS, part, moment), "int", copy=False)


def _strftime(formats: dict[str, str], unit: str, moment: exp.Expr) -> exp.Expr:
    if unit not in formats:
        raise _untranslatable()
    return exp.Anonymous(this="STRFTIME", expressions=[exp.Literal.string(formats[unit]), moment])


def _shifted(moment: exp.Expr, amount: exp.Expr | None, unit: str, *, is_back: bool) -> exp.Expr:
    unit = unit.upper().removesuffix("S")
    if not isinstance(amount, exp.Literal) or not amount.name.isdecimal() or unit not in (*_FORMATS, "WEEK"):
        raise _untranslatable()
    count, unit = (int(amount.name[:9]) * 7, "DAY") if unit == "WEEK" else (int(amount.name[:9]), unit)
    is_day = isinstance(moment, exp.CurrentDate | exp.Date) or (isinstance(moment, exp.Cast) and moment.is_type("date"))
    function = "DATE" if is_day and unit in ("YEAR", "MONTH", "DAY") else "DATETIME"
    modifier = exp.Literal.string(f"{'-' if is_back else '+'}{count} {unit.lower()}")
    return exp.Anonymous(this=function, expressions=[moment, modifier])


def _untranslatable() -> RefusedSqlError:
    return RefusedSqlError("A date calculation cannot be translated to SQLite. Write it with DATE() or STRFTIME().")
