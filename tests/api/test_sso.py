import base64
import hashlib
import json
import time

import pytest
from joserfc import jwt
from joserfc.jwk import OctKey
from sqlalchemy import select

from citewell.accounts.oidc.claims import person_of
from citewell.accounts.oidc.flow import own_page
from citewell.accounts.oidc.settings import SsoSettings
from citewell.db.account_tables import AuditRecord, Setting
from tests.support.identity_provider import follow, new_key, scripted_provider
from tests.support.server import Client, body

SSO = "/api/admin/sso"
USERS = "/api/admin/users"


@pytest.fixture
async def provider(server, admin):
    async with scripted_provider() as provider:
        body(await admin.put(SSO, json=provider.form(server, adminGroup="Operators")))
        yield provider


def turned_back(cause):
    return f"/sign-in?sso={cause}&next=%2F"


def encoded(data):
    return base64.urlsafe_b64encode(data).decode().rstrip("=")


async def me(browser):
    return body(await browser.get("/api/auth/me"))


async def test_a_sign_in_uses_pkce_works_once_in_its_own_browser_and_is_audited(server, provider, guest):
    callback = await provider.visit(guest, next="/admin/knowledge")
    verifier_hash = provider.asked["code_challenge"]

    async with Client(server.url) as other:
        await other.get("/api/auth/oidc/start")
        assert await follow(other, callback) == turned_back("expired")
        assert (await other.get("/api/auth/me")).status_code == 401
    assert await follow(guest, callback) == "/admin/knowledge"
    assert await follow(guest, callback) == turned_back("expired")

    assert (await me(guest))["username"] == "reader"
    (exchange,) = provider.token_requests
    assert provider.asked["code_challenge_method"] == "S256"
    assert verifier_hash == encoded(hashlib.sha256(exchange["code_verifier"].encode()).digest())
    assert await provider.sign_in(guest, next="//elsewhere.example") == "/"
    entries = select(AuditRecord.actor, AuditRecord.outcome).where(AuditRecord.action == "signInWithProvider")
    async with server.backend.database.session() as session:
        audited = [tuple(row) for row in await session.execute(entries.order_by(AuditRecord.id))]
    assert audited == [("(guest)", "refused"), ("reader", "ok")] * 2


async def test_a_bad_token_or_answer_lets_nobody_in(server, provider, guest, admin):
    shared_secret = OctKey.import_key(provider.form(server)["clientSecret"])
    unsigned = encoded(b'{"alg": "none", "kid": "key"}')
    scripts = {
        "another key": {"sign": lambda claims: jwt.encode({"alg": "ES256", "kid": "key"}, claims, new_key())},
        "shared secret": {"sign": lambda claims: jwt.encode({"alg": "HS256", "kid": "key"}, claims, shared_secret)},
        "unsigned": {"sign": lambda claims: f"{unsigned}.{encoded(json.dumps(claims).encode())}."},
        "not a token": {"sign": lambda _: "a.b"},
        "no token": {"sign": lambda _: None},
        "issuer": {"iss": f"{provider.issuer}/other"},
        "audience": {"aud": "another client"},
        "party": {"aud": ["citewell", "another client"], "azp": "another client"},
        "expired": {"exp": int(time.time()) - 120},
        "no expiry": {"exp": None},
        "nonce": {"nonce": "of another sign-in"},
        "no nonce": {"nonce": None},
        "no subject": {"sub": ""},
        "userinfo of another": {"groups": None},
    }
    provider.userinfo = {"sub": "2", "groups": ["Operators"]}
    provider.discovery = {"id_token_signing_alg_values_supported": ["none", "HS256", "ES256"]}
    for name, script in scripts.items():
        assert await provider.sign_in(guest, **script) == turned_back("invalid"), name

    for reply, cause in [
        ((400, {"error": "invalid_grant"}), "refused"),
        ((502, b"<html>"), "unreachable"),
        ((200, b"<html>"), "invalid"),
        ((200, []), "invalid"),
    ]:
        callback = await provider.visit(guest)
        provider.token_reply = reply
        assert await follow(guest, callback) == turned_back(cause), reply
    assert await follow(guest, f"{await provider.visit(guest)}&error=access_denied") == turned_back("denied")

    assert (await guest.get("/api/auth/me")).status_code == 401
    assert body(await admin.get(USERS))["total"] == 1
    provider.key = new_key()
    assert await provider.sign_in(guest) == "/"


async def test_a_person_is_their_subject_and_keeps_what_an_admin_gave_by_hand(provider, guest, admin):
    await provider.sign_in(guest, preferred_username="Admin", groups=["Sales", "Staff"])
    first = await me(guest)
    assert first["username"].startswith("admin-")
    assert (first["role"], first["groups"], first["hasPassword"]) == ("member", ["Sales", "Staff"], False)

    body(await admin.patch(f"{USERS}/{first['id']}", json={"groups": ["Board", "Sales", "Staff"]}))
    provider.userinfo = {"sub": "1", "groups": "staff"}
    await provider.sign_in(guest, preferred_username="renamed", groups=None)
    assert await me(guest) | {"groupIds": []} == first | {"groups": ["Board", "Staff"], "groupIds": []}

    body(await admin.patch(f"{USERS}/{first['id']}", json={"isActive": False}))
    assert await provider.sign_in(guest) == turned_back("deactivated")
    assert (await guest.get("/api/auth/me")).status_code == 401

    await provider.sign_in(guest, sub="2", preferred_username=first["username"])
    assert (await me(guest))["id"] != first["id"]


async def test_the_admin_group_gives_and_takes_the_role_but_leaves_the_last_admin(provider, guest, admin):
    async def role_after(**claims):
        assert await provider.sign_in(guest, **claims) == "/"
        return (await me(guest))["role"]

    assert [await role_after(groups=groups) for groups in (["Operators"], [], ["operators"])] == [
        "admin",
        "member",
        "admin",
    ]
    demotion = f"{USERS}/{(await me(admin))['id']}"
    body(await guest.patch(demotion, json={"role": "member"}, headers={"X-Requested-With": "test"}))
    assert await role_after(groups=[]) == "admin"


async def test_the_secret_stays_hidden_and_mistakes_in_the_setup_are_named(server, provider, admin, guest):
    secret = provider.form(server)["clientSecret"]
    saved = body(await admin.get(SSO))["settings"]
    assert saved["clientSecret"] == "****"
    provider.discovery = {"token_endpoint_auth_methods_supported": ["client_secret_post"]}
    provider.token_reply = 400, {"error": "invalid_grant"}
    pasted = saved | {"issuer": f" {provider.issuer}/.well-known/openid-configuration"}
    body(await admin.put(SSO, json=pasted))
    body(await admin.post(f"{SSO}/test", json=saved))
    assert provider.token_requests[-1]["client_secret"] == secret
    async with server.backend.database.session() as session:
        stored = [*await session.scalars(select(Setting.value)), *await session.scalars(select(AuditRecord.detail))]
    assert secret not in json.dumps(stored)

    for change, discovery, clue in [
        ({"issuer": f"{provider.issuer}/other"}, {}, "Enter it again"),
        ({"issuer": f"{provider.issuer}/other", "clientSecret": ""}, {}, "status 404"),
        ({"issuer": "no address"}, {}, "must be an https address"),
        ({"publicUrl": f"{server.url}/ask"}, {}, "without a path"),
        ({}, {"issuer": f"{provider.issuer}/realm"}, "calls itself"),
        ({}, {"authorization_endpoint": "javascript:void(0)"}, "not an https address"),
        ({}, {"jwks_uri": f"{provider.issuer}/userinfo"}, "no usable signing keys"),
    ]:
        provider.discovery = discovery
        response = await admin.post(f"{SSO}/test", json=saved | change)
        assert (response.status_code, clue in response.json()["detail"]) == (400, True), response.text

    assert body(await guest.get("/api/auth/oidc"))["startUrl"] == f"{server.url}/api/auth/oidc/start"
    body(await admin.delete(SSO))
    assert body(await guest.get("/api/auth/oidc"))["startUrl"] is None
    assert await follow(guest, "/api/auth/oidc/start") == turned_back("off")


@pytest.mark.parametrize(
    ("claims", "settings", "groups"),
    [
        ({"groups": "Sales, North"}, {}, ["Sales, North"]),
        ({"groups": ["Sales", "", None, {"a": 1}, 7, "x" * 101]}, {}, ["Sales", "7"]),
        ({"realm_access": {"roles": ["Sales"]}}, {"groups_claim": "realm_access.roles"}, ["Sales"]),
        (
            {"https://example.com/app": {"teams": ["Sales"]}},
            {"groups_claim": "https://example.com/app.teams"},
            ["Sales"],
        ),
        ({"realm_access": "flat"}, {"groups_claim": "realm_access.roles"}, []),
        ({"groups": ["/SALES", "Board"]}, {"group_mapping": {"/sales": "Sales", "/hr": "HR"}}, ["Sales"]),
        ({"groups": ["Sales"]}, {"groups_claim": ""}, []),
    ],
)
def test_groups_are_read_however_the_provider_writes_them(claims, settings, groups):
    person = person_of({"iss": "issuer", "sub": "1", **claims}, SsoSettings("", "", "", **settings))

    assert (person.groups, person.is_admin) == (groups, False)


def test_the_way_back_never_leaves_the_site():
    others = ["//a.example", "/\\a.example", "/\t/a.example", "https://a.example", "/.//a.example", "/api/docs", ""]

    assert {own_page(path) for path in others} == {"/"}
    assert own_page("/admin/users?search=a%20b") == "/admin/users?search=a%20b"
