"""What every response tells the browser not to allow."""

import secrets

from litestar import Response
from litestar.datastructures import MutableScopeHeaders
from litestar.types import Message, Scope

NONCE_PLACEHOLDER = "CITEWELL_STYLE_NONCE"

_POLICY = (
    "default-src 'self'; script-src 'self'; img-src 'self' data: blob:; object-src 'none'; base-uri 'none'; "
    "form-action 'self'; frame-ancestors 'none'"
)
_HEADERS = {
    "Content-Security-Policy": _POLICY,
    "Cross-Origin-Opener-Policy": "same-origin",
    "Permissions-Policy": "camera=(), geolocation=(), microphone=(), payment=(), usb=()",
    "Referrer-Policy": "no-referrer",
    "X-Content-Type-Options": "nosniff",
    "X-Frame-Options": "DENY",
}


async def add_security_headers(message: Message, scope: Scope) -> None:
    if message["type"] == "http.response.start":
        headers = MutableScopeHeaders.from_message(message)
        for name, value in _HEADERS.items():
            headers.setdefault(name, value)
        if scope["scheme"] == "https":
            headers.setdefault("Strict-Transport-Security", "max-age=31536000")


def page(html: str) -> Response[str]:
    """Its style elements apply only if they bear the nonce, which is new each time."""
    nonce = secrets.token_urlsafe(16)
    headers = {"Content-Security-Policy": f"{_POLICY}; style-src 'self' 'nonce-{nonce}'", "Cache-Control": "no-cache"}
    return Response(html.replace(NONCE_PLACEHOLDER, nonce), media_type="text/html", headers=headers)
