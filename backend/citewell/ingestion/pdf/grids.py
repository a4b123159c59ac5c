"""Tables whose cells are marked out by rules."""

from bisect import bisect
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence

from citewell.ingestion.pdf.spans import Cells, Span, rows_of, spans_of, usual_size, whole
from citewell.ingestion.pdf.words import Box, Word

_SLACK = 3
_MOST_RULES = 600
_LEAST_FILLED = 0.3

_Rule = tuple[float, float, float]
"""Its position, then where it starts and ends."""


def take_grids(words: list[Word], boxes: Sequence[Box]) -> tuple[list[Span], list[Word]]:
    """The tables, and the words outside them."""
    across = _merged(((top + low) / 2, left, right) for left, top, right, low in boxes if right - left > low - top)
    down = _merged(((left + right) / 2, top, low) for left, top, right, low in boxes if right - left < low - top)
    tables = []
    # More rules than that make a drawing.
    if len(across) + len(down) <= _MOST_RULES:
        for grid in sorted(_grids(across, down), key=lambda grid: grid.area):
            inside = [word for word in words if grid.holds(word)]
            if table := grid.table(inside):
                tables.append(table)
                words = [word for word in words if not grid.holds(word)]
    return tables, words


def _merged(rules: Iterable[_Rule]) -> list[_Rule]:
    lanes: list[list[_Rule]] = []
    for rule in sorted(rules):
        if lanes and rule[0] - lanes[-1][0][0] <= _SLACK:
            lanes[-1].append(rule)
        else:
            lanes.append([rule])
    merged: list[_Rule] = []
    for lane in lanes:
        position = lane[0][0]
        for _, start, end in sorted(lane, key=lambda rule: rule[1]):
            if merged and merged[-1][0] == position and start <= merged[-1][2] + _SLACK:
                merged[-1] = position, merged[-1][1], max(end, merged[-1][2])
            else:
                merged.append((position, start, end))
    return [rule for rule in merged if rule[2] - rule[1] > 2 * _SLACK]


def _grids(across: list[_Rule], down: list[_Rule]) -> Iterator["_Grid"]:
    groups: list[tuple[set[_Rule], list[_Rule]]] = []
    for upright in down:
        x, top, bottom = upright
        met = {
            rule
            for rule in across
            if top - _SLACK <= rule[0] <= bottom + _SLACK and rule[1] - _SLACK <= x <= rule[2] + _SLACK
        }
        if met:
            joined = [group for group in groups if not met.isdisjoint(group[0])]
            groups = [group for group in groups if met.isdisjoint(group[0])]
            uprights = [upright, *(rule for group in joined for rule in group[1])]
            groups.append((met.union(*(group[0] for group in joined)), uprights))
    return (_Grid(list(level), uprights) for level, uprights in groups)


class _Grid:
    def __init__(self, across: list[_Rule], down: list[_Rule]) -> None:
        self._xs, self._ys = _borders(down, across), _borders(across, down)
        self._across, self._down = _by_position(across), _by_position(down)
        self.area = (self._xs[-1] - self._xs[0]) * (self._ys[-1] - self._ys[0])

    def holds(self, word: Word) -> bool:
        return (
            self._ys[0] < (word.top + word.bottom) / 2 < self._ys[-1]
            and self._xs[0] < (word.left + word.right) / 2 < self._xs[-1]
        )

    def table(self, words: list[Word]) -> Span | None:
        """None for a frame, a chart or a table that is only partly ruled."""
        held: defaultdict[tuple[int, int], list[Word]] = defaultdict(list)
        for word in words:
            row = bisect(self._ys, (word.top + word.bottom) / 2) - 1
            held[self._origin(row, bisect(self._xs, (word.left + word.right) / 2) - 1)].append(word)
        rows, columns = (sorted({place[axis] for place in held}) for axis in (0, 1))
        if len(columns) < 2 or len(held) < _LEAST_FILLED * len(rows) * len(columns):
            return None
        lines = {place: rows_of(spans_of(inside)) for place, inside in held.items()}
        split = sum(len(line) > 1 for cell in lines.values() for line in cell)
        if _lacks_row_rules([[len(lines.get((row, column), ())) for column in columns] for row in rows]) or (
            split > 2 and split > 0.4 * sum(map(len, lines.values()))
        ):
            return None
        cells: Cells = []
        for row in rows:
            origins = [self._origin(row, column) for column in columns]
            # A merged cell holds for every row that it covers, and for every column that has a name of its own.
            shown = [
                origin[1] == column or (origin[1] > columns[0] and (rows[0], column) in held)
                for origin, column in zip(origins, columns, strict=True)
            ]
            texts = ([whole(line).text for line in lines.get(origin, ())] for origin in origins)
            cells += _unstacked([text if show else [] for text, show in zip(texts, shown, strict=True)])
        spans = [span for cell in lines.values() for line in cell for span in line]
        bold = all(span.bold for (row, _), cell in lines.items() if row == rows[0] for span in cell[0])
        text = "\n".join(span.text for span in spans)
        return Span(text, self._xs[0], self._ys[0], self._xs[-1], self._ys[-1], usual_size(spans), bold, cells)

    def _origin(self, row: int, column: int) -> tuple[int, int]:
        """The top left of the merged cell that covers this place."""
        while column and not _covers(self._down[self._xs[column]], (self._ys[row] + self._ys[row + 1]) / 2):
            column -= 1
        while row and not _covers(self._across[self._ys[row]], (self._xs[column] + self._xs[column + 1]) / 2):
            row -= 1
        return row, column


def _unstacked(row: list[list[str]]) -> Cells:
    """Numbers that stand one above another, in several cells alike, are rows with no rule between them."""
    stacks = [cell for cell in row if len(cell) > 1]
    numeric = sum(not any(map(str.isalpha, "".join(cell))) and len(cell[-1]) > 2 for cell in stacks)
    if numeric < 2 or any(len(cell) != len(stacks[0]) for cell in stacks):
        return [row]
    return [[cell[index : index + 1] if len(cell) > 1 else cell for cell in row] for index in range(len(stacks[0]))]


def _lacks_row_rules(line_counts: list[list[int]]) -> bool:
    return len(line_counts) <= 3 and any(min(row) >= 4 for row in line_counts)


def _borders(rules: list[_Rule], crossing: list[_Rule]) -> list[float]:
    """A table may be open at its sides, where only the ends of the crossing rules mark it."""
    borders = sorted({rule[0] for rule in rules})
    start, end = min(rule[1] for rule in crossing), max(rule[2] for rule in crossing)
    return [start] * (start < borders[0] - _SLACK) + borders + [end] * (end > borders[-1] + _SLACK)


def _by_position(rules: list[_Rule]) -> defaultdict[float, list[_Rule]]:
    found = defaultdict(list)
    for rule in rules:
        found[rule[0]].append(rule)
    return found


def _covers(rules: list[_Rule], point: float) -> bool:
    return any(start <= point <= end for _, start, end in rules)
