"""The syntax, functions and types that a query may use. Whatever is not listed is refused."""

import re

from sqlglot import exp

from citewell.business_data.guard.refusal import RefusedSqlError
from citewell.business_data.schema import Dialect

ONLY_READING = "Only a SELECT may run: nothing that changes, locks or stores data."


def _names(text: str) -> frozenset[str]:
    return frozenset(text.split())


# The names of sqlglot's classes.
_SYNTAX = _names("""
    Select Union Intersect Except Subquery With CTE From Join Lateral Table TableAlias Values Tuple Where Group Having
    Order Ordered Limit LimitOptions Fetch Offset Distinct Rollup Cube GroupingSets Window WindowSpec Filter WithinGroup
    Alias Column Identifier Star Literal Boolean Null Paren Var Interval DataType DataTypeParam AtTimeZone Collate
    And Or Not Xor EQ NEQ GT GTE LT LTE NullSafeEQ NullSafeNEQ Is In Between Exists Any All Overlaps
    Like ILike Glob SimilarTo Escape Add Sub Mul Div IntDiv Mod Neg DPipe BitwiseAnd BitwiseOr Case If Cast Bracket
    JSONPath JSONPathRoot JSONPathKey JSONPathSubscript JSONKeyValue Kwarg
""")
_FUNCTIONS = _names("""
    Count CountIf Sum Avg Min Max AnyValue LogicalAnd LogicalOr GroupConcat ArrayAgg Grouping Median Mode
    PercentileCont PercentileDisc Stddev StddevPop StddevSamp Variance VariancePop Corr CovarPop CovarSamp
    RegrSlope RegrIntercept RegrR2 RowNumber Rank DenseRank PercentRank CumeDist Ntile Lag Lead FirstValue LastValue
    NthValue Coalesce Nullif Greatest Least Typeof
    Abs Ceil Floor Round Trunc Sign Sqrt Cbrt Pow Exp Ln Log Pi Rand WidthBucket
    Sin Cos Tan Asin Acos Atan Atan2 Degrees Radians
    Lower Upper Initcap Length Concat ConcatWs Substring SubstringIndex SplitPart Left Right Trim Pad Replace Reverse
    Translate StrPosition StartsWith Ascii Unicode Chr Hex MD5 Format NumberToStr ToNumber FindInSet
    RegexpLike RegexpILike RegexpReplace RegexpExtract RegexpSubstr RegexpCount
    CurrentDate CurrentTime CurrentTimestamp Localtime Localtimestamp UtcDate UtcTimestamp Date Time Datetime Timestamp
    Extract Year Quarter Month Week WeekOfYear Day DayOfMonth DayOfWeek DayOfYear Hour Minute Second Dayname Monthname
    LastDay DateAdd DateSub DateDiff TimestampAdd TimestampDiff DateTrunc TimestampTrunc DateBin DateFromParts
    TimeFromParts TimestampFromParts MakeInterval JustifyDays JustifyHours JustifyInterval ConvertTimezone ToDays
    TimeToStr StrToDate StrToTime UnixToTime TimeToUnix TsOrDsToDate TsOrDsToTimestamp
    Array ArraySize Cardinality ArrayToString StringToArray ArrayPosition ArrayContains ArrayContainsAll
    ArrayContainedBy ArrayOverlaps Explode Unnest GenerateSeries ExplodingGenerateSeries
    JSONExtract JSONExtractScalar JSONBExtract JSONBExtractScalar JSONBContains JSONBContainsTopKey JSONType
    JSONArrayAgg JSONObjectAgg JSONObject
""")
# Functions that sqlglot has no class for, and so cannot translate.
_OWN_FUNCTIONS: dict[Dialect, frozenset[str]] = {
    "postgres": _names("""
        age date_part make_date isfinite every octet_length regexp_match json_build_object jsonb_build_object jsonb_agg
        json_array_length jsonb_array_length jsonb_typeof timezone
    """),
    "mysql": _names("""
        now makedate weekday yearweek adddate subdate timestampadd timediff time time_to_sec sec_to_time time_format
        unix_timestamp period_diff field mid std octet_length json_unquote json_length json_contains json_value
    """),
    "sqlite": _names("date time datetime julianday unixepoch strftime printf total json_array_length json_valid"),
}
_TYPES = _names("""
    BOOLEAN TINYINT SMALLINT INT BIGINT UBIGINT DECIMAL FLOAT DOUBLE MONEY CHAR NCHAR BPCHAR VARCHAR NVARCHAR TEXT
    DATE TIME TIMETZ DATETIME TIMESTAMP TIMESTAMPTZ INTERVAL UUID JSON JSONB ARRAY
""")
_WORD = re.compile(r"\w*")
_PLAIN_TEXT = re.compile(r"[\w .:+-]*")


def check_allowed(query: exp.Expr, dialect: Dialect) -> None:
    for node in query.walk():
        kind = type(node).__name__
        if isinstance(node, exp.Anonymous):
            if node.name.lower() not in _OWN_FUNCTIONS[dialect]:
                raise _refused_function(node.name)
        elif kind not in _SYNTAX and kind not in _FUNCTIONS:
            if isinstance(node, exp.DML | exp.DDL | exp.Into | exp.Lock):
                raise RefusedSqlError(ONLY_READING)
            raise _refused_function(node.sql_name()) if isinstance(node, exp.Func) else _refused(node)
        elif not _has_allowed_form(node):
            raise _refused(node)


def _has_allowed_form(node: exp.Expr) -> bool:
    match node:
        case exp.DataType():
            return isinstance(node.this, exp.DType) and node.this.name in _TYPES
        case exp.In():
            # In SQLite, `x IN name` reads the table of that name.
            return not node.args.get("field")
        case exp.Star():
            return not any(node.args.values())
        # sqlglot writes these three back unescaped in places, even where they came from a string.
        case exp.Var():
            return bool(_WORD.fullmatch(node.name))
        case exp.JSONPathKey():
            return isinstance(node.this, str) and bool(_PLAIN_TEXT.fullmatch(node.this))
        case exp.Interval(this=exp.Literal() as amount):
            return bool(_PLAIN_TEXT.fullmatch(amount.name))
    return True


def _refused_function(name: str) -> RefusedSqlError:
    return RefusedSqlError(
        f"The function {name[:60].upper()} is not allowed. Use the usual aggregate, number, text and date functions."
    )


def _refused(node: exp.Expr) -> RefusedSqlError:
    if isinstance(node, exp.DataType):
        return RefusedSqlError("This type is not allowed. Cast to a usual number, text or date type.")
    kind = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", type(node).__name__).upper()
    return RefusedSqlError(
        f"This use of {kind} is not allowed: {node.name[:60]}".rstrip(": ") + ". Write it another way."
    )
