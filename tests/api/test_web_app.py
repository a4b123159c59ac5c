import re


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
