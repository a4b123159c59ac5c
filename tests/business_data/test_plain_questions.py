"""One table of questions, asked of each engine. What is expected is worked out from the rows, without SQL."""

from collections import Counter, defaultdict
from datetime import date, timedelta
from statistics import mean

import pytest

from citewell.business_data.plain.readings import Understood
from tests.support.business import DIALECTS
from tests.support.nursery import AWKWARD_NAME, CLIENTS, DELIVERIES, LINES, PLANTS, Nursery, rounded


class InOrder(list):
    pass


def one(value):
    return [(value,)]


def each(*values):
    return [(value,) for value in values]


def totals(rows, key, amount=lambda _: 1):
    found = defaultdict(int)
    for row in rows:
        found[key(row)] += amount(row)
    return list(found.items())


def named(pairs):
    return [(thing.name, amount) for thing, amount in pairs]


def top(pairs, count):
    return InOrder(sorted(pairs, key=lambda pair: -pair[1])[:count])


def within(first, last):
    return [each for each in DELIVERIES if first <= str(each.day) <= last]


def worth(delivery):
    return delivery.total


def revenue(deliveries):
    return one(sum(map(worth, deliveries)))


def city(delivery):
    return delivery.client.city


def month(delivery):
    return f"{delivery.day:%Y-%m}"


def quarter(delivery):
    return f"{delivery.day.year}-Q{(delivery.day.month + 2) // 3}"


def monday(delivery):
    return delivery.day - timedelta(delivery.day.weekday())


IN_2024 = within("2024-01-01", "2024-12-31")
BY_CLIENT = named(totals(DELIVERIES, lambda each: each.client, worth))
WITH_PURPLE = {line.delivery for line in LINES if line.plant.colour == "purple"}

COUNTS_AND_TOTALS = {
    "How many clients do we have?": one(6),
    "How many different cities are our clients in?": one(3),
    "total crates": one(sum(each.crates for each in DELIVERIES)),
    "What is our revenue?": revenue(DELIVERIES),
    "What is the average price of a plant?": one(mean(each.price for each in PLANTS)),
    "average crates": one(mean(each.crates for each in DELIVERIES)),
    "average revenue per month in 2024": one(mean(amount for _, amount in totals(IN_2024, month, worth))),
}
EXTREMES = {
    "What is the highest delivery total?": one(max(map(worth, DELIVERIES))),
    "lowest price of a plant": one(3),
    "Which plant is the most expensive?": [("Magnolia", 40)],
    "the lightest plant": [("Yarrow", 250)],
    "When was the latest delivery?": one(date(2025, 3, 12)),
    "top 2 cities by revenue in 2024": top(totals(IN_2024, city, worth), 2),
    "top 3 clients by revenue": top(BY_CLIENT, 3),
    "the 2 cheapest plants": InOrder([("Yarrow", 3), ("Lupin", 4.5)]),
    "Which grower has the most plants?": [("Mossbank", 2), ("Reedholm", 2)],
}
LISTINGS = {
    "List the growers": each("Mossbank", "Reedholm", "Stonelea"),
    "Which plants are white?": each("Yarrow", "Magnolia"),
    "list the colours": each("purple", "white", "yellow"),
    "plants from Mossbank": each("Lupin", "Salvia"),
    "Which clients have no deliveries?": each("Empty Court"),
    "Which plants were never sold?": each("Heather"),
    "plants whose name starts with S": each("Salvia"),
}
GROUPS = {
    "number of plants per colour": [("purple", 3), ("white", 2), ("yellow", 1)],
    "revenue by city": totals(DELIVERIES, city, worth),
    "revenue per client": BY_CLIENT,
    "average price by colour": [("purple", 18.5 / 3), ("white", 21.5), ("yellow", 12)],
    "revenue by year": InOrder(sorted(totals(DELIVERIES, lambda each: each.day.year, worth))),
    "revenue per month in 2024": InOrder(sorted(totals(IN_2024, month, worth))),
    "number of deliveries per quarter": InOrder(sorted(totals(DELIVERIES, quarter))),
    "weekly revenue": InOrder(sorted(totals(DELIVERIES, monday, worth))),
    "habitats with more than 2 plants": [("Meadow", 3)],
}
FILTERS = {
    "How many clients are in Ghent?": one(2),
    "how many clients in ghent or porto": one(4),
    "How many plants are not white?": one(4),
    "revenue from Porto in 2024": revenue(each for each in IN_2024 if city(each) == "Porto"),
    "revenue in February 2024": revenue(within("2024-02-01", "2024-02-29")),
    "revenue in Q1 2024": revenue(within("2024-01-01", "2024-03-31")),
    "revenue in December": revenue(within("2024-12-01", "2024-12-31")),
    "revenue last month": revenue(within("2025-02-01", "2025-02-28")),
    "revenue last week": revenue(within("2025-03-03", "2025-03-09")),
    "How many deliveries before 2024?": one(1),
    "How many deliveries since 2025-02-03?": one(len(within("2025-02-03", "9999"))),
    "How many deliveries between 1 March 2024 and 31 December 2024?": one(len(within("2024-03-01", "2024-12-31"))),
    "How many plants have a price over 12?": one(1),
    "How many plants have a price of at least 12?": one(2),
    "How many plants have a price between 4.5 and 7.75?": one(3),
    "How many deliveries have more than 4 crates?": one(sum(each.crates > 4 for each in DELIVERIES)),
    "How many plants are heavier than 2 kg?": one(2),
    "total weight of plants in kilograms": one(17.55),
}
EACH_ROW_ONCE = {
    "How many deliveries include purple plants?": one(len(WITH_PURPLE)),
    "total crates of deliveries with purple plants": one(sum(each.crates for each in WITH_PURPLE)),
    "How many clients bought Lupin?": one(len({line.delivery.client for line in LINES if line.plant == PLANTS[0]})),
    "revenue by plant": named(totals(LINES, lambda line: line.plant, lambda line: line.price * line.quantity)),
    "number of deliveries by colour": totals({(line.delivery, line.plant.colour) for line in LINES}, lambda x: x[1]),
    "How many plants are in temperate habitats?": one(3),
    "total weight of plants in temperate habitats": one(400 + 900 + 250),
    "total weight of plants by climate": [("temperate", 400 + 900 + 250), ("alpine", 250 + 2500)],
    "average price of plants in temperate habitats": one((4.5 + 6.25 + 3) / 3),
}
VALUES_STAY_TEXT = {
    f"revenue from {AWKWARD_NAME}": revenue(each for each in DELIVERIES if each.client == CLIENTS[3]),
    "clients in Turku": each(AWKWARD_NAME, "Empty Court"),
}
QUESTIONS = COUNTS_AND_TOTALS | EXTREMES | LISTINGS | GROUPS | FILTERS | EACH_ROW_ONCE | VALUES_STAY_TEXT


@pytest.mark.parametrize("dialect", DIALECTS)
async def test_plain_questions_get_the_true_rows_on_every_engine(business, dialect):
    nursery, misses = await Nursery.open(business, dialect), []

    for question, expected in QUESTIONS.items():
        reading = await nursery.read(question)
        if not isinstance(reading, Understood):
            misses.append(f"{question}\n  {reading}")
            continue
        rows = rounded((await nursery.database.run(reading.sql)).rows)
        arrange = list if isinstance(expected, InOrder) else Counter
        if arrange(rows) != arrange(rounded(expected)):
            misses.append(f"{question}\n  {reading.sql}\n  gave {rows}\n  not {rounded(expected)}")

    assert not misses, "\n".join(misses)
    assert await business.execute(nursery.database.url, "SELECT COUNT(*) FROM clients") == [(6,)]
