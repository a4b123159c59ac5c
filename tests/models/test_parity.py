"""The int8 graphs against the libraries that the models were published for.

Each test imports its library, which would otherwise slow the start of every pytest process.
"""

import numpy as np
import pytest

QUESTION = "How many days of leave can I carry over?"
PASSAGES = [
    "Up to five days of unused leave carry over into the next year. The rest lapses on 31 March.",
    "Everyone gets 28 days of paid leave a year, and books it in the calendar.",
    "The café on the ground floor serves lunch from noon — naïve visitors queue at 12:30.",
    "Parking permits are issued by the front desk. " * 80,
]


pytestmark = pytest.mark.slow


async def test_embeddings_match_sentence_transformers(models):
    from sentence_transformers import SentenceTransformer

    embedder = await models.embedder()
    expected = SentenceTransformer(embedder.name, device="cpu").encode([QUESTION, *PASSAGES], normalize_embeddings=True)

    actual = np.vstack([await embedder.embed_query(QUESTION), await embedder.embed_passages(PASSAGES)])

    assert (expected * actual).sum(axis=1).min() > 0.97
    assert np.linalg.norm(actual, axis=1) == pytest.approx(1, abs=1e-4)


async def test_relevance_matches_sentence_transformers(models):
    import torch
    from sentence_transformers import CrossEncoder

    reranker = await models.reranker()
    pairs = [(QUESTION, passage) for passage in PASSAGES]
    expected = CrossEncoder(reranker.name, device="cpu").predict(pairs, activation_fn=torch.nn.Sigmoid())

    actual = await reranker.score(QUESTION, PASSAGES)

    assert actual == pytest.approx(expected.tolist(), abs=0.05)
    assert actual[0] > 0.9 > 0.01 > actual[2]


async def test_spans_match_transformers(models):
    import torch
    from transformers import AutoModelForQuestionAnswering, AutoTokenizer

    reader = await models.reader()
    inputs = AutoTokenizer.from_pretrained(reader.name)(QUESTION, PASSAGES[0], return_tensors="pt")
    with torch.no_grad():
        result = AutoModelForQuestionAnswering.from_pretrained(reader.name)(**inputs)
    starts, ends = result.start_logits[0], result.end_logits[0]

    (span,) = await reader.read(QUESTION, PASSAGES[:1], titles=[""])

    assert span.start == inputs.token_to_chars(int(starts.argmax())).start
    assert span.end == inputs.token_to_chars(int(ends.argmax())).end
    assert span.score == pytest.approx(float(starts.max() + ends.max() - starts[0] - ends[0]), abs=2)
