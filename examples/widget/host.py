"""A shop that embeds the widget, and vouches for its signed-in customer."""

import os
import time
from html import escape
from pathlib import Path

import uvicorn
from joserfc import jwt
from joserfc.jwk import OctKey
from litestar import Litestar, Response, get
from litestar.static_files import create_static_files_router

HERE = Path(__file__).parent


def create_shop(citewell_url: str, widget_id: str, secret: str) -> Litestar:
    @get("/")
    async def page() -> Response[str]:
        html = (HERE / "index.html").read_text(encoding="utf-8")
        policy = (
            f"default-src 'self'; script-src 'self' {citewell_url}/; connect-src 'self' {citewell_url}/; "
            "require-trusted-types-for 'script'"
        )
        html = html.format(citewell_url=escape(citewell_url), widget_id=escape(widget_id))
        return Response(html, media_type="text/html", headers={"Content-Security-Policy": policy})

    @get("/citewell-token")
    async def token() -> str:
        # A real shop takes these from its own session, and answers 401 if there is none.
        customer = {"sub": "customer-17", "name": "Demo customer", "groups": ["Customers"]}
        claims = {**customer, "aud": widget_id, "exp": int(time.time()) + 300}
        return jwt.encode({"alg": "HS256"}, claims, OctKey.import_key(secret))

    return Litestar([page, token, create_static_files_router("/static", [HERE / "static"])], logging_config=None)


if __name__ == "__main__":
    settings = os.environ["CITEWELL_URL"].rstrip("/"), os.environ["WIDGET_ID"], os.environ["WIDGET_SECRET"]
    uvicorn.run(create_shop(*settings), port=8200)
