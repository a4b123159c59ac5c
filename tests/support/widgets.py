"""Widgets, and requests as their visitors' browsers send them."""

import time

from joserfc import jwt
from joserfc.jwk import OctKey

from tests.support.server import Client, body

WIDGETS = "/api/admin/widgets"
SITE = "https://shop.example"


async def add_widget(admin, **fields):
    return body(await admin.post(WIDGETS, json={"name": "Help", "origins": [SITE], **fields}))


async def change_widget(admin, widget, **fields):
    form = {name: value for name, value in widget.items() if name not in {"id", "secret"}}
    return body(await admin.put(f"{WIDGETS}/{widget['id']}", json=form | fields))


def token_for(widget, algorithm="HS256", **claims):
    claims = {"sub": "7", "aud": str(widget["id"]), "exp": int(time.time()) + 300} | claims
    claims = {name: value for name, value in claims.items() if value is not None}
    return jwt.encode({"alg": algorithm}, claims, OctKey.import_key(widget["secret"]), algorithms=[algorithm])


def visitor(server, widget, key="a", token=None):
    client = Client(server.url)
    client.params = {"widget": widget["id"]}
    client.headers.update({"Origin": SITE, "X-Citewell-Visitor": key * 32})
    if token:
        client.headers["X-Citewell-Token"] = token
    return client
