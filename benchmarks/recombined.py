"""Any number of passages, recombined from the sentences of real corpora, with vectors in the real embedder's space."""

import gzip
import json
import random
from collections import Counter
from collections.abc import Iterator
from itertools import chain
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from benchmarks import questions
from citewell.core.sentences import sentence_spans
from citewell.knowledge.index import NewChunk
from citewell.knowledge.terms import index_terms
from citewell.models.protocols import Embedder, Vectors

BATCH = 10_000
"""Each batch has a seed of its own, so a small corpus is the beginning of a large one."""
_SLOTS, _NEIGHBOURS = 6, 30
_SOURCE_SENTENCES = 12

Numbers = NDArray[np.int64]


class Sources:
    """Abstracts and stretches of pages. Their sentences are numbered from 1: number 0 fills an unused slot."""

    def __init__(self, data: Path) -> None:
        self.sentences, self._openings, starts = [""], [], []
        for text in chain(_abstracts(data / "scifact"), _abstracts(data / "cranfield"), _pages(data / "handbook")):
            split = (text[start:end].split() for start, end in sentence_spans(text))
            kept = [" ".join(words) for words in split if 4 <= len(words) <= 60]
            for start in range(0, len(kept), _SOURCE_SENTENCES):
                starts.append(len(self.sentences))
                self._openings.append(kept[start])
                self.sentences += kept[start : start + _SOURCE_SENTENCES]
        self.starts = np.array(starts)
        self.sizes = np.diff([*starts, len(self.sentences)])
        self.terms = [index_terms(sentence) for sentence in self.sentences]

    async def vectors(self, embedder: Embedder, kept_at: Path) -> Vectors:
        try:
            return np.asarray(np.load(kept_at))
        except FileNotFoundError:
            np.save(kept_at, vectors := await embedder.embed_passages(self._openings))
            return vectors


class Recombined:
    """A passage is two to six sentences, about half from one source and the rest from the sources most like it."""

    def __init__(self, sources: Sources, vectors: Vectors) -> None:
        self._sources, self._vectors = sources, vectors
        blocks = (vectors[start : start + 1000] @ vectors.T for start in range(0, len(vectors), 1000))
        nearest = [np.sort(np.argpartition(-block, _NEIGHBOURS)[:, :_NEIGHBOURS]) for block in blocks]
        self._neighbours = np.concatenate(nearest)

    def sentences(self, batch: int) -> Numbers:
        """A row of sentence numbers for each passage."""
        chance, shape = np.random.default_rng([batch, 0]), (BATCH, _SLOTS)
        own = chance.integers(len(self._vectors), size=(BATCH, 1))
        others = self._neighbours[own, chance.integers(_NEIGHBOURS, size=shape)]
        sources = np.where(chance.random(shape) < 0.5, own, others)
        numbers = self._sources.starts[sources] + chance.integers(self._sources.sizes[sources])
        return np.where(np.arange(_SLOTS) < chance.integers(2, _SLOTS + 1, size=(BATCH, 1)), numbers, 0)

    def chunks(self, batch: int) -> list[NewChunk]:
        # A made-up name in each, by Zipf's law, keeps the vocabulary growing with the corpus.
        ranks = np.exp(np.random.default_rng([batch, 1]).uniform(5, 16, BATCH)).astype(int)
        names = [f"qx{rank}k".translate(str.maketrans("0123456789", "bcfghjkmpz")) for rank in ranks]
        sentences, terms = self._sources.sentences, self._sources.terms
        return [
            NewChunk(
                (),
                None,
                " ".join([*(sentences[each] for each in row if each), name]),
                [*chain.from_iterable(terms[each] for each in row), name],
            )
            for row, name in zip(self.sentences(batch).tolist(), names, strict=True)
        ]

    def vectors(self, batch: int) -> Vectors:
        """The mean of a passage's sources, moved by the difference of two others, which varies as real vectors do."""
        numbers = self.sentences(batch)
        sources = np.searchsorted(self._sources.starts, numbers, side="right") - 1
        weights = ((numbers > 0) / (numbers > 0).sum(axis=1, keepdims=True)).astype(np.float32)
        towards, away = np.random.default_rng([batch, 2]).integers(len(self._vectors), size=(2, BATCH))
        mixed = np.einsum("ps,psd->pd", weights, self._vectors[sources])
        mixed += 0.25 * (self._vectors[towards] - self._vectors[away])
        unit = mixed / np.linalg.norm(mixed, axis=1, keepdims=True)
        return np.asarray(unit.astype(np.float16), dtype=np.float32)

    def lengths(self, sentences: Numbers) -> Numbers:
        return np.asarray(np.array([len(terms) for terms in self._sources.terms])[sentences].sum(axis=1) + 1)

    def occurrences(self, wanted: set[str]) -> dict[str, NDArray[np.uint8]]:
        """How often each sentence holds each of these terms."""
        counts = {term: np.zeros(len(self._sources.terms), np.uint8) for term in wanted}
        for number, terms in enumerate(self._sources.terms):
            for term, count in Counter(each for each in terms if each in wanted).items():
                counts[term][number] = count
        return counts


def real_questions(data: Path, count: int, *, seed: int) -> list[str]:
    """From the three corpora in turn."""
    chance = random.Random(seed)
    asked = [
        [json.loads(line)["text"] for line in (data / name / "queries.jsonl").read_text(encoding="utf-8").splitlines()]
        for name in ("scifact", "cranfield")
    ]
    asked.append([question.text for question in questions.load(data / "handbook")[1]])
    return list(chain.from_iterable(zip(*(chance.sample(each, len(each)) for each in asked), strict=False)))[:count]


def _abstracts(folder: Path) -> Iterator[str]:
    for row in map(json.loads, gzip.decompress((folder / "corpus.jsonl.gz").read_bytes()).splitlines()):
        yield row["text"] if row["text"].startswith(row["title"]) else f"{row['title']}\n\n{row['text']}"


def _pages(folder: Path) -> Iterator[str]:
    return (content.decode() for _, content in questions.load(folder)[0])
