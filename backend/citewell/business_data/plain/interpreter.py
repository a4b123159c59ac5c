"""question -> linking -> phrasing -> planning -> compiling."""

import asyncio
import re
from collections.abc import Callable, Mapping, Sequence
from datetime import date
from functools import partial

from citewell.business_data.plain.catalog import Catalog
from citewell.business_data.plain.choosing import Candidate, Outcome, choose, fork
from citewell.business_data.plain.compiling import compile_query
from citewell.business_data.plain.english import GRAMMAR
from citewell.business_data.plain.follow_ups import refined, sounds_like_follow_up
from citewell.business_data.plain.guessing import Guess, Guesser, WordModels
from citewell.business_data.plain.linking import Linker, Links, Span
from citewell.business_data.plain.names import name_of
from citewell.business_data.plain.planning import TwoWaysError
from citewell.business_data.plain.readings import Reading, Unclear, Understood, Unrelated
from citewell.business_data.plain.request import Has, Request
from citewell.business_data.plain.wording import count_sentence, reading_words, sentence
from citewell.business_data.plain.words import tokens_of
from citewell.business_data.schema import Schema, StoredValues
from citewell.core.results import Choice

MOST_WORDS = 60
_MOST_FOLLOW_UPS = 12
_MOST_GUESSED = 2
_MOST_CHOICES = 4
_NO_QUERY = (
    "I know these words, but not how they make one query. Ask for a count, a total, an average, a list or a top few."
)


class Interpreter:
    def __init__(self, schema: Schema, values: StoredValues) -> None:
        self._catalog = Catalog(schema, values)
        self._linker = Linker(self._catalog)
        self._guesser = Guesser(self._catalog)
        self._verified = {_words(example.question): example for example in schema.examples}

    async def read(
        self, question: str, *, today: date, previous: Sequence[str] = (), models: WordModels | None = None
    ) -> Reading:
        question, words = " ".join(question.split()), _words(question)
        if example := self._verified.get(words):
            how = f"The verified question “{example.question}”."
            return Understood(example.sql, how, count_sentence, [example.question], is_verified=True)
        if len(words) > MOST_WORDS:
            return Unclear(f"With no chat model, a question about data can have {MOST_WORDS} words at most.", [], 0)
        links, guesses = await self._link(question, today, models)
        if links.unexplained():
            return await asyncio.to_thread(self._unexplained, links, guesses, today)
        last = await self._last_request(previous[:_MOST_FOLLOW_UPS], today, models)
        return await asyncio.to_thread(self._interpret, links, last, list(previous))

    async def _link(self, question: str, today: date, models: WordModels | None) -> tuple[Links, dict[str, Guess]]:
        links = await asyncio.to_thread(self._linker.link, question, today, {})
        unknown = [
            token.word for span in links.unexplained(trusts_guesses=False) for token in links.tokens[slice(*span)]
        ]
        if not models or not 0 < len(unknown) <= _MOST_GUESSED:
            return links, {}
        nouns = [
            word for word in unknown if word in question[:1].lower() + question[1:] and _may_be_a_noun(word, question)
        ]
        guesses = {word: await self._guesser.guess(word, links.tables(), models) for word in nouns}
        if meanings := {word: guess.meanings for word, guess in guesses.items() if guess.meanings}:
            links = await asyncio.to_thread(self._linker.link, question, today, meanings)
        return links, guesses

    async def _last_request(self, thread: Sequence[str], today: date, models: WordModels | None) -> Request | None:
        """Read again, so that a stored conversation holds only text, and follows the policy as it is now."""
        last = None
        for text in thread:
            links, _ = await self._link(text, today, models)
            outcome = await asyncio.to_thread(choose, links, self._catalog, _refiner(last, text))
            if not outcome.candidates:
                return None
            last = outcome.candidates[0].request
        return last if len(thread) < _MOST_FOLLOW_UPS else None

    def _interpret(self, links: Links, last: Request | None, thread: list[str]) -> Reading:
        question = links.question
        attempts = [None, last] if last else [None]
        outcomes = []
        for earlier in reversed(attempts) if sounds_like_follow_up(question) else attempts:
            outcomes.append(outcome := choose(links, self._catalog, _refiner(earlier, question)))
            if len(outcome.candidates) == 1:
                return self._understood(outcome.candidates[0], [*(thread if earlier else []), question])
            if outcome.candidates:
                return self._tie(links, outcome.candidates)
        return _no_query(question, outcomes[0]) if links.tables() else Unrelated()

    def _understood(self, best: Candidate, thread: list[str]) -> Understood:
        catalog = self._catalog
        guessed = [
            f"“{each.text}” is taken as {name_of(each.sense, catalog)}."
            for each in best.mentions
            if each.meaning.is_guess
        ]
        words = " ".join([reading_words(best.query, catalog), *guessed])
        request, sql = best.request, compile_query(best.query, catalog)
        is_bare = not (request.amounts or request.groups or request.order or request.extreme or request.is_listed)
        is_bare = is_bare and len(thread) == 1 and all(isinstance(each, Has) for each in request.conditions)
        is_bare = is_bare and not any(re.match(r"total|how ", each.text.lower()) for each in best.mentions)
        # "And sick leave?" goes on from the turn before, which was not about this data.
        is_bare = is_bare or (len(thread) == 1 and re.match(r"and |(what|how) about ", thread[0].lower()) is not None)
        return Understood(sql, words, partial(sentence, best.query, catalog), thread, is_bare=is_bare)

    def _tie(self, links: Links, candidates: list[Candidate]) -> Unclear:
        if not (ways := fork(candidates, self._catalog)):
            readings = " Or: ".join(reading_words(each.query, self._catalog) for each in candidates[:2])
            return Unclear(f"This can be read in two ways, so please put it differently. Either: {readings}", [], 1)
        names = [name_of(each.sense, self._catalog) for each in ways[:_MOST_CHOICES]]
        span, text = (ways[0].first, ways[0].after), ways[0].text
        choices = [Choice(name[0].upper() + name[1:], links.rewritten(span, f"{text} [{name}]")) for name in names]
        return Unclear(f"“{text}” can mean more than one thing here. Which do you mean?", choices, 1)

    def _unexplained(self, links: Links, guesses: Mapping[str, Guess], today: date) -> Reading:
        spans = links.unexplained()
        meant = sum(token.word not in GRAMMAR for token in links.tokens)
        share = 1 - sum(after - first for first, after in spans) / meant
        named = ", ".join(f"“{links.text(span)}”" for span in spans[:_MOST_CHOICES])
        choices = self._replacements(links, spans[0], guesses, today) if len(spans) == 1 else []
        if not links.tables() and not choices:
            return Unrelated()
        return Unclear(f"I found no table, column or stored value for {named}.", choices, share)

    def _replacements(self, links: Links, span: Span, guesses: Mapping[str, Guess], today: date) -> list[Choice]:
        """Only those that can then be answered."""
        words = [token.word for token in links.tokens[slice(*span)]]
        near = self._linker.spelt_like(words) if len("".join(words)) > 3 else []
        near += guesses[words[0]].suggestions if len(words) == 1 and words[0] in guesses else []
        choices = [Choice(f"Use “{text}”", links.rewritten(span, text)) for text in dict.fromkeys(near)][:_MOST_CHOICES]
        if len(words) == 1 and words[0].endswith(("ed", "ing")):
            # No list of verbs is whole, and most of them only tie one table to another.
            choices.append(Choice(f"Leave out “{links.text(span)}”", " ".join(links.rewritten(span, "").split())))
        return [
            each for each in choices if choose(self._linker.link(each.question, today, {}), self._catalog).candidates
        ]


def _no_query(question: str, outcome: Outcome) -> Unclear:
    ways = outcome.failure.ways if isinstance(outcome.failure, TwoWaysError) else []
    bare = re.sub(r"[?.!]$", "", question)
    choices = [Choice(f"Through {way}", f"{bare} (through {way})") for way in dict.fromkeys(ways)]
    return Unclear(str(outcome.failure or _NO_QUERY), choices, 1 if outcome.failure else 0.6)


def _may_be_a_noun(word: str, question: str) -> bool:
    if not (word.isalpha() and word.isascii()):
        return False
    return not word.endswith(("ed", "ing")) and not re.search(rf"\b(?:we|they|I|you) {word}\b", question)


def _refiner(last: Request | None, text: str) -> Callable[[Request], Request]:
    return lambda request: refined(last, request, text) if last else request


def _words(text: str) -> tuple[str, ...]:
    return tuple(token.word for token in tokens_of(text))
