"""Answer spans from an exported extractive question-answering model."""

from collections.abc import Sequence
from functools import partial

import numpy as np
from tokenizers import Encoding

from citewell.models.graph import Graph
from citewell.models.protocols import Span
from citewell.models.scheduler import Scheduler
from citewell.models.score_cache import cached

_MAX_QUESTION_TOKENS = 64
_MAX_SPAN_TOKENS = 40
_WINDOW_OVERLAP = 96
_RIVAL_LOGITS = 5.5
_NOTHING = Span(0, 0, -100.0)


class LocalReader:
    def __init__(self, graph: Graph, scheduler: Scheduler) -> None:
        self._graph = graph
        self._scheduler = scheduler
        self.name = graph.manifest.name
        # A long passage is read in overlapping windows, not cut off.
        graph.tokenizer.no_truncation()
        self._room = graph.manifest.max_tokens - graph.tokenizer.num_special_tokens_to_add(is_pair=True)

    def understands(self, text: str) -> bool:
        return self._graph.understands(text)

    async def read(self, question: str, passages: Sequence[str], *, titles: Sequence[str]) -> list[Span]:
        shortened, pairs = self._shorten(question), list(zip(titles, passages, strict=True))
        compute = partial(self._scheduler.map, lambda pair: self._read(shortened, *pair), pairs)
        return await cached(self._graph.identity, (shortened, pairs), list[Span], compute)

    def _shorten(self, text: str) -> str:
        """A long message tends to end with its question, and a heading path with its subject."""
        offsets = self._offsets(text)
        return text[offsets[-_MAX_QUESTION_TOKENS][0] :] if len(offsets) > _MAX_QUESTION_TOKENS else text

    def _offsets(self, text: str) -> list[tuple[int, int]]:
        return list(self._graph.tokenizer.encode(text, add_special_tokens=False).offsets)

    def _read(self, question: str, title: str, passage: str) -> Span:
        title = self._shorten(title)
        offsets = self._offsets(passage)
        # Text cut at a token's edge can tokenise a little longer, hence the few spare tokens.
        width = self._room - len(self._offsets(question)) - len(self._offsets(title)) - 8
        best = _NOTHING
        for first in range(0, len(offsets), width - _WINDOW_OVERLAP):
            window = offsets[first : first + width]
            start, end = window[0][0], window[-1][1]
            span = self._best_span(self._graph.tokenizer.encode(question, title + passage[start:end]), len(title))
            if span.score > best.score:
                best = Span(start + span.start, start + span.end, span.score, tuple(start + at for at in span.rivals))
            if first + width >= len(offsets):
                break
        return best

    def _best_span(self, encoding: Encoding, skipped: int) -> Span:
        offsets = [(start - skipped, end - skipped) for start, end in encoding.offsets]
        inside = np.flatnonzero(
            [sequence == 1 and start >= 0 for sequence, (start, _) in zip(encoding.sequence_ids, offsets, strict=True)]
        )
        if not inside.size:
            return _NOTHING
        logits = self._graph.run(encoding)
        scores = logits[inside, 0][:, None] + logits[inside, 1][None, :]
        lengths = inside[None, :] - inside[:, None]
        scores[(lengths < 0) | (lengths >= _MAX_SPAN_TOKENS)] = -np.inf
        first, last = np.unravel_index(scores.argmax(), scores.shape)
        behind = scores[first, last] - scores.max(axis=1)
        rivals = tuple(offsets[inside[at]][0] for at in behind.argsort() if at != first and behind[at] < _RIVAL_LOGITS)
        # The first token's logits stand for "no answer".
        score = float(scores[first, last] - logits[0].sum())
        return Span(offsets[inside[first]][0], offsets[inside[last]][1], score, rivals)
