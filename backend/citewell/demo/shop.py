"""The order book of Larkmoor Instruments, generated. A day's orders are the same whenever it is made."""

import sqlite3
from contextlib import closing
from datetime import date, timedelta
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory

NAME = "Demo shop"
FILE = "demo-shop.db"
QUESTIONS = ["Revenue by country in 2024, top 5", "How many orders per month in 2024?"]

_FIRST_DAY = date(2023, 1, 1)
_CUSTOMERS = 240
_TABLES = """
    CREATE TABLE countries (id INTEGER PRIMARY KEY, name TEXT NOT NULL UNIQUE, region TEXT NOT NULL);
    CREATE TABLE customers (
        id INTEGER PRIMARY KEY, name TEXT NOT NULL UNIQUE, industry TEXT NOT NULL,
        country_id INTEGER NOT NULL REFERENCES countries (id));
    CREATE TABLE categories (id INTEGER PRIMARY KEY, name TEXT NOT NULL UNIQUE);
    CREATE TABLE products (
        id INTEGER PRIMARY KEY, name TEXT NOT NULL UNIQUE, list_price REAL NOT NULL,
        category_id INTEGER NOT NULL REFERENCES categories (id));
    CREATE TABLE orders (
        id INTEGER PRIMARY KEY, customer_id INTEGER NOT NULL REFERENCES customers (id),
        order_date DATE NOT NULL, channel TEXT NOT NULL, status TEXT NOT NULL);
    CREATE TABLE order_lines (
        id INTEGER PRIMARY KEY, order_id INTEGER NOT NULL REFERENCES orders (id),
        product_id INTEGER NOT NULL REFERENCES products (id), quantity INTEGER NOT NULL, unit_price REAL NOT NULL);
"""
# With each one's share of the customers.
_COUNTRIES = (
    ("Germany", "Europe", 18),
    ("United Kingdom", "Europe", 15),
    ("France", "Europe", 12),
    ("Netherlands", "Europe", 8),
    ("Spain", "Europe", 6),
    ("Sweden", "Europe", 4),
    ("United States", "Americas", 16),
    ("Canada", "Americas", 6),
    ("Brazil", "Americas", 4),
    ("Japan", "Asia Pacific", 5),
    ("Australia", "Asia Pacific", 6),
)
_INDUSTRIES = ("Agriculture", "Research", "Government", "Energy", "Education")
_CHANNELS = ("Web", "Web", "Web", "Reseller", "Reseller", "Telephone")
_CATEGORIES = ("Instruments", "Power", "Accessories")
_PRODUCTS = (
    ("LM-1200 rain gauge", 149, 1),
    ("LM-2400 weather station", 890, 1),
    ("SP-310 soil probe", 215, 1),
    ("Solar panel", 120, 2),
    ("Battery pack", 35, 2),
    ("Mounting mast", 75, 3),
    ("Radio repeater", 180, 3),
    ("Spare funnel", 12, 3),
)


def write_shop(path: Path, today: date) -> None:
    """The file appears whole, and replaces an older one."""
    path.parent.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(dir=path.parent) as folder:
        draft = Path(folder) / path.name
        with closing(sqlite3.connect(draft)) as database, database:
            database.executescript(_TABLES)
            _add_catalogue(database)
            for day in range((today - _FIRST_DAY).days + 1):
                _add_orders(database, _FIRST_DAY + timedelta(days=day), today)
        draft.replace(path)


def _add_catalogue(database: sqlite3.Connection) -> None:
    random = Random(0)
    countries = random.choices(range(1, len(_COUNTRIES) + 1), [share for *_, share in _COUNTRIES], k=_CUSTOMERS)
    customers = [(f"Account {1001 + at}", random.choice(_INDUSTRIES), country) for at, country in enumerate(countries)]
    database.executemany("INSERT INTO countries VALUES (NULL, ?, ?)", [country[:2] for country in _COUNTRIES])
    database.executemany("INSERT INTO customers VALUES (NULL, ?, ?, ?)", customers)
    database.executemany("INSERT INTO categories VALUES (NULL, ?)", [(name,) for name in _CATEGORIES])
    database.executemany("INSERT INTO products VALUES (NULL, ?, ?, ?)", _PRODUCTS)


def _add_orders(database: sqlite3.Connection, day: date, today: date) -> None:
    random = Random(day.toordinal())
    is_spring = 3 <= day.month <= 6
    for _ in range(random.randint(0, 3 + day.year - _FIRST_DAY.year + 2 * is_spring)):
        channel = random.choice(_CHANNELS)
        status = "Delivered" if (today - day).days > 10 else "Shipped" if (today - day).days > 2 else "Pending"
        order = (random.randint(1, _CUSTOMERS), day.isoformat(), channel, status)
        order_id = database.execute("INSERT INTO orders VALUES (NULL, ?, ?, ?, ?)", order).lastrowid
        for at in random.sample(range(len(_PRODUCTS)), random.randint(1, 3)):
            price = _PRODUCTS[at][1] * (0.75 if channel == "Reseller" else 1)
            line = (order_id, at + 1, random.randint(1, 6), price)
            database.execute("INSERT INTO order_lines VALUES (NULL, ?, ?, ?, ?)", line)
