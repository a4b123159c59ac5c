"""Speaking OpenID Connect to the provider. Nothing is cached, so new keys and endpoints count at once."""

import asyncio
import secrets
import ssl
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from typing import Any, TypeVar

import httpx2
import msgspec
from authlib.common.errors import AuthlibBaseError
from authlib.integrations.base_client import OAuthError
from authlib.integrations.httpx_client import AsyncOAuth2Client
from authlib.oidc.core import CodeIDToken
from joserfc import jwt
from joserfc.errors import JoseError
from joserfc.jwk import KeySet
from joserfc.jws import JWSRegistry

from citewell.accounts.oidc.claims import Claims, is_complete
from citewell.accounts.oidc.failures import SignOnError
from citewell.accounts.oidc.settings import DISCOVERY_PATH, SsoSettings, is_confidential
from citewell.core.text import storable
from citewell.models.proxy import mounts_for

Document = TypeVar("Document")

# Neither "none" nor a shared secret, whatever the provider offers.
_ALGORITHMS = ["RS256", "RS384", "RS512", "PS256", "PS384", "PS512", "ES256", "ES384", "ES512", "EdDSA", "Ed25519"]
_CLOCK_SKEW_SECONDS = 60
_TIMEOUT_SECONDS = 20
_MAX_SUBJECT_LENGTH = 255


class _Discovery(msgspec.Struct, frozen=True):
    issuer: str
    authorization_endpoint: str
    token_endpoint: str
    jwks_uri: str
    userinfo_endpoint: str | None = None
    token_endpoint_auth_methods_supported: tuple[str, ...] = ("client_secret_basic",)


class Provider:
    def __init__(self, settings: SsoSettings, client: AsyncOAuth2Client, discovery: _Discovery) -> None:
        self._settings = settings
        self._client = client
        self._discovery = discovery

    def authorization_url(self, *, state: str, nonce: str, verifier: str) -> str:
        endpoint = self._discovery.authorization_endpoint
        return self._client.create_authorization_url(endpoint, state=state, nonce=nonce, code_verifier=verifier)[0]

    async def claims_for(self, code: str, *, nonce: str, verifier: str) -> Claims:
        try:
            token = await self._exchange(code, verifier)
        except OAuthError as error:
            raise SignOnError("refused", f"The provider refused the code: {_brief(error)}") from None
        claims = self._verified(token, nonce, await self._keys())
        if is_complete(claims, self._settings) or not self._discovery.userinfo_endpoint:
            return claims
        more = await _fetch(self._client, self._discovery.userinfo_endpoint, dict[str, Any], with_token=True)
        if more.get("sub") != claims["sub"]:
            raise SignOnError("invalid", "The provider's userinfo is about someone other than its ID token.")
        return {**more, **claims}

    async def check(self) -> None:
        """A provider tells a wrong client from a wrong code, so a made-up code tries the client's ID and secret."""
        await self._keys()
        try:
            await self._exchange(secrets.token_urlsafe(32), secrets.token_urlsafe(48))
        except OAuthError as error:
            if error.error in {"invalid_client", "unauthorized_client"}:
                raise SignOnError("refused", f"The provider refused the client ID or secret: {_brief(error)}") from None

    async def _exchange(self, code: str, verifier: str) -> dict[str, Any]:
        endpoint = self._discovery.token_endpoint
        try:
            return await self._client.fetch_token(
                endpoint, grant_type="authorization_code", code=code, code_verifier=verifier
            )
        except (ValueError, TypeError):
            raise SignOnError("invalid", f"{endpoint} did not answer with a token.") from None

    async def _keys(self) -> KeySet:
        listed: Any = await _fetch(self._client, self._discovery.jwks_uri, dict[str, Any])
        try:
            return KeySet.import_key_set(listed)
        except (JoseError, LookupError, TypeError, ValueError):
            raise SignOnError("invalid", f"{self._discovery.jwks_uri} lists no usable signing keys.") from None

    def _verified(self, token: dict[str, Any], nonce: str, keys: KeySet) -> Claims:
        if not isinstance(token.get("id_token"), str):
            raise SignOnError("invalid", "The provider sent no ID token. Allow the client the scope openid.")
        registry = JWSRegistry(algorithms=_ALGORITHMS, strict_check_header=False)
        expected = {"nonce": nonce, "client_id": self._settings.client_id, "access_token": token.get("access_token")}
        try:
            signed = jwt.decode(token["id_token"], keys, registry=registry)
            claims = CodeIDToken(signed.claims, signed.header, {"iss": {"values": [self._discovery.issuer]}}, expected)
            claims.validate(leeway=_CLOCK_SKEW_SECONDS)
        except (JoseError, TypeError, ValueError) as error:
            raise SignOnError("invalid", f"The ID token is not valid: {_brief(error)}") from None
        subject = claims["sub"]
        if not (isinstance(subject, str) and 0 < len(subject) <= _MAX_SUBJECT_LENGTH and subject.isprintable()):
            raise SignOnError("invalid", "The ID token is not valid: its sub names nobody.")
        return {**claims, "iss": self._discovery.issuer}


@asynccontextmanager
async def reaching(settings: SsoSettings, tls: ssl.SSLContext) -> AsyncIterator[Provider]:
    client = AsyncOAuth2Client(
        settings.client_id,
        settings.client_secret or None,
        scope=settings.scopes,
        redirect_uri=settings.redirect_uri,
        code_challenge_method="S256",
        # A short-lived access token would otherwise count as expired on arrival.
        leeway=0,
        verify=tls,
        mounts=mounts_for(settings.issuer),
        timeout=_TIMEOUT_SECONDS,
    )
    try:
        async with client, asyncio.timeout(_TIMEOUT_SECONDS):
            discovery = await _discover(client, settings.issuer)
            if settings.client_secret and "client_secret_basic" not in discovery.token_endpoint_auth_methods_supported:
                client.token_endpoint_auth_method = "client_secret_post"
            yield Provider(settings, client, discovery)
    except (httpx2.HTTPError, httpx2.InvalidURL, TimeoutError) as error:
        problem = f"The provider at {settings.issuer} could not be reached: {_brief(error) or 'it took too long'}"
        raise SignOnError("unreachable", problem) from None
    except AuthlibBaseError as error:
        raise SignOnError("invalid", f"The provider's token is not usable: {_brief(error)}") from None


async def _discover(client: AsyncOAuth2Client, issuer: str) -> _Discovery:
    found = await _fetch(client, issuer + DISCOVERY_PATH, _Discovery)
    if found.issuer.rstrip("/") != issuer:
        raise SignOnError("invalid", f"The provider calls itself {_brief(found.issuer)}. Give that as the issuer.")
    for endpoint in (found.authorization_endpoint, found.token_endpoint, found.jwks_uri, found.userinfo_endpoint):
        if endpoint is not None and not is_confidential(endpoint):
            raise SignOnError("invalid", f"The provider names {_brief(endpoint)}, which is not an https address.")
    return found


async def _fetch(client: AsyncOAuth2Client, url: str, shape: type[Document], *, with_token: bool = False) -> Document:
    response = await client.request("GET", url, withhold_token=not with_token)
    if not response.is_success:
        raise SignOnError("unreachable", f"{url} answered with status {response.status_code}. Check the issuer.")
    try:
        return msgspec.json.decode(response.content, type=shape)
    except msgspec.DecodeError as error:
        raise SignOnError("invalid", f"{url} does not speak OpenID Connect ({error}). Check the issuer.") from None


def _brief(foreign: object) -> str:
    return storable(str(foreign))[:300]
