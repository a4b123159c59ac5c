"""What sqlglot passes on untranslated, or translates into something that gives another result."""

import re

import sqlglot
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
_UNITS = {"YEAR": "%Y", "MONTH": "%m", "DAY": "%d", "HOUR": "%H", "MINUTE": "%M", "SECOND": "%S"}
_SQLITE_PARTS = {
    **{
        part: f"CAST(STRFTIME('{code}', moment) AS INTEGER)"
        for part, code in {**_UNITS, "DOW": "%w", "DOY": "%j", "EPOCH": "%s"}.items()
    },
    "QUARTER": "((CAST(STRFTIME('%m', moment) AS INTEGER) + 2) / 3)",
}
_SQLITE_STARTS = {
    "YEAR": "DATE(moment, 'start of year')",
    "QUARTER": "DATE(moment, 'start of month', '-' || ((STRFTIME('%m', moment) - 1) % 3) || ' month')",
    "MONTH": "DATE(moment, 'start of month')",
    "WEEK": "DATE(moment, '-6 day', 'weekday 1')",
    "DAY": "DATE(moment)",
    "HOUR": "STRFTIME('%Y-%m-%d %H:00:00', moment)",
}
_MYSQL_PARTS = {"DOW": "(DAYOFWEEK(moment) - 1)", "ISODOW": "(WEEKDAY(moment) + 1)", "DOY": "DAYOFYEAR(moment)"}
_MYSQL_STARTS = {
    "YEAR": "MAKEDATE(YEAR(moment), 1)",
    "QUARTER": "DATE_ADD(MAKEDATE(YEAR(moment), 1), INTERVAL (QUARTER(moment) - 1) QUARTER)",
    "MONTH": "DATE(DATE_FORMAT(moment, '%Y-%m-01'))",
    "WEEK": "DATE_SUB(DATE(moment), INTERVAL WEEKDAY(moment) DAY)",
    "DAY": "DATE(moment)",
    "HOUR": "CAST(DATE_FORMAT(moment, '%Y-%m-%d %H:00:00') AS DATETIME)",
}
_FORMAT_OF_EVERY_ENGINE = re.compile(r"(%[YmdHMS]|[^%A-Za-z])*")
_MAX_REPEATED_NODES = 200


def translate(query: exp.Query, dialect: Dialect, *, is_foreign: bool) -> None:
    """Raises for what has no faithful translation."""
    translated = {"postgres": _for_postgres, "mysql": _for_mysql, "sqlite": _for_sqlite}[dialect]
    for node in reversed(list(query.walk())):
        is_format = is_foreign and isinstance(node, exp.TimeToStr)
        if is_format and not _FORMAT_OF_EVERY_ENGINE.fullmatch(node.text("format")):
            raise _untranslatable("This date format", dialect)
        if dialect != "postgres" and isinstance(node, exp.Distinct) and node.args.get("on"):
            raise _untranslatable("DISTINCT ON", dialect)
        if replacement := translated(node):
            node.replace(replacement)


def _for_postgres(node: exp.Expr) -> exp.Expr | None:
    if part := _PARTS.get(type(node)):
        return exp.Extract(this=exp.var(part), expression=node.this)
    return None


def _for_mysql(node: exp.Expr) -> exp.Expr | None:
    match node:
        case exp.Extract() if node.name.upper() in _MYSQL_PARTS:
            return _filled(_MYSQL_PARTS, node.name, node.expression, "mysql")
        case exp.DateTrunc() | exp.TimestampTrunc():
            return _filled(_MYSQL_STARTS, node.text("unit"), node.this, "mysql")
        case exp.Literal(this="now") if isinstance(node.parent, exp.TsOrDsToDate | exp.TsOrDsToTimestamp):
            return exp.CurrentTimestamp()
        case exp.DataType(this=exp.DType.FLOAT):
            return exp.DataType.build("double")
        case exp.DataType(this=exp.DType.DECIMAL, expressions=[]):
            # MySQL's own default has no decimals.
            return exp.DataType.build("decimal(38, 10)")
        case exp.Filter(this=exp.Count() | exp.Sum() | exp.Avg() | exp.Min() | exp.Max() as aggregate) if (
            aggregate.this
        ):
            value = aggregate.this.expressions[0] if isinstance(aggregate.this, exp.Distinct) else aggregate.this
            counted = exp.convert(1) if isinstance(value, exp.Star) else value.copy()
            value.replace(exp.case().when(node.expression.this, counted))
            return aggregate
        case exp.Join() if node.side == "FULL":
            raise _untranslatable("FULL JOIN", "mysql")
    return None


def _for_sqlite(node: exp.Expr) -> exp.Expr | None:
    match node:
        case exp.Extract():
            return _filled(_SQLITE_PARTS, node.name, node.expression, "sqlite")
        case exp.DateTrunc() | exp.TimestampTrunc():
            return _filled(_SQLITE_STARTS, node.text("unit"), node.this, "sqlite")
        case exp.Add(expression=exp.Interval() as interval) | exp.Sub(expression=exp.Interval() as interval):
            return _shifted(node.this, interval.this, interval.text("unit"), is_back=isinstance(node, exp.Sub))
        case exp.DateAdd() | exp.DateSub():
            return _shifted(node.this, node.expression, node.text("unit"), is_back=isinstance(node, exp.DateSub))
        case exp.Cast() if node.to.is_type("timestamp", "timestamptz", "datetime"):
            # SQLite's own cast would keep only the year.
            return exp.Anonymous(this="DATETIME", expressions=[node.this])
    return _filled(_SQLITE_PARTS, _PARTS[type(node)], node.this, "sqlite") if type(node) in _PARTS else None


def _filled(templates: dict[str, str], unit: str, moment: exp.Expr, dialect: Dialect) -> exp.Expr:
    # Some templates repeat the moment, so nested ones would double it at each level.
    if unit.upper() not in templates or sum(1 for _ in moment.walk()) > _MAX_REPEATED_NODES:
        raise _untranslatable("This date calculation", dialect)
    template = sqlglot.parse_one(templates[unit.upper()], dialect)
    for column in list(template.find_all(exp.Column)):
        column.replace(moment.copy())
    return template


def _shifted(moment: exp.Expr, amount: exp.Expr | None, unit: str, *, is_back: bool) -> exp.Expr:
    unit = unit.upper().removesuffix("S")
    is_count = isinstance(amount, exp.Literal) and re.fullmatch(r"-?\d{1,9}", amount.name)
    if amount is None or not is_count or unit not in (*_UNITS, "WEEK"):
        raise _untranslatable("This date calculation", "sqlite")
    count, unit = (int(amount.name) * 7, "DAY") if unit == "WEEK" else (int(amount.name), unit)
    # As text, 2024-01-31 comes before 2024-01-31 00:00:00, so a day must stay a day.
    function = "DATE" if _is_day(moment) and unit in ("YEAR", "MONTH", "DAY") else "DATETIME"
    modifier = exp.Literal.string(f"{-count if is_back else count:+} {unit.lower()}")
    return exp.Anonymous(this=function, expressions=[moment, modifier])


def _is_day(moment: exp.Expr) -> bool:
    moment = moment.unnest()
    if isinstance(moment, exp.Anonymous):
        return moment.name.upper() == "DATE"
    is_cast = isinstance(moment, exp.Cast) and moment.is_type("date")
    return is_cast or isinstance(moment, exp.CurrentDate | exp.Date | exp.TsOrDsToDate)


def _untranslatable(what: str, dialect: Dialect) -> RefusedSqlError:
    return RefusedSqlError(f"{what} cannot be translated to {dialect}. Write the query in that dialect.")
