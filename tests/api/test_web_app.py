import re

from citewell.core.config import Config
from tests.support.server import running_server


async def test_pages_are_served_under_a_content_policy_with_their_assets(guest):
    page = await guest.get("/admin/knowledge")
    script = await guest.get(re.search(r'src="\.?(/assets/[^"]+\.js)"', page.text)[1])

    assert page.headers["content-type"].startswith("text/html")
    assert "default-src 'self'" in page.headers["content-security-policy"]
    assert "javascript" in script.headers["content-type"]


async def test_an_unknown_route_or_file_is_not_a_page(guest):
    for path in ["/api/nothing", "/api/passages/x", "/assets/gone.js", "/%2e%2e/app.py", "/assets/..%2f..%2fapp.py"]:
        response = await guest.get(path)
        assert (response.status_code, response.headers["content-type"]) == (404, "application/problem+json"), path


async def test_nothing_inline_runs_or_styles_a_page_without_its_nonce(guest):
    pages = [
        await guest.get(path, headers={"X-Forwarded-Proto": "https"}) for path in ("/", "/index.html", "/api/docs")
    ]
    nonces = [re.search(r"'nonce-([\w-]+)'", page.headers["content-security-policy"])[1] for page in pages]

    assert len(set(nonces)) == len(pages)
    assert all(f'nonce="{nonce}"' in page.text for nonce, page in zip(nonces, pages, strict=True))
    for response in [*pages, await guest.get("/api/nothing"), await guest.get("/api/admin/users")]:
        assert "unsafe-" not in response.headers["content-security-policy"]
        assert "script-src 'self';" in response.headers["content-security-policy"]
        assert response.headers["x-frame-options"] == "DENY"
        assert response.headers["cross-origin-opener-policy"] == "same-origin"
        assert "strict-transport-security" not in response.headers


async def test_the_api_is_described_in_development_and_not_in_production(guest, config, urls, models):
    document, page = (await guest.get("/api/schema/openapi.json")).json(), await guest.get("/api/docs")

    assert [path for path in document["paths"] if f" {path}</code>" not in page.text] == []
    assert set(re.findall(r'href="#([^"]+)"', page.text)) <= set(re.findall(r'id="([^"]+)"', page.text))
    async with running_server(Config(home=config.home, environment="production"), urls, models, worker=False) as server:
        for path in ("/api/docs", "/api/schema", "/api/schema/openapi.json", "/api/schema/openapi.yaml"):
            assert (await guest.get(server.url + path)).status_code == 404, path
