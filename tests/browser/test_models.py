import asyncio

import pytest
from playwright.async_api import expect

from citewell.models.manifest import MULTILINGUAL_EMBEDDER, MULTILINGUAL_RERANKER
from tests.browser.actions import button, open_admin
from tests.support.chat_server import scripted_chat
from tests.support.embeddings import embedding_service


async def choose_provider(page, card, name):
    await card.get_by_label("Provider").click(force=True)
    await page.locator(".n-base-select-option").get_by_text(name, exact=True).click()


@pytest.mark.slow
async def test_admin_connects_tests_and_disconnects_a_chat_model(page, server):
    async with scripted_chat() as service:
        service.script("OK")
        await open_admin(page, "/admin/models")
        card = page.get_by_role("form", name="Chat model")
        await button(card, "Connect a model").click()
        await choose_provider(page, card, "vLLM")
        await card.get_by_label("Model", exact=True).fill("scripted")
        await card.get_by_label("Address").fill(service.url)
        await card.get_by_label("API key").fill("sk-0123456789abcdef")
        await card.get_by_label("Context window").fill("8192")
        await button(card, "Test").click()
        await expect(card.get_by_text("It works")).to_be_visible()
        await button(card, "Save").click()
        await expect(card.get_by_label("API key")).to_have_value("sk-0****cdef")
        assert (await server.backend.models.chat()).context_tokens == 8192

        await button(card, "Disconnect").click()
        await expect(card.get_by_text("answers quote the documents")).to_be_visible()


@pytest.mark.slow
async def test_admin_tests_a_service_and_watches_the_index_switch_to_it(page, admin):
    await admin.upload("parcels.txt", "The front desk signs for parcels.")
    async with embedding_service() as service:
        _, release = service.hold("alpha-64", "parcels")
        await open_admin(page, "/admin/models")
        card = page.get_by_role("form", name="Embedding model")
        await choose_provider(page, card, "OpenAI or a compatible service")
        await card.get_by_label("Model", exact=True).fill("alpha-64")
        await card.get_by_label("Address").fill(service.url)
        await card.get_by_label("API key").fill("sk-0123456789abcdef")
        await button(card, "Test").click()
        await expect(page.get_by_text("It works: 64 dimensions")).to_be_visible()

        await button(card, "Save").click()
        await expect(page.get_by_text("Rebuilding with alpha-64: 0 of 1")).to_be_visible()
        await expect(card.get_by_label("API key")).to_have_value("sk-0****cdef")
        release.set()
        await expect(page.get_by_role("heading", name="alpha-64")).to_be_visible()


@pytest.mark.slow
async def test_admin_chooses_the_multilingual_preset_in_one_step(page, models):
    await asyncio.gather(models.embedder(MULTILINGUAL_EMBEDDER), models.reranker(MULTILINGUAL_RERANKER))
    await open_admin(page, "/admin/models")
    card = page.get_by_role("form", name="Languages")
    await expect(card.get_by_role("status")).to_have_text("The English preset is chosen.")

    await button(card, "Use the multilingual preset").click()

    await expect(card.get_by_role("status")).to_have_text("The multilingual preset is chosen.")
    for name, model in [("Embedding model", MULTILINGUAL_EMBEDDER), ("Reranker", MULTILINGUAL_RERANKER)]:
        await expect(page.get_by_role("form", name=name).get_by_label("Model", exact=True)).to_have_value(model)
