import json
from pathlib import Path

import pytest
from playwright.async_api import expect

from citewell.core.sayings import catalogue
from tests.browser.actions import button, forgive

LOCALES = Path(__file__).parents[2] / "frontend/src/locales"


def texts(language, feature):
    return json.loads((LOCALES / language / f"{feature}.json").read_text(encoding="utf-8"))


@pytest.mark.slow
async def test_a_guest_starts_in_the_browsers_language_and_picks_another(page, faults):
    await page.add_init_script("Object.defineProperty(navigator, 'languages', { value: ['pt-BR', 'de-AT'] })")
    await page.goto("/")
    await expect(page.locator("html")).to_have_attribute("lang", "de")
    await page.get_by_label(texts("de", "common")["language"], exact=True).select_option(label="日本語")
    await expect(page.locator("html")).to_have_attribute("lang", "ja")

    await page.reload()
    portal, account = texts("ja", "portal"), texts("ja", "account")
    await page.get_by_role("textbox").fill("Where do visitors park?")
    await button(page, portal["composer"]["send"]).click()
    await expect(page.get_by_role("article")).to_contain_text(catalogue("ja")["not_found"])

    await page.get_by_role("link", name=account["signIn"], exact=True).click()
    await page.get_by_label(account["username"]).fill("admin")
    await page.get_by_label(account["password"], exact=True).fill("not the password")
    await button(page, account["signIn"]).click()
    await expect(page.get_by_role("alert")).to_have_text(texts("ja", "common")["errors"]["wrongPassword"])
    forgive(faults, "401")
