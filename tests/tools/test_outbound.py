import gzip

import pytest

from citewell.core.errors import ForbiddenError, InvalidInputError, TooLargeError, UnavailableError
from citewell.tools.outbound import check_url, httpx2_client, httpx_client
from citewell.tools.services.service import Endpoint
from tests.support.recorder import recording


def test_allowed_hosts_are_read_as_admins_type_them():
    allowed = {
        " API.Example.com ": "https://api.example.com:8443/v1",
        "https://api.example.com/v1/docs?x=1": "https://api.example.com/other",
        "api.example.com/v1": "http://API.example.com./",
        "example.com:443": "https://example.com",
        "*.example.com": "https://a.b.example.com",
        "https://*.example.com:8443": "https://a.example.com:8443",
        "a.example, b.example": "http://b.example",
        "bücher.example": "https://xn--bcher-kva.example",
        "2001:DB8::1": "http://[2001:db8::1]:81",
        "[2001:db8::1]:81": "http://[2001:db8::1]:81",
    }
    refused = [
        ("example.com", "https://api.example.com"),
        ("example.com", "https://example.com.other.example"),
        ("*.example.com", "https://example.com"),
        ("*.example.com", "https://notexample.com"),
        ("example.com:8443", "https://example.com"),
        ("https://example.com", "https://example.com:8443"),
        ("example.com:port", "https://example.com"),
        *((entry, "https://example.com") for entry in ("*", "*.", " ", "[", "https://")),
    ]
    for entry, url in allowed.items():
        check_url(url, [entry])
    for entry, url in refused:
        with pytest.raises(ForbiddenError, match="may not reach"):
            check_url(url, [entry])
    for url in ("ftp://example.com", "example.com", "https://me:secret@example.com", "http://example.com:99999"):
        with pytest.raises(InvalidInputError):
            check_url(url, ["example.com"])


@pytest.fixture(scope="module")
async def pair():
    async with recording() as first, recording() as second:
        yield first, second


@pytest.mark.parametrize("make_client", [httpx2_client, httpx_client])
async def test_redirects_stay_on_allowed_hosts_and_credentials_on_their_origin(pair, make_client):
    first, second = pair
    second.received.clear()
    first.answer("/near", 307, location="/here")
    first.answer("/seen", 303, location="/here")
    first.answer("/away", 307, location=f"{second.url}/there")
    first.answer("/loop", 302, location="/loop")
    credentials = {"Authorization": "Bearer own", "X-User": "forwarded", "Cookie": "session=1"}

    async with make_client(Endpoint(first.url, [first.host], credentials)) as client:
        await client.post(f"{first.url}/near", content=b"kept")
        near = first.received[-1]
        assert (near.method, near.target, near.body) == ("POST", "/here", b"kept")
        assert [near.headers[name.lower()] for name in credentials] == list(credentials.values())
        await client.post(f"{first.url}/seen", content=b"dropped")
        assert (first.received[-1].method, first.received[-1].body) == ("GET", b"")
        with pytest.raises(ForbiddenError, match=f"redirected the call. Tools may not reach {second.host}"):
            await client.get(f"{first.url}/away", follow_redirects=True)
        with pytest.raises(ForbiddenError):
            await client.get(second.url)
        with pytest.raises(UnavailableError, match="more than 5 times"):
            await client.get(f"{first.url}/loop")
    assert second.received == []

    async with make_client(Endpoint(first.url, [first.host, second.host], credentials)) as client:
        assert (await client.get(f"{first.url}/away", headers={"Mcp-Session-Id": "7"})).text == "done"
        await client.get(second.url)
    assert [each.target for each in second.received] == ["/there", "/"]
    for each in second.received:
        assert not each.headers.keys() & {"authorization", "x-user", "cookie", "mcp-session-id"}


@pytest.mark.parametrize("make_client", [httpx2_client, httpx_client])
async def test_a_response_is_measured_after_it_is_decompressed(pair, make_client):
    service, _ = pair
    service.answer("/fits", body=gzip.compress(b"a" * 10_000), content_encoding="gzip")
    service.answer("/swells", body=gzip.compress(b"a" * 10_001), content_encoding="gzip")
    service.answer("/broken", body=b"not gzip", content_encoding="gzip")
    async with make_client(Endpoint(service.url, [service.host]), max_bytes=10_000) as client:
        assert (await client.get(f"{service.url}/fits")).content == b"a" * 10_000
        with pytest.raises(TooLargeError):
            await client.get(f"{service.url}/swells")
        with pytest.raises(UnavailableError, match="broke off"):
            await client.get(f"{service.url}/broken")
