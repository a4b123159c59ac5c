import re

import pytest

import citewell
from citewell.core.config import Config
from citewell.core.errors import SetupError
from tests.support.identity_provider import scripted_provider
from tests.support.server import Client, body


@pytest.fixture
def config(tmp_path):
    # Also the beginning of a route's own path.
    return Config(home=tmp_path / "home", base_path=" ap/ ")


@pytest.mark.parametrize("given", ["https://example.com/kb", "/k b", "/a/../b", '/"', "/api"])
def test_a_base_path_that_cannot_work_stops_the_start(given):
    with pytest.raises(SetupError, match="CITEWELL_BASE_PATH"):
        Config(base_path=given)


async def test_the_app_lies_under_its_base_path_whether_or_not_a_proxy_takes_it_off(server, admin):
    base = f"{server.url}/ap"
    async with Client(base) as browser, Client(server.url) as stripped, scripted_provider() as provider:
        for page in (await browser.get(base), await browser.get("/c/1"), await stripped.get("/admin/users")):
            addresses = re.findall(r'(?:src|href)="([^"]+)"', page.text)
            assert {address.split("/")[1] for address in addresses} == {"ap"}
        assert {(await stripped.get(address)).status_code for address in addresses} == {200}
        for client in (browser, stripped):
            assert "Path=/ap;" in (await client.get("/api/portal")).headers["set-cookie"]
        assert await citewell.Client(base).search("anything") == []
        assert body(await admin.get("/ap/v1/health"))
        assert (await browser.get("/widget.js")).status_code == (await stripped.get("/widget.js")).status_code == 200
        assert f"{base}/a2a" in (await browser.get("/.well-known/agent-card.json")).text
        assert (await browser.post("/mcp", json={})).status_code == 401

        for address in (server.url, f"{base}/"):
            setup = body(await admin.put("/ap/api/admin/sso", json=provider.form(server, publicUrl=address)))
            assert setup["redirectUri"] == f"{base}/api/auth/oidc/callback"
        browser.cookies.set("citewell_session", "left by a Citewell at the root", path="/")
        assert await provider.sign_in(browser, next="/profile") == "/ap/profile"
        assert body(await browser.get("/api/portal"))["user"]["username"] == "reader"
        assert (await browser.get("/api/auth/oidc/callback")).headers["location"].startswith("/ap/sign-in?")
