"""Reads all that a release shows, and finds what a later one no longer shows."""

import hashlib
import re

import httpx

from tests.support.server import DOCUMENTS

# These describe the release or the moment, and not what was stored.
_NOT_STORED = re.compile(
    r"/api/(health|portal|auth/oidc/|admin/(settings/fields|knowledge/formats|checklist|logs/\w+/\w+))"
)
_NOT_READ = re.compile(r".*/(events|export|curve)")
_PASSING_FIELDS = {"lastSignInAt", "lastUsedAt", "presets", "rebuild", "ingestion"}
_MEMBERS_OWN = ("/api/auth/", "/api/chat/", "/api/inputs", "/api/plans")


async def read_all(site, clients, routes):
    """Follows each list's ids into the routes below it."""
    gets = [path for path, operations in routes.items() if "get" in operations]
    gets = [path for path in gets if not _NOT_STORED.match(path) and not _NOT_READ.fullmatch(path)]
    for user, client in clients.items():
        own = [path for path in gets if user == "admin" or path.startswith(_MEMBERS_OWN)]
        paths = [(path, path) for path in own if "{" not in path]
        paths += [(path, None) for path in site.kept.get(f"{user}'s paths", ())]
        for path, route in paths:
            response = await _whole(client, path)
            assert response.is_success or (route and response.is_client_error), f"{path}: {response.text}"
            if not response.is_success:
                continue
            site.reads[user, path] = content = content_of(response)
            below = [each for each in own if re.fullmatch(rf"{route}/\{{id\}}[^{{]*", each)]
            below += ["/api/documents/{id}/download"] * (route == DOCUMENTS)
            paths += [(each.format(id=item["id"]), each) for each in below for item in content["items"]]


def _whole(client, path):
    return client.get(httpx.URL(path).copy_add_param("limit", 1000))


def content_of(response):
    if response.headers.get("content-type", "").endswith("json"):
        return response.json()
    return f"{len(response.content)} bytes with the SHA-256 {hashlib.sha256(response.content).hexdigest()}"


async def losses(site, clients):
    found = []
    for (user, path), before in site.reads.items():
        response = await _whole(clients[user], path)
        faults = missing(before, content_of(response)) if response.is_success else [f" gives {response.status_code}"]
        found += [f"As {user}, {path}{fault}" for fault in faults]
    return found


def missing(before, now):
    """A later release may add fields, and a list's page may have gained items. All else must be the same."""
    if isinstance(before, dict) and isinstance(now, dict):
        if "items" in before and "items" in now:
            return _missing_items(before["items"], now["items"])
        return [
            f" {name}{fault}"
            for name in before
            if name not in _PASSING_FIELDS
            for fault in (missing(before[name], now[name]) if name in now else [" is gone"])
        ]
    if isinstance(before, list) and isinstance(now, list) and len(before) == len(now):
        return [
            f" {place}{fault}" for place, pair in enumerate(zip(before, now, strict=True)) for fault in missing(*pair)
        ]
    return [] if before == now else [f" was {before!r:.200}, and is {now!r:.200}"]


def _missing_items(before, now):
    found, left = [], list(now)
    for item in before:
        if not left:
            found.append(f" has lost {item!r:.200}")
        elif faults := missing(item, nearest := min(left, key=lambda each: len(missing(item, each)))):
            is_same = isinstance(item, dict) and item.get("id") == nearest.get("id")
            found += faults if is_same else [f" has lost {item!r:.200}"]
        else:
            left.remove(nearest)
    return found
