"""The ways from one table to another along foreign keys."""

import heapq
from collections import Counter, defaultdict
from collections.abc import Iterator, Set
from dataclasses import dataclass
from itertools import count

from citewell.business_data.plain.senses import Link
from citewell.business_data.plain.words import name_words, singular
from citewell.business_data.schema import Schema, Table

_UP, _DOWN, _SIDEWAYS, _NAMED = 0.6, 1.4, 2.5, 0.3
_MOST_STEPS = 6
_MOST_REMEMBERED = 10_000


@dataclass(frozen=True)
class Step:
    link: Link
    is_up: bool
    """Towards the one row that is referred to. A step down can meet many rows."""

    @property
    def table(self) -> str:
        return self.link.to_table if self.is_up else self.link.table


Path = tuple[Step, ...]


def path_cost(path: Path) -> float:
    return sum(step_cost(path[:end]) for end in range(1, len(path) + 1))


def step_cost(path: Path) -> float:
    """Of the last step. Up and then down only joins rows that happen to share a parent."""
    if path[-1].is_up:
        return _UP
    return _DOWN + (_SIDEWAYS if len(path) > 1 and path[-2].is_up else 0)


def goes_up(path: Path) -> bool:
    return all(step.is_up for step in path)


class Joins:
    def __init__(self, schema: Schema) -> None:
        declared = [Link(j.table, tuple(j.columns), j.to_table, tuple(j.to_columns)) for j in schema.joins]
        taken = {(link.table, column) for link in declared for column in link.columns}
        evident = [link for link in _evident_links(schema) if (link.table, link.columns[0]) not in taken]
        self.links = list(dict.fromkeys(declared + evident))
        self._found: dict[object, list[Path]] = {}
        self._steps: defaultdict[str, list[Step]] = defaultdict(list)
        for link in self.links:
            self._steps[link.table].append(Step(link, is_up=True))
            self._steps[link.to_table].append(Step(link, is_up=False))

    def steps_from(self, table: str) -> list[Step]:
        return self._steps.get(table, [])

    def paths(
        self, start: str, end: str, *, named: Set[str] = frozenset(), roles: Set[Link] = frozenset()
    ) -> list[Path]:
        """The best way, and a second one if it is as good. Tables and keys that the question names are preferred."""
        key = start, end, named, roles
        if (found := self._found.get(key)) is None:
            if len(self._found) > _MOST_REMEMBERED:
                self._found.clear()
            found = self._found[key] = self._search(start, end, named, roles)
        return found

    def _search(self, start: str, end: str, named: Set[str], roles: Set[Link]) -> list[Path]:
        order, visits = count(), Counter[str]()
        found: list[tuple[float, Path]] = []
        queue: list[tuple[float, int, Path]] = [(0, 0, ())]
        while queue and len(found) < 2:
            cost, _, path = heapq.heappop(queue)
            if found and cost > found[0][0] + 0.01:
                break
            table = path[-1].table if path else start
            if table == end:
                found.append((cost, path))
                continue
            visits[table] += 1
            if visits[table] > 3 or len(path) == _MOST_STEPS:
                continue
            passed = {start, *(step.table for step in path)}
            for step in self.steps_from(table):
                if step.table not in passed:
                    share = 0.05 if step.link in roles else _NAMED if step.table in named - {end} else 1
                    heapq.heappush(queue, (cost + step_cost((*path, step)) * share, next(order), (*path, step)))
        return [path for _, path in found]


def _evident_links(schema: Schema) -> Iterator[Link]:
    """`shelf_id` refers to the unique `id` or `shelf_id` of `shelves`, also where no constraint says so."""
    owners: defaultdict[str, list[tuple[Table, str]]] = defaultdict(list)
    for table in schema.tables:
        for name, key in _key_names(table):
            owners[name].append((table, key))
    for table in schema.tables:
        for column in table.columns:
            near = [each for each in owners.get("".join(name_words(column.name)), []) if each[0] is not table]
            if len(near) == 1 and table.primary_key != [column.name]:
                owner, key = near[0]
                kinds = {column.kind, *(each.kind for each in owner.columns if each.name == key)}
                if len(kinds) == 1:
                    yield Link(table.full_name, (column.name,), owner.full_name, (key,))


def _key_names(table: Table) -> Iterator[tuple[str, str]]:
    own = "".join(map(singular, name_words(table.name)))
    for column in table.columns:
        if column.is_unique or table.primary_key == [column.name]:
            name = "".join(name_words(column.name))
            if name in ("id", "code"):
                yield own + name, column.name
            elif name == f"{own[:1]}id" or (name.startswith(own) and name != own):
                yield name, column.name
