"""Exported collections: the real ones, and ones written from docs/transfer.md alone."""

import hashlib
import io
import json
import sqlite3
import zipfile
from contextlib import closing

import numpy as np

from tests.support.server import COLLECTIONS, body

IMPORT = f"{COLLECTIONS}/import"


async def collection_path(admin, name):
    return next(
        f"{COLLECTIONS}/{each['id']}" for each in body(await admin.get(COLLECTIONS))["items"] if each["name"] == name
    )


async def exported(admin, name="Public"):
    response = await admin.get(f"{await collection_path(admin, name)}/export")
    assert response.status_code == 200, response.text
    return response.content


async def imported(admin, archive, **params):
    return body(await admin.post(IMPORT, content=archive, params=params))


def members_of(archive):
    with zipfile.ZipFile(io.BytesIO(archive)) as opened:
        return {name: opened.read(name) for name in opened.namelist()}


def zipped(members, method=zipfile.ZIP_DEFLATED):
    with zipfile.ZipFile(output := io.BytesIO(), "w", method) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return output.getvalue()


def sqlite_file(script):
    with closing(sqlite3.connect(":memory:")) as database:
        database.executescript(script)
        return database.serialize()


def format_1():
    """Operators keep archives for years. Never change this to make a test pass."""
    dates = {"createdAt": "2026-03-01T09:00:00Z", "updatedAt": "2026-03-02T09:00:00Z"}
    live = {"version": 2, "passages": 1, "pageCount": None, "warning": None}
    source = {
        "name": "Pay",
        "visibility": "private",
        "groups": ["HR"],
        "tables": "tables/1.sqlite",
        "policy": {"allowed": {"pay": ["name"]}, "denied": {"pay": ["salary"]}, "maxRows": 50, "timeoutSeconds": 15},
        "notes": {
            "descriptions": [{"table": "pay", "column": "name", "description": "Who", "synonyms": ["person"]}],
            "measures": [{"name": "heads", "table": "pay", "expression": "1", "aggregate": "sum", "synonyms": []}],
            "joins": [],
            "examples": [{"question": "Who is paid?", "sql": "SELECT name FROM pay"}],
        },
        "notation": {"dateOrder": "day-first", "decimalMark": None},
        "warnings": [],
    }
    return {
        "manifest.json": {
            "format": "citewell-collection",
            "version": 1,
            "release": "0.1.0",
            "exportedAt": "2026-03-03T09:00:00Z",
            "collection": {"name": "Handbook", "visibility": "private", "groups": ["Staff"]},
            "embedding": {
                "provider": "local",
                "model": "sentence-transformers/all-MiniLM-L6-v2",
                "dimensions": 384,
                "addressSha256": None,
            },
        },
        "documents.jsonl": [
            {
                "name": "leave.md",
                "groups": None,
                **dates,
                "live": live | {"file": "files/0.md"},
                "upload": {"version": 3, "file": "files/0-upload.md", "failure": "leave.md has no text."},
                "synced": True,
            },
            {
                "name": "pay.csv",
                "groups": ["HR"],
                **dates,
                "live": live | {"file": "files/1.csv"},
                "dataSource": source,
                "writtenAnswer": None,
            },
        ],
        "passages.jsonl": [
            {"document": 0, "heading": ["Leave"], "page": None, "location": {}, "text": "Leave is 28 days."},
            {"document": 1, "heading": [], "page": None, "location": {"firstRow": 2, "lastRow": 2}, "text": "A | 9"},
        ],
        "vectors.f16": np.eye(2, 384, dtype="<f2"),
        "files/0.md": b"# Leave\n\nLeave is 28 days.",
        "files/0-upload.md": b" ",
        "files/1.csv": b"name,salary\nA,9\n",
        "tables/1.sqlite": sqlite_file("CREATE TABLE pay (name TEXT, salary INTEGER); INSERT INTO pay VALUES ('A', 9)"),
    }


def sealed(parts):
    """As members, with true checksums."""
    members = {name: _encoded(part) for name, part in parts.items()}
    checksums = "".join(f"{hashlib.sha256(content).hexdigest()}  {name}\n" for name, content in members.items())
    return members | {"SHA256SUMS": checksums.encode()}


def _encoded(part):
    if isinstance(part, list):
        return "".join(json.dumps(line) + "\n" for line in part).encode()
    return json.dumps(part).encode() if isinstance(part, dict) else bytes(part)
