import time
from uuid import uuid4

import pytest

from citewell.core.errors import InvalidInputError, NotSignedInError
from citewell.widgets.origins import typed_origin
from citewell.widgets.tokens import vouched_claims
from tests.support.widgets import token_for

WIDGET = {"id": uuid4(), "secret": "s" * 48}


@pytest.mark.parametrize(
    ("text", "origin"),
    [
        ("\ufeff HTTPS://Shop.Example:443/\r\n", "https://shop.example"),
        ("http://localhost:8100", "http://localhost:8100"),
        ("https://bücher.example", "https://xn--bcher-kva.example"),
        ("http://[::1]:81", "http://[::1]:81"),
    ],
)
def test_an_origin_is_kept_as_a_browser_sends_it(text, origin):
    assert typed_origin(text) == origin


@pytest.mark.parametrize(
    "text",
    [
        "*",
        "null",
        "shop.example",
        "https://*.example",
        "https://a.example/help",
        "https://u@a.example",
        "http://a:99999",
    ],
)
def test_what_is_not_one_origin_is_refused(text):
    with pytest.raises(InvalidInputError, match="https://"):
        typed_origin(text)


def test_a_token_gives_its_user():
    token = token_for(WIDGET, name="Zoë", groups=["Staff"], aud=["other", str(WIDGET["id"])])

    claims = vouched_claims(token, WIDGET["secret"], WIDGET["id"])

    assert (claims.sub, claims.name, claims.groups) == ("7", "Zoë", ("Staff",))


@pytest.mark.parametrize(
    ("claims", "reason"),
    [
        ({"exp": 1}, "expired"),
        ({"exp": None}, "exp"),
        ({"exp": time.time() * 1000}, "more than an hour"),
        ({"nbf": time.time() * 2}, "not yet valid"),
        ({"aud": str(uuid4())}, "aud"),
        ({"aud": None}, "aud"),
        ({"sub": None}, "sub"),
        ({"sub": 7}, "sub"),
        ({"sub": "a\0"}, "not text"),
        ({"groups": "Staff"}, "groups"),
        ({"groups": ["g" * 100] * 100}, "fewer groups"),
        ({"algorithm": "HS384"}, "HS256"),
    ],
)
def test_a_flawed_token_is_refused_with_the_reason(claims, reason):
    with pytest.raises(NotSignedInError, match=reason):
        vouched_claims(token_for(WIDGET, **claims), WIDGET["secret"], WIDGET["id"])


@pytest.mark.parametrize("token", ["<html>", "é.é.é", "W10.W10.AA", token_for(WIDGET | {"secret": "t" * 48})])
def test_what_the_host_did_not_sign_is_refused(token):
    with pytest.raises(NotSignedInError, match="current secret"):
        vouched_claims(token, WIDGET["secret"], WIDGET["id"])
