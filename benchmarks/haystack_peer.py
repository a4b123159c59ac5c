"""Citewell's pipeline in Haystack, with that library's defaults. `benchmarks.speed` runs it in Haystack's environment.

It reads the models, the settings and the chunks as one line of JSON, then a question a line, and answers each line
with how long it took.
"""

import json
import os
import sys
import time
from collections.abc import Callable
from importlib.metadata import version
from typing import Any

from haystack import Document, Pipeline
from haystack.components.joiners import DocumentJoiner
from haystack.components.retrievers.in_memory import InMemoryBM25Retriever, InMemoryEmbeddingRetriever
from haystack.document_stores.in_memory import InMemoryDocumentStore
from haystack_integrations.components.embedders.sentence_transformers import (
    SentenceTransformersDocumentEmbedder,
    SentenceTransformersTextEmbedder,
)
from haystack_integrations.components.rankers.sentence_transformers import SentenceTransformersSimilarityRanker
from haystack_integrations.components.readers.transformers import TransformersExtractiveReader


def build(store: InMemoryDocumentStore, setup: dict[str, Any]) -> Pipeline:
    pipeline = Pipeline()
    pipeline.add_component("embedder", SentenceTransformersTextEmbedder(model=setup["embedder"], progress_bar=False))
    pipeline.add_component("keywords", InMemoryBM25Retriever(store, top_k=setup["depth"]))
    pipeline.add_component("vectors", InMemoryEmbeddingRetriever(store, top_k=setup["depth"]))
    pipeline.add_component("fusion", DocumentJoiner(join_mode="reciprocal_rank_fusion", top_k=setup["candidates"]))
    pipeline.add_component("ranker", SentenceTransformersSimilarityRanker(model=setup["reranker"], top_k=setup["read"]))
    pipeline.add_component("reader", TransformersExtractiveReader(model=setup["reader"], top_k=1))
    pipeline.connect("embedder.embedding", "vectors.query_embedding")
    pipeline.connect("keywords", "fusion")
    pipeline.connect("vectors", "fusion")
    pipeline.connect("fusion", "ranker")
    pipeline.connect("ranker", "reader")
    pipeline.warm_up()
    return pipeline


def timed(work: Callable[..., Any], *arguments: Any) -> tuple[Any, dict[str, Any]]:
    began, cpu = time.perf_counter(), time.process_time()
    result = work(*arguments)
    return result, {"seconds": time.perf_counter() - began, "cpu": time.process_time() - cpu}


def main() -> None:
    # Whatever a library prints must not pass for a reply.
    replies = os.fdopen(os.dup(1), "w", buffering=1)
    os.dup2(2, 1)
    setup = json.loads(sys.stdin.readline())

    embedder = SentenceTransformersDocumentEmbedder(model=setup["embedder"], progress_bar=False)
    embedder.warm_up()
    embedder.run([Document(content="The office opens at nine.")])
    chunks = [Document(id=str(number), content=text) for number, text in enumerate(setup["chunks"])]
    embedded, took = timed(embedder.run, chunks)
    store = InMemoryDocumentStore()
    store.write_documents(embedded["documents"])
    pipeline = build(store, setup)
    print(json.dumps(took | {"version": version("haystack-ai")}), file=replies)

    for question in map(json.loads, sys.stdin):
        inputs = {name: {"query": question} for name in ("keywords", "ranker", "reader")}
        result, took = timed(pipeline.run, inputs | {"embedder": {"text": question}})
        passages = [answer.document.content for answer in result["reader"]["answers"] if answer.document]
        print(json.dumps(took | {"passage": "".join(passages[:1])}), file=replies)


if __name__ == "__main__":
    main()
