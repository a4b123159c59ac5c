"""Whether one text follows from another, by an exported natural language inference model."""

from functools import partial

import numpy as np

from citewell.models.graph import Graph
from citewell.models.protocols import Entailment
from citewell.models.scheduler import Scheduler


class LocalEntailer:
    def __init__(self, graph: Graph, scheduler: Scheduler) -> None:
        self._graph = graph
        self._scheduler = scheduler

    async def judge(self, premise: str, claim: str) -> Entailment:
        (entailment,) = await self._scheduler.map(partial(self._judge, premise), [claim])
        return entailment

    def _judge(self, premise: str, claim: str) -> Entailment:
        logits = self._graph.run(self._graph.tokenizer.encode(premise, claim))
        odds = np.exp(logits - logits.max())
        contradicted, entailed, _neutral = odds / odds.sum()
        return Entailment(float(entailed), float(contradicted))
