import httpx
import numpy as np
import pytest

from citewell.core.errors import UnavailableError
from citewell.models.remote_embedder import RemoteEmbedder
from citewell.models.service import Patience, Service
from tests.support.embeddings import embedding_service, vector_of


@pytest.fixture(scope="module")
async def client():
    async with httpx.AsyncClient(trust_env=False) as client:
        yield client


@pytest.fixture
async def service():
    async with embedding_service() as service:
        yield service


@pytest.fixture
def embedder(client, service):
    return lambda model="alpha-256": RemoteEmbedder(Service(client, service.url, None), model, 256, budget=None)


def unit(text):
    vector = vector_of("alpha-256", text)
    return vector / np.linalg.norm(vector)


async def test_vectors_come_in_order_and_normalised_from_a_service_that_takes_small_batches(service, embedder):
    service.script = lambda call: len(call.texts) > 10 and (400, {"error": "batch size is invalid"})
    texts = [f"text {number}" for number in range(70)]
    assert await embedder().embed_passages(texts) == pytest.approx(np.array([unit(text) for text in texts]), abs=1e-6)
    assert max(len(call.texts) for call in service.calls) == 32


async def test_a_text_that_is_too_long_for_the_service_is_embedded_whole_in_pieces(service, embedder):
    service.script = lambda call: max(map(len, call.texts)) > 250 and (413, {"error": "too many tokens"})
    (vector,) = await embedder().embed_passages(["start " * 60 + "end " * 90])
    assert min(vector @ unit("start"), vector @ unit("end")) > 0.5


async def test_e5_models_get_their_prefixes(service, embedder):
    await embedder("intfloat/multilingual-e5-256").embed_query("when")
    await embedder("intfloat/multilingual-e5-256").embed_passages(["nine"])
    assert [call.texts for call in service.calls] == [["query: when"], ["passage: nine"]]


async def test_a_busy_service_is_tried_again_when_it_says(service, embedder):
    replies = iter([(429, {}, {"retry-after": "1"}), (503, {}), None])
    service.script = lambda call: next(replies)
    await embedder().embed_passages(["text"])
    first, second, _ = service.calls
    assert second.at - first.at >= 0.99


@pytest.mark.parametrize("wait", ["600", "Fri, 01 Jan 2100 00:00:00 GMT"])
async def test_a_question_does_not_wait_out_a_long_pause(service, embedder, wait):
    service.script = lambda call: (429, {}, {"retry-after": wait})
    with pytest.raises(UnavailableError, match="429"):
        await embedder().embed_query("when")
    assert len(service.calls) == 1


async def test_a_silent_service_is_given_up_on(client, service):
    service.hold("alpha-8", "")
    payload = {"model": "alpha-8", "input": ["text"]}
    with pytest.raises(UnavailableError, match="did not answer"):
        await Service(client, service.url, None).post("/embeddings", payload, Patience(tries=2, seconds=0.2))


async def test_vectors_of_another_width_never_reach_the_index(embedder):
    with pytest.raises(UnavailableError, match="now gives 8 dimensions"):
        await embedder("alpha-8").embed_query("when")
