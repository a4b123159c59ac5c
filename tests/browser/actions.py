"""What people do in the web app."""

import re

from playwright.async_api import expect

from tests.support.server import ADMIN_PASSWORD

LEAVE = """# Leave

## Annual leave

Leave is booked in the staff portal. Every employee gets 27 days of annual leave a year. Bank holidays come on top.

## Sick leave

Tell your manager before ten in the morning if you are ill.
"""
LEAVE_QUESTION = "How many days of annual leave do employees get?"


def button(scope, name):
    return scope.get_by_role("button", name=name, exact=True)


def document_row(page, name):
    return page.get_by_role("region", name="Documents").get_by_role("listitem").filter(has_text=name)


def forgive(faults, cause):
    """The browser logs each request that fails, also one that a test meant to fail."""
    faults[:] = [fault for fault in faults if not (fault.startswith("Failed to load resource") and cause in fault)]


def account_menu(page):
    return page.get_by_role("button", name=re.compile("^Account of "))


async def sign_out(page):
    await account_menu(page).click()
    await button(page, "Sign out").click()


async def submit_password(scope, password, username="admin"):
    await scope.get_by_label("Username").fill(username)
    await scope.get_by_label("Password", exact=True).fill(password)
    await button(scope, "Sign in").click()


async def open_admin(page, path="/admin/knowledge"):
    await page.goto(path)
    await submit_password(page, ADMIN_PASSWORD)
    await expect(account_menu(page)).to_be_visible()


async def choose_files(page, files):
    async with page.expect_file_chooser() as opened:
        await button(page, "Choose files").click()
    chooser = await opened.value
    await chooser.set_files([{"name": name, "mimeType": "text/plain", "buffer": data} for name, data in files.items()])


async def ask(page, question):
    await page.get_by_label("Your question").fill(question)
    await expect(button(page, "Send")).to_be_enabled()
    await page.get_by_label("Your question").press("Enter")
    return page.get_by_role("article", name=question, exact=True)
