"""Links each stretch of a question to all that it may mean, and lists the likeliest ways to read the whole."""

import difflib
import heapq
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from datetime import date
from itertools import count

from citewell.business_data.plain.catalog import Catalog
from citewell.business_data.plain.english import GRAMMAR, REVENUE
from citewell.business_data.plain.lexicon import Lexicon
from citewell.business_data.plain.names import name_of, table_of
from citewell.business_data.plain.numbers import numbers_in
from citewell.business_data.plain.patterns import patterns_in
from citewell.business_data.plain.periods import periods_in
from citewell.business_data.plain.senses import Entity, Meaning, Mention, Sense, Unknown, Value
from citewell.business_data.plain.value_index import ValueIndex
from citewell.business_data.plain.words import Token, singular, tokens_of

Span = tuple[int, int]

_LONGEST_NAME, _LONGEST_VALUE = 5, 16
_MOST_MEANINGS = 8
_EACH_MENTION = 0.5
"""So that one long match beats several short ones."""
_QUOTES = "\"“”'‘’«»"
_VERB_ENDINGS = ("ed", "ing", "born", "sold", "bought", "buy", "sell")


class Links:
    """Of one question."""

    def __init__(self, question: str, tokens: list[Token], meanings: dict[Span, list[Meaning]]) -> None:
        self.question = question
        self.tokens = tokens
        self.meanings = meanings

    def text(self, span: Span) -> str:
        return self.question[self.tokens[span[0]].start : self.tokens[span[1] - 1].end]

    def rewritten(self, span: Span, text: str) -> str:
        return self.question[: self.tokens[span[0]].start] + text + self.question[self.tokens[span[1] - 1].end :]

    def tokens_within(self, start: int, end: int) -> Span | None:
        inside = [index for index, token in enumerate(self.tokens) if start <= token.start and token.end <= end]
        return (inside[0], inside[-1] + 1) if inside else None

    def settle(self, span: Span, meanings: list[Meaning]) -> None:
        """No other phrase may then take any of its words."""
        for other in [other for other in self.meanings if other[0] < span[1] and other[1] > span[0]]:
            del self.meanings[other]
        self.meanings[span] = meanings

    def unexplained(self, *, trusts_guesses: bool = True) -> list[Span]:
        """The fewest words that must be passed over to get through the question, with neighbours joined."""
        best: list[list[int]] = [[]]
        for after in range(1, len(self.tokens) + 1):
            spans_meant = ((first, self.meanings.get((first, after), [])) for first in range(after))
            ways = [best[first] for first, found in spans_meant if any(trusts_guesses or not m.is_guess for m in found)]
            best.append(min([*ways, [*best[-1], after - 1]], key=len))
        spans: list[Span] = []
        for index in best[-1]:
            spans.append((spans.pop()[0] if spans and spans[-1][1] == index else index, index + 1))
        return spans

    def tables(self) -> set[str]:
        return {table for each in self.meanings.values() for meaning in each if (table := table_of(meaning.sense))}

    def readings(self) -> Iterator[tuple[float, list[Mention]]]:
        """Cheapest first."""
        starting: defaultdict[int, list[Mention]] = defaultdict(list)
        for span, meanings in self.meanings.items():
            word = self.tokens[span[1] - 1].word
            is_plural, is_verb = singular(word) != word, word.endswith(_VERB_ENDINGS)
            is_set_off = self.question[: self.tokens[span[0]].start].rstrip().endswith((",", ";", ":", "?"))
            starting[span[0]] += [Mention(*span, self.text(span), m, is_plural, is_verb, is_set_off) for m in meanings]
        rest = {len(self.tokens): 0.0}
        for first in reversed(range(len(self.tokens))):
            if costs := [_cost(each) + rest[each.after] for each in starting[first] if each.after in rest]:
                rest[first] = min(costs)
        order = count()
        queue: list[tuple[float, int, float, list[Mention]]] = [(rest[0], 0, 0, [])] if 0 in rest else []
        while queue:
            _, _, cost, mentions = heapq.heappop(queue)
            position = mentions[-1].after if mentions else 0
            if position == len(self.tokens):
                yield cost, mentions
            for each in starting[position]:
                if each.after in rest:
                    spent = cost + _cost(each)
                    heapq.heappush(queue, (round(spent + rest[each.after], 3), -next(order), spent, [*mentions, each]))


class Linker:
    def __init__(self, catalog: Catalog) -> None:
        self.values = ValueIndex(catalog)
        self._catalog = catalog
        self._lexicon = Lexicon(catalog)

    def link(self, question: str, today: date, guesses: Mapping[str, Sequence[Meaning]]) -> Links:
        """`guesses` are for words that nothing else explains."""
        tokens = tokens_of(question)
        links = Links(question, tokens, defaultdict(list))
        for first in range(len(tokens)):
            for after in range(first + 1, min(first + _LONGEST_VALUE, len(tokens)) + 1):
                words = [token.word for token in tokens[first:after]]
                named = self._lexicon.meanings(words) if len(words) <= _LONGEST_NAME else []
                if found := [*named, *self._stored(links, (first, after), is_named=bool(named))]:
                    links.meanings[first, after] = found
        literals: list[tuple[int, int, Sense]] = [*periods_in(question, today), *numbers_in(question)]
        for start, end, sense in literals:
            if inside := links.tokens_within(start, end):
                links.meanings[inside].append(Meaning(sense))
        for start, end, pattern in patterns_in(question):
            if inside := links.tokens_within(start, end):
                links.settle(inside, [Meaning(pattern)])
        _drop_misleading(links)
        meant = {each.sense for meanings in links.meanings.values() for each in meanings}
        for index, token in enumerate(tokens):
            if token.word in guesses:
                links.meanings[index, index + 1] += [each for each in guesses[token.word] if each.sense not in meant]
        self._follow_pins(links)
        self._prune(links)
        return links

    def spelt_like(self, words: list[str]) -> list[str]:
        """Names and stored values that these words may be a slip of the pen for."""
        tables = self._catalog.tables.values()
        names = {table.noun for table in tables} | {" ".join(c.words) for t in tables for c in t.columns.values()}
        near = difflib.get_close_matches(" ".join(words), [*names, *REVENUE[:2], "average"], n=2, cutoff=0.75)
        return near + self.values.similar(words)

    def _stored(self, links: Links, span: Span, *, is_named: bool) -> list[Meaning]:
        words, text = [token.word for token in links.tokens[slice(*span)]], links.text(span)
        start = links.tokens[span[0]].start
        is_quoted = start > 0 and links.question[start - 1] in _QUOTES
        is_marked = is_quoted or (text != text.lower() and (span[0] > 0 or text[1:] != text[1:].lower()))
        is_ordinary = all(word in GRAMMAR or self._lexicon.meanings([word]) for word in words)
        if GRAMMAR.issuperset(words) and not is_marked and links.question[max(start - 4, 0) : start + 2] != "the us":
            return []
        whole = self.values.meanings(words)
        if is_marked and whole and GRAMMAR.issuperset(words) and len(text) > 1:
            return [replace(each, cost=each.cost - 3) for each in whole]
        cost = -1.0 * len(words) if is_marked else 0.8 if is_ordinary or is_named else 0
        cost += 1.5 * text.isdigit()
        if not whole and not is_ordinary and len(words) <= 4 and not GRAMMAR.intersection({words[0], words[-1]}):
            return [] if text.isdigit() else self.values.partial(words, in_names=is_marked)
        # Among thousands of names, some are everyday words.
        is_bare = len(words) == 1 and not is_marked and text.isalpha()
        found = []
        for each in whole:
            is_doubtful = is_bare and self.values.is_one_of_many(each)
            if not is_doubtful or (not is_ordinary and self.values.is_spelt(each, words[0])):
                found.append(replace(each, cost=each.cost + cost, is_hint=is_doubtful))
        return found

    def _follow_pins(self, links: Links) -> None:
        """A phrase followed by one of its meanings in square brackets has that meaning alone."""
        for (first, after), meanings in list(links.meanings.items()):
            end = links.tokens[after - 1].end
            if not links.question.startswith(" [", end) or (close := links.question.find("]", end)) < 0:
                continue
            pin = links.question[end + 2 : close]
            if pinned := [each for each in meanings if name_of(each.sense, self._catalog) == pin]:
                span = first, sum(token.start < close for token in links.tokens)
                links.settle(span, [replace(each, cost=0, is_guess=False) for each in pinned])

    def _prune(self, links: Links) -> None:
        """In a wide schema, a common name keeps only its meanings near the tables that the question points to."""
        near: set[str | None] = {None}
        for meanings in links.meanings.values():
            if len({table_of(each.sense) for each in meanings}) <= _MOST_MEANINGS:
                near |= {table_of(each.sense) for each in meanings if isinstance(each.sense, Entity | Value)}
        around = {step.table for table in near if table for step in self._catalog.joins.steps_from(table)}
        for span, meanings in links.meanings.items():
            cheapest = {each.sense: each for each in sorted(meanings, key=lambda each: (-each.is_hint, -each.cost))}
            ranked = sorted(
                cheapest.values(),
                key=lambda each: (
                    each.cost + (0 if table_of(each.sense) in near else 1 if table_of(each.sense) in around else 2)
                ),
            )
            links.meanings[span] = ranked[:_MOST_MEANINGS]


def _drop_misleading(links: Links) -> None:
    """What "we spent" is not what others spent with us, unless the schema has a name for it."""
    for span, meanings in list(links.meanings.items()):
        if any(isinstance(each.sense, Unknown) for each in meanings):
            del links.meanings[span]
            verb = span[1] - 1, span[1]
            links.meanings[verb] = [each for each in links.meanings[verb] if not _is_about_sales(each)]


def _is_about_sales(meaning: Meaning) -> bool:
    return getattr(meaning.sense, "name", "") == "revenue" or (meaning.is_hint and isinstance(meaning.sense, Entity))


def _cost(mention: Mention) -> float:
    return mention.meaning.cost + _EACH_MENTION
