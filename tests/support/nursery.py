"""A plant nursery, as rows in Python and as a database, for questions that are read with no chat model."""

from collections import namedtuple
from dataclasses import dataclass
from datetime import date, timedelta
from random import Random

from msgspec.structs import replace

from citewell.business_data.plain.interpreter import Interpreter
from citewell.business_data.plain.readings import Understood
from citewell.business_data.values import ValueReading
from tests.support.business import Opened

TODAY = date(2025, 3, 12)
AWKWARD_NAME = "O'Thorn \\'; DROP TABLE clients; -- \"Yard\"\\"

_TABLES = {
    "growers": "id INTEGER PRIMARY KEY, name TEXT, region TEXT",
    "plants": "id INTEGER PRIMARY KEY, name TEXT, colour TEXT, price NUMERIC(8, 2), weight_grams INTEGER, "
    "grower_id INTEGER, FOREIGN KEY (grower_id) REFERENCES growers (id)",
    "habitats": "id INTEGER PRIMARY KEY, name TEXT, climate TEXT",
    "plant_habitats": "plant_id INTEGER, habitat_id INTEGER, PRIMARY KEY (plant_id, habitat_id), "
    "FOREIGN KEY (plant_id) REFERENCES plants (id), FOREIGN KEY (habitat_id) REFERENCES habitats (id)",
    "clients": "id INTEGER PRIMARY KEY, name TEXT, city TEXT, region TEXT, passphrase TEXT",
    "deliveries": "id INTEGER PRIMARY KEY, client_id INTEGER, delivered_on DATE, total NUMERIC(8, 2), crates INTEGER, "
    "FOREIGN KEY (client_id) REFERENCES clients (id)",
    "delivery_lines": "id INTEGER PRIMARY KEY, delivery_id INTEGER, plant_id INTEGER, quantity INTEGER, "
    "unit_price NUMERIC(8, 2), FOREIGN KEY (delivery_id) REFERENCES deliveries (id), "
    "FOREIGN KEY (plant_id) REFERENCES plants (id)",
    "depots": "id INTEGER PRIMARY KEY, name TEXT",
    "transfers": "id INTEGER PRIMARY KEY, origin_id INTEGER, destination_id INTEGER, driver INTEGER, "
    "FOREIGN KEY (origin_id) REFERENCES depots (id), FOREIGN KEY (destination_id) REFERENCES depots (id)",
    "hauliers": "badge INTEGER PRIMARY KEY, name TEXT",
}

Plant = namedtuple("Plant", "id name colour price grams grower")
Client = namedtuple("Client", "id name city region passphrase")
Delivery = namedtuple("Delivery", "id client day total crates")
Line = namedtuple("Line", "id delivery plant quantity price")

GROWERS = [(1, "Mossbank", "Highlands"), (2, "Reedholm", "Fenland"), (3, "Stonelea", "Highlands")]
PLANTS = [
    Plant(1, "Lupin", "purple", 4.5, 400, GROWERS[0]),
    Plant(2, "Salvia", "purple", 6.25, 900, GROWERS[0]),
    Plant(3, "Yarrow", "white", 3, 250, GROWERS[1]),
    Plant(4, "Magnolia", "white", 40, 12_000, GROWERS[1]),
    Plant(5, "Gorse", "yellow", 12, 2500, GROWERS[2]),
    Plant(6, "Heather", "purple", 7.75, 1500, None),
]
HABITATS = [(1, "Meadow", "temperate"), (2, "Woodland", "temperate"), (3, "Scree", "alpine")]
PLANT_HABITATS = [(1, 1), (1, 2), (2, 1), (3, 1), (3, 2), (3, 3), (5, 3)]
CLIENTS = [
    Client(1, "Abbey Gardens", "Ghent", "Flanders", "quillon"),
    Client(2, "Bower Hotel", "Ghent", "Flanders", "quillon"),
    Client(3, "Canal Park", "Porto", "Douro", "tamarack"),
    Client(4, AWKWARD_NAME, "Turku", "Archipelago", "tamarack"),
    Client(5, "Bower Hotel", "Porto", "Douro", "tamarack"),
    Client(6, "Empty Court", "Turku", "Archipelago", "quillon"),
]
DEPOTS = [(1, "Northgate"), (2, "Southgate")]
TRANSFERS = [(1, 1, 2, 7), (2, 1, 2, 7), (3, 1, 2, 8), (4, 2, 1, 7)]
HAULIERS = [(7, "Swiftwheel"), (8, "Longcart")]


def _trade():
    """Days at the edges of years, months and weeks come first. Heather is never sold, and one client never buys."""
    random = Random(5)
    edges = ["2023-12-31", "2024-01-01", "2024-02-29", "2024-03-01", "2024-12-31", "2025-01-01"]
    edges += ["2025-02-02", "2025-02-03", "2025-02-09", "2025-02-10", "2025-03-03", "2025-03-12"]
    days = [*map(date.fromisoformat, edges), *(date(2024, 1, 1) + timedelta(random.randrange(400)) for _ in range(28))]
    deliveries, lines = [], []
    for number, day in enumerate(days, 1):
        sold = [(plant, random.randint(1, 9)) for plant in random.sample(PLANTS[:5], random.randint(1, 4))]
        total = sum(plant.price * quantity for plant, quantity in sold)
        deliveries.append(Delivery(number, random.choice(CLIENTS[:5]), day, total, random.randint(1, 6)))
        for plant, quantity in sold:
            lines.append(Line(len(lines) + 1, deliveries[-1], plant, quantity, plant.price))
    return deliveries, lines


DELIVERIES, LINES = _trade()


def statements(dialect):
    def literal(cell):
        if isinstance(cell, str | date):
            text = str(cell).replace("\\", "\\\\") if dialect == "mysql" else str(cell)
            return "'" + text.replace("'", "''") + "'"
        return "NULL" if cell is None else str(cell[0] if isinstance(cell, tuple) else cell)

    contents = GROWERS, PLANTS, HABITATS, PLANT_HABITATS, CLIENTS, DELIVERIES, LINES, DEPOTS, TRANSFERS, HAULIERS
    for (name, columns), rows in zip(_TABLES.items(), contents, strict=True):
        yield f"CREATE TABLE {name} ({columns})"
        yield f"INSERT INTO {name} VALUES " + ", ".join(f"({', '.join(map(literal, row))})" for row in rows)


@dataclass
class Nursery:
    database: Opened
    interpreter: Interpreter | None = None

    @classmethod
    async def open(cls, business, dialect="sqlite"):
        nursery = cls(await business.open(dialect, *statements(dialect)))
        await nursery.set_schema(nursery.database.schema)
        return nursery

    async def set_schema(self, schema, **notes):
        self.database.schema = schema = replace(schema, **notes)
        reading = ValueReading(schema, lambda sql, _, most: self.database.run(sql, max_rows=most))
        await reading.read()
        self.interpreter = Interpreter(schema, reading.found)

    async def read(self, question, previous=()):
        return await self.interpreter.read(question, today=TODAY, previous=previous)

    async def rows(self, question, previous=()):
        reading = await self.read(question, previous)
        assert isinstance(reading, Understood), (question, reading)
        return rounded((await self.database.run(reading.sql)).rows)


def rounded(rows):
    """Engines differ in how many digits of an average they give, and a long number travels as text."""

    def plain(cell):
        is_number = isinstance(cell, int | float) or (isinstance(cell, str) and cell.replace(".", "", 1).isdecimal())
        return round(float(cell), 3) if is_number else cell if cell is None else str(cell)

    return [tuple(map(plain, row)) for row in rows]
