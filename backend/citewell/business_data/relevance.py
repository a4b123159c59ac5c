"""Which tables and stored values a question is about, in a schema too large to show to a model."""

import math
import re
from collections import Counter, defaultdict, deque
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from citewell.business_data.schema import Example, Schema, StoredValues, Table
from citewell.knowledge.terms import content_terms, words_in

_NAME, _VALUE, _COLUMN, _DESCRIPTION = 4.0, 2.0, 1.0, 0.6
_MOST_NAMED = 6
_MOST_TABLES = 14
# A schema this small is shown whole, since a model links words that no stem does.
_SMALL_SCHEMA = 40
_LONGEST_PATH = 3
_LONGEST_VALUE_WORDS = 8
_MOST_MENTIONS = 20
_MOST_EXAMPLES = 3
_WORD_BORDER = re.compile(r"[\W_]+|(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])")


@dataclass(frozen=True)
class Mention:
    """A stored value that the question names."""

    table: str
    column: str
    value: str


@dataclass(frozen=True)
class Relevant:
    tables: list[Table]
    """Likeliest first."""
    terms: frozenset[str]
    mentions: list[Mention]
    examples: list[Example]
    score: float
    """How well the schema fits the question, comparable between schemas. 0 when no word of it does."""


def name_terms(*names: str) -> set[str]:
    return set(content_terms(_WORD_BORDER.sub(" ", " ".join(names)).lower()))


class TableIndex:
    def __init__(self, schema: Schema, values: StoredValues) -> None:
        self.schema = schema
        self.values = values
        self._tables = {table.full_name: table for table in schema.tables}
        self._weights: defaultdict[str, dict[str, float]] = defaultdict(dict)
        self._neighbours: defaultdict[str, list[str]] = defaultdict(list)
        self._mentions: defaultdict[tuple[str, ...], list[Mention]] = defaultdict(list)
        self._examples = [(example, set(content_terms(example.question))) for example in schema.examples]
        for table in schema.tables:
            self._add_table(table)
        for measure in schema.measures:
            self._add(measure.table, name_terms(measure.name, *measure.synonyms), _NAME)
        # A table's own references come first: they hold the names that its rows go by.
        for join in schema.joins:
            self._neighbours[join.table].append(join.to_table)
        for join in schema.joins:
            self._neighbours[join.to_table].append(join.table)
        for (name, column), stored in values.items():
            for value in stored.values:
                if 0 < len(words := words_in(value)) <= _LONGEST_VALUE_WORDS:
                    self._mentions[tuple(words)].append(Mention(name, column, value))

    def find(self, question: str, *, in_use: Sequence[Table] = ()) -> Relevant:
        """`in_use` are the tables of the query that this question may refine."""
        terms = frozenset(content_terms(question)) | name_terms(question)
        mentions = self._mentioned(question)
        # A figure in a question is a year or a limit, and seldom the number in a table's name.
        evidence = [self._weights[term] for term in sorted(terms) if term in self._weights and not term.isdigit()]
        evidence += [{mention.table: _VALUE for mention in same} for same in mentions]
        named = self._explaining(evidence)
        chosen = dict.fromkeys([*named, *(table.full_name for table in in_use)])
        core = list(chosen)
        chosen |= dict.fromkeys(name for other in core[1:] for name in self._path(core[0], other))
        scores = self._scores(evidence)
        chosen |= dict.fromkeys(name for each in list(chosen) for name in self._neighbours[each])
        if len(self._tables) <= _SMALL_SCHEMA or not chosen:
            chosen |= dict.fromkeys(
                sorted(self._tables, key=lambda name: (-scores[name], -len(self._neighbours[name])))
            )
        else:
            rivals = [name for name, score in scores.most_common(_MOST_TABLES) if 2 * score > scores[core[0]]]
            chosen = dict.fromkeys([*chosen, *rivals][: max(_MOST_TABLES, len(core))])
        return Relevant(
            [self._tables[name] for name in chosen if name in self._tables][:_SMALL_SCHEMA],
            terms,
            [mention for same in mentions for mention in same if mention.table in chosen][:_MOST_MENTIONS],
            self._nearest_examples(terms),
            sum(max(weights.values()) for weights in evidence),
        )

    def verified(self, question: str) -> Example | None:
        """The same question, but for case, spacing and the mark that ends it."""
        asked = _bare(question)
        return next((example for example in self.schema.examples if _bare(example.question) == asked), None)

    def _add_table(self, table: Table) -> None:
        for name in (table.name, *table.synonyms):
            # "orders" is a better match for a question about orders than "orders_archive_2019" is.
            terms = name_terms(name)
            self._add(table.full_name, terms, _COLUMN + _NAME / max(len(terms), 1))
        columns = table.columns
        self._add(table.full_name, name_terms(*(name for c in columns for name in (c.name, *c.synonyms))), _COLUMN)
        self._add(table.full_name, name_terms(table.description, *(c.description for c in columns)), _DESCRIPTION)

    def _add(self, table: str, terms: Iterable[str], weight: float) -> None:
        for term in terms:
            self._weights[term][table] = max(weight, self._weights[term].get(table, 0))

    def _mentioned(self, question: str) -> list[list[Mention]]:
        words, telling = words_in(question), set(content_terms(question))
        phrases = dict.fromkeys(
            tuple(words[start : start + length])
            for length in range(_LONGEST_VALUE_WORDS, 0, -1)
            for start in range(len(words) - length + 1)
        )
        return [
            self._mentions[phrase]
            for phrase in phrases
            if phrase in self._mentions and (len(phrase) > 1 or (phrase[0] in telling and not phrase[0].isdigit()))
        ]

    def _scores(self, evidence: Sequence[dict[str, float]]) -> Counter[str]:
        scores: Counter[str] = Counter()
        for weights in evidence:
            rarity = math.log(1 + len(self._tables) / len(weights))
            for name, weight in weights.items():
                scores[name] += round(100 * weight * rarity)
        return scores

    def _explaining(self, evidence: Sequence[dict[str, float]]) -> list[str]:
        """Each next table is the one that best explains the words that are left."""
        named: list[str] = []
        while evidence and len(named) < _MOST_NAMED:
            scores = self._scores(evidence)
            near = {name for each in named for name in self._neighbours[each]}
            best = max(scores, key=lambda name: (scores[name] * (1 + (name in near)), len(self._neighbours[name])))
            named.append(best)
            evidence = [weights for weights in evidence if weights.get(best, 0) < max(weights.values())]
            evidence = [{name: weight for name, weight in each.items() if name != best} for each in evidence]
        return named

    def _path(self, start: str, goal: str) -> list[str]:
        paths, seen = deque([[start]]), {start}
        while paths and len(path := paths.popleft()) <= _LONGEST_PATH + 1:
            if path[-1] == goal:
                return path
            for name in self._neighbours[path[-1]]:
                if name not in seen:
                    seen.add(name)
                    paths.append([*path, name])
        return []

    def _nearest_examples(self, terms: frozenset[str]) -> list[Example]:
        near = [(len(own & terms) / len(own | terms), example) for example, own in self._examples if own & terms]
        return [example for _, example in sorted(near, key=lambda each: -each[0])[:_MOST_EXAMPLES]]


def _bare(question: str) -> str:
    return " ".join(question.casefold().split()).rstrip("?.!？。 ")
