from playwright.async_api import expect

from tests.browser.actions import button, open_admin
from tests.support.embeddings import embedding_service


async def test_admin_tests_a_service_and_watches_the_index_switch_to_it(page, admin):
    await admin.upload("parcels.txt", "The front desk signs for parcels.")
    async with embedding_service() as service:
        _, release = service.hold("alpha-64", "parcels")
        await open_admin(page, "/admin/models")
        await page.get_by_text("OpenAI-compatible service").click()
        await page.get_by_label("Model", exact=True).fill("alpha-64")
        await page.get_by_label("Address").fill(service.url)
        await page.get_by_label("API key").fill("sk-0123456789abcdef")
        await button(page, "Test").click()
        await expect(page.get_by_text("It works: 64 dimensions")).to_be_visible()

        await button(page, "Save").click()
        await expect(page.get_by_text("Rebuilding with alpha-64: 0 of 1")).to_be_visible()
        await expect(page.get_by_label("API key")).to_have_value("sk-0****cdef")
        release.set()
        await expect(page.get_by_role("heading", name="alpha-64")).to_be_visible()
