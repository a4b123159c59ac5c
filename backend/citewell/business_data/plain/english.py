"""The English that questions about figures are made of, whatever the database."""

from citewell.business_data.plain.senses import (
    Comparison,
    Cue,
    CueName,
    Extreme,
    Filler,
    Grain,
    GrainName,
    Operator,
    Sense,
    Unit,
)
from citewell.business_data.plain.words import phrases, word_set

GRAMMAR = word_set(
    """a an the our we us my me i you your their they them its it his her he she this that these those there here is
    are was were be been being am do does did has have had having please in on at to from
    for with into as about during within so far up also any all anything something one ones currently ever
    overall altogether really just exactly actually whose where whom"""
)
# Words that tie things together, and that a foreign key or a filter explains.
LIGHT_WORDS = phrases(
    """tell, know, want, like, need, see, let, look, find out, got, get, take, took, taken, give, gave, given, make,
    made, go, goes, went, gone, come, came, put, carry, offer, stock, hold, held, keep, kept, contain, include,
    belong, exist, appear, feature, use, live, based, located, situated, reside, work, assign, allocate, attach, look
    after, take care of, deal with, handle, serve, cover, responsible, in charge, associated, linked, related,
    connected, place, issue, raise, send, sent, receive, written, record, log, file, submit, publish, release,
    perform, produce, create, generate, bring, brought, process, provide, supply, employ, own, run, ran, fall, fell,
    sit, sat, stand, list, store, mark, classify, categorize, categorise, tag, set, do, done, doing, say, said,
    represent, account for, make up, consist, amount to, come to, happen, occur, involve, collect, book, enter, reach,
    hit, achieve, rack up, spread, distributed, available, on file, on record, on the books, in total, in all, all
    time, of all time, to date, right now, at the moment, now, yet, already, still, so, how, how are, catalog,
    catalogue, database, system, data, table, column, sheet, spreadsheet, csv, xlsx, row, entry, shop, library,
    collection, inventory, company, business, team, member, base, people, person, someone, somebody, figure, number,
    result, report, chart, graph, plot, breakdown, distribution, trend, overview, summary, detail, information, info,
    single, individual, respective, corresponding, along, together, across, among, over, under, through, via, worth,
    value, amount, cost, charge, fee, bill, kind, type, sort of, thanks, hi, hello, hey, quick, way, time, inclusive,
    current, whole, entire, full, if, list every, show every, ones, very, go out, went out, sent out,
    how big, how large, post, obtain, present"""
)
# "Can" and "should" alone ask about rules, which documents hold.
_SET_PHRASES = phrases(
    "can you, could you, would you, will you, can i get, can i see, can i have, would like, do we sell"
)
PEOPLE = phrases("people, person, everyone, everybody, anyone, someone")
"""They stand for a table of persons."""

_CUES: dict[CueName, str] = {
    "count": "how many, number of, numbers of, count, counts, count of, no of, num, headcount, total number of, "
    "total count of, tally, volume",
    "sum": "total, totals, sum, summed, sum up, summed up, add up, added up, combined, totaled, totalled, grand total",
    "average": "average, averages, avg, mean, on average, averaged, typical",
    "distinct": "different, distinct, unique, separate",
    "by": "by, grouped by, group by, split by, broken down by, broken out by, in terms of, based on, according to",
    "each": "per, each, for each, in each, by each, for every",
    "list": "list, show, display, which, what, find, return, get me, give me, fetch, pull, pull up, look up, "
    "break down, break out, split, group, calculate, compute",
    "who": "who",
    "when": "when, what date, which date",
    "how much": "how much",
    "name": "name, names, named, called, full name, full names, titled",
    "not": "not, no, never, without, excluding, exclude, except, outside, other than, apart from, zero, missing, "
    "out of, dont, doesnt, didnt, havent, hasnt, arent, isnt",
    "and": "and, &, plus, as well as, along with",
    "or": "or",
    "sort": "sort, sorted, sort by, sorted by, order by, ordered by, rank, ranked, ranked by, ranking, ordered",
    "ascending": "shortest to longest, oldest to newest, ascending, in ascending order, lowest first, smallest "
    "first, lowest to highest, low to high, alphabetically, in alphabetical order, alphabetical",
    "descending": "longest to shortest, newest to oldest, descending, in descending order, highest first, largest "
    "first, biggest first, most first, highest to lowest, high to low, most to least, most to fewest, "
    "largest to smallest",
    "compare": "compare, versus, vs, compared to, compared with",
    "of": "of",
    "only": "only",
    "instead": "what about, how about, instead, same thing, same but, same for, but, then, again, too, as well",
}
_COMPARISONS: dict[Operator, str] = {
    ">": "more than, greater than, higher than, over, above, exceeding, exceed, exceeds, exceeded, in excess of, >",
    ">=": "or more, or higher, or above, or over, or longer, at least, no less than, no fewer than, a minimum of, >=",
    "<": "less than, fewer than, lower than, under, below, <",
    "<=": "or less, or fewer, or lower, or below, or under, at most, no more than, up to, a maximum of, <=",
    "=": "exactly, equal to, equals, =",
}
_EXTREMES = {
    Extreme(True): "most, highest, greatest, maximum, max, peak",
    Extreme(False): "least, fewest, lowest, minimum, min",
    Extreme(True, "rank"): "top, best, leading, strongest, most valuable",
    Extreme(False, "rank"): "bottom, worst, weakest",
    Extreme(True, "size"): "largest, biggest",
    Extreme(False, "size"): "smallest",
    Extreme(True, "time"): "latest, newest, most recent, most recently, last",
    Extreme(False, "time"): "earliest, oldest, first",
    Extreme(True, "frequency"): "most common, most frequent, most often, most frequently, busiest, most used",
    Extreme(False, "frequency"): "least common, least frequent, least often, rarest, least used",
    Extreme(True, "popularity"): "most popular, best selling, bestselling, top selling, sells best, sold best",
    Extreme(False, "popularity"): "least popular, worst selling",
}
_GRAINS: dict[GrainName, tuple[str, str]] = {
    "day": ("day, days", "daily, day by day"),
    "week": ("week, weeks", "weekly, week by week"),
    "month": ("month, months, calendar month", "monthly, month by month, over time"),
    "quarter": ("quarter, quarters", "quarterly, quarter by quarter"),
    "year": ("year, years, calendar year", "yearly, annual, annually, year by year"),
}


def fixed_phrases() -> list[tuple[str, Sense]]:
    groups: list[tuple[str, Sense]] = [(text, Cue(name)) for name, text in _CUES.items()]
    groups += [(text, Comparison(operator)) for operator, text in _COMPARISONS.items()]
    groups += [(text, extreme) for extreme, text in _EXTREMES.items()]
    for name, (nouns, adverbs) in _GRAINS.items():
        groups += [(nouns, Grain(name)), (adverbs, Grain(name, is_grouping=True))]
    fillers: list[tuple[str, Sense]] = [(word, Filler()) for word in (*GRAMMAR, *_SET_PHRASES)]
    return [(phrase, sense) for text, sense in groups for phrase in phrases(text)] + fillers


_UNITS = {
    ("time", 1): "millisecond ms msec milli",
    ("time", 1000): "second sec",
    ("time", 60_000): "minute min",
    ("time", 3_600_000): "hour hr",
    ("time", 86_400_000): "day",
    ("bytes", 1): "byte",
    ("bytes", 1000): "kilobyte kb",
    ("bytes", 10**6): "megabyte mb",
    ("bytes", 10**9): "gigabyte gb",
    ("weight", 1): "gram",
    ("weight", 1000): "kilogram kg kilo",
    ("distance", 1): "metre meter",
    ("distance", 1000): "kilometre kilometer km",
}
UNITS = {word: Unit(text.split()[0], *unit) for unit, text in _UNITS.items() for word in text.split()}

_EXTENT = [("large", "larger", "largest", True), ("small", "smaller", "smallest", False)]
# For each dimension: the nouns that name it, and adjectives as (plain, more, most, whether that means high).
DIMENSIONS = {
    "time": (
        "length, duration, runtime, run time, running time, playing time, play time, playtime, time",
        [("long", "longer", "longest", True), ("short", "shorter", "shortest", False)],
    ),
    "bytes": (
        "size, file size, storage, disk space",
        [("big", "bigger", "biggest", True), *_EXTENT],
    ),
    "price": (
        "price, cost, charge, list price",
        [
            ("expensive", "more expensive", "most expensive", True),
            ("pricey", "pricier", "priciest", True),
            ("cheap", "cheaper", "cheapest", False),
            ("inexpensive", "less expensive", "least expensive", False),
        ],
    ),
    "weight": ("weight", [("heavy", "heavier", "heaviest", True), ("light", "lighter", "lightest", False)]),
    "distance": ("distance, length", [("far", "farther", "farthest", True), ("long", "longer", "longest", True)]),
    "height": (
        "height, altitude, elevation",
        [("tall", "taller", "tallest", True), ("high", "higher", "highest", True)],
    ),
    "age": ("age", [("old", "older", "oldest", True), ("young", "younger", "youngest", False)]),
    "area": ("area, size", _EXTENT),
}

REVENUE = phrases(
    """revenue, sales, turnover, income, takings, earnings, money, sales revenue, sales amount, sales value, sales
    total, sales figures, dollar sales, gross, spend, spending, spent, spender, amount spent, money spent, we earn,
    earned, lifetime value, dollars"""
)
EARNING = phrases("make, made, take in, took in, bring in, brought in, pay, paid, sell, sold, bill, billed, charged")
"""These mean revenue only after "how much"."""
OWN_SPENDING = phrases(
    "cost of sales, cost of revenue, we spend, we spent, our spend, our spending, we pay, we paid, we buy, we bought"
)
UNITS_SOLD = phrases("units sold, units, unit sales, copies, copies sold, quantity sold, items sold, sales volume")
SELLING = phrases("sold, sell, sells, buy, buys, bought, purchase, purchased, order, ordered")
SUMS_OF_MONEY = word_set("expense payment sale cost refund donation fee charge deposit grant salary expenditure")
TRANSACTIONS = phrases("sale, order, purchase, transaction")

SYNONYMS = [
    phrases(group)
    for group in (
        "amount, total, value, size, total amount, total value, amount total",
        "quantity, qty, units",
        "phone, phone number, telephone, tel",
        "email, email address, e mail, mail",
        "postal code, zip, zip code, postcode",
        "title, job title, job, role, position",
        "salary, pay, paid, wage, earn, payroll, compensation, earner",
        "manager, boss, supervisor, report to, reporting to, direct report, manage",
        "rep, representative, agent",
        "comment, note, remark",
        "department, dept",
        "supplier, vendor",
        "product, item, article, goods",
        "rating, score, stars",
        "stock, inventory, on hand",
        "category, kind, type",
    )
]
EVENT_SYNONYMS = [
    phrases(group)
    for group in (
        "birth date, birthday, date of birth, dob",
        "hire, join, start, new hire",
        "start, begin, began, kick off, launch",
        "end, finish",
        "created, opened, added, signed up, signup, sign up, joined, registered, new",
    )
]
COUNTRIES = [
    phrases(group)
    for group in (
        "usa, us, u s, u s a, united states, united states of america, america, american, the states",
        "uk, u k, united kingdom, britain, great britain, british",
        "netherlands, holland, dutch",
        "czech republic, czechia, czech",
        "france, french", "germany, german", "spain, spanish", "italy, italian", "portugal, portuguese",
        "canada, canadian", "brazil, brazilian", "mexico, mexican", "argentina, argentinian", "chile, chilean",
        "ireland, irish", "belgium, belgian", "austria, austrian", "switzerland, swiss", "poland, polish",
        "sweden, swedish", "norway, norwegian", "denmark, danish", "finland, finnish", "hungary, hungarian",
        "greece, greek", "turkey, turkish", "russia, russian", "ukraine, ukrainian", "egypt, egyptian",
        "china, chinese", "japan, japanese", "india, indian", "korea, south korea, korean", "australia, australian",
    )
]  # fmt: skip
