"""Serving under a base path, behind a proxy that passes it on or one that takes it off."""

from litestar.types import ASGIApp, Receive, Scope, Send


def under(base_path: str, app: ASGIApp) -> ASGIApp:
    """Not by `root_path`, which Litestar cuts out of a path wherever it stands in it."""

    async def serve(scope: Scope, receive: Receive, send: Send) -> None:
        if f"{scope.get('path')}/".startswith(f"{base_path}/"):
            scope["path"] = scope["path"].removeprefix(base_path) or "/"
            scope["raw_path"] = scope["raw_path"].removeprefix(base_path.encode()) or b"/"
        # A Citewell at / may have left cookies of the same names. Browsers send those last, and the last one counts.
        scope["headers"] = [
            (name, b"; ".join(reversed(value.split(b"; "))) if name == b"cookie" else value)
            for name, value in scope.get("headers", [])
        ]
        await app(scope, receive, send)

    return serve if base_path else app
