"""What an import makes of archives that Citewell did not just write."""

import io
import json
import random
import struct
import tarfile
import zipfile

import numpy as np
import pytest
from sqlalchemy import text

from citewell.core.errors import InvalidInputError
from citewell.transfer.unpacking import Unpacked
from tests.support.accounts import signed_in_as
from tests.support.exports import IMPORT, exported, format_1, imported, members_of, sealed, sqlite_file, zipped
from tests.support.server import COLLECTIONS, DOCUMENTS, body

MEMBERS = sealed(format_1())
WHOLE = zipped(MEMBERS)
SOURCE = ("documents.jsonl", 1, "dataSource")
LEFT_OUT = object()


def changed(*path, to):
    """By somebody who then mended the checksums."""
    holder = parts = format_1()
    for step in path[:-1]:
        holder = holder[step]
    holder[path[-1]] = to
    if to is LEFT_OUT:
        del holder[path[-1]]
    return zipped(sealed(parts))


def with_header(offset, layout, value, name=b"files/0.md"):
    """With one field of a member's entry in the ZIP's directory overwritten."""
    archive = bytearray(WHOLE)
    struct.pack_into(layout, archive, archive.rindex(name) - 46 + offset, value)
    return bytes(archive)


def tarred():
    with tarfile.open(fileobj=(output := io.BytesIO()), mode="w:gz") as archive:
        archive.addfile(tarfile.TarInfo("manifest.json"))
    return output.getvalue()


def crowded():
    size = 40 * 2**20
    return bytes(size) + struct.pack("<4s4H2LH", b"PK\5\6", 0, 0, 1, 1, size, 0, 0)


def read_whole(archive):
    unpacked = Unpacked(io.BytesIO(archive), "a.zip")
    unpacked.archive.verify()
    return [chunk.text for batch in unpacked.batches(1000) for chunk in batch.chunks]


async def traces(server):
    tables = ("collections", "documents", "chunks", "chunk_embeddings", "groups", "data_sources", "term_count_changes")
    async with server.backend.database.session() as session:
        rows = [table for table in tables if await session.scalar(text(f"SELECT count(*) FROM {table}"))]
    return rows + list((server.backend.config.home / "files").glob("documents/*"))


async def test_an_archive_of_format_1_opens_with_its_access(server, admin, guest):
    report = await imported(admin, WHOLE)

    assert (report["name"], report["documents"], report["passages"]) == ("Handbook", 2, 2)
    assert (report["passagesToEmbed"], report["failed"], report["newGroups"]) == (0, 1, ["HR", "Staff"])
    leave = body(await admin.get(DOCUMENTS, params={"search": "leave"}))["items"][0]
    assert (leave["version"], leave["status"], leave["searchable"]) == (3, "failed", True)
    assert (await admin.get(f"/api/documents/{leave['id']}/download")).content == MEMBERS["files/0.md"]
    assert await guest.search("leave") == []
    async with signed_in_as(server, "clerk", groups=["staff"]) as clerk:
        assert [hit["text"] for hit in await clerk.search("leave")] == ["Leave is 28 days."]
        assert (await clerk.post(IMPORT, content=WHOLE)).status_code == 403
        assert (await clerk.get(f"{COLLECTIONS}/{report['id']}/export")).status_code == 403
    query = f"/api/admin/data-sources/{body(await admin.get('/api/admin/data-sources'))['items'][0]['id']}/query"
    assert body(await admin.post(query, json={"sql": "SELECT * FROM pay"}))["rows"] == [["A"]]


BAD = {
    "empty": (lambda: b"", "not a ZIP"),
    "tar": (tarred, "not a ZIP"),
    "cut short": (lambda: WHOLE[: len(WHOLE) // 2], "cut short"),
    "foreign": (lambda: zipped({"word/document.xml": b"<w/>"}), "not a whole archive made by Citewell"),
    "backup": (lambda: changed("manifest.json", "format", to="citewell-backup"), "citewell restore"),
    "newer": (lambda: changed("manifest.json", to={"format": "citewell-collection", "version": 2}), "newer Citewell"),
    "edited": (lambda: zipped(MEMBERS | {"files/0.md": b"Leave is 99 days."}), "files/0.md does not match"),
    "member gone": (lambda: zipped({k: v for k, v in MEMBERS.items() if k != "files/1.csv"}), "1.csv is missing"),
    "zipped whole": (lambda: zipped({"Handbook.citewell.zip": WHOLE}), "holds another ZIP"),
    "two folders": (lambda: zipped({f"{top}/{k}": v for top in "ab" for k, v in MEMBERS.items()}), "several"),
    "password": (lambda: with_header(8, "<H", 1), "needs a password"),
    "deflate64": (lambda: with_header(10, "<H", 9), "Deflate64"),
    "lzma": (lambda: zipped(MEMBERS, zipfile.ZIP_LZMA), "method"),
    "parent": (lambda: zipped(MEMBERS | {"files/../../x": b""}), "leads out"),
    "absolute": (lambda: zipped(MEMBERS | {"/x": b""}), "leads out"),
    "drive": (lambda: zipped(MEMBERS | {"C:\\x": b""}), "leads out"),
    "file outside": (lambda: changed("documents.jsonl", 0, "live", "file", to="../secret.key"), "is missing"),
    "bomb": (lambda: with_header(24, "<L", 2**31), "would grow to 2,048 MB"),
    "large file": (lambda: with_header(24, "<L", 60 * 2**20), "larger than 50 MB"),
    "understated": (lambda: with_header(24, "<L", 3), "cannot be unzipped"),
    "crowded": (crowded, "too many files"),
    "shared file": (lambda: changed("documents.jsonl", 0, "live", "file", to="files/1.csv"), "several documents"),
    "same name": (lambda: changed("documents.jsonl", 0, "name", to="./pay.csv"), "two documents are named pay.csv"),
    "no audience": (lambda: changed("documents.jsonl", 1, "groups", to=LEFT_OUT), "line 2 .*groups"),
    "new audience": (lambda: changed("manifest.json", "collection", "visibility", to="all"), "visibility"),
    "nul": (lambda: changed("documents.jsonl", 0, "live", "warning", to="a\0"), "NUL"),
    "nested": (lambda: changed("documents.jsonl", to=b'{"x":' + b"[" * 100_000), "line 1"),
    "long passage": (lambda: changed("passages.jsonl", 0, "text", to="a " * 11_000), "20,000 characters"),
    "long line": (lambda: changed("passages.jsonl", 0, "text", to="a" * 200_000), "longer than"),
    "strayed passage": (lambda: changed("passages.jsonl", 1, "document", to=0), "another document"),
    "few passages": (lambda: changed("passages.jsonl", 1, to=LEFT_OUT), "line 2 of passages"),
    "few vectors": (lambda: changed("vectors.f16", to=bytes(768)), "one vector for each"),
    "long vector": (lambda: changed("vectors.f16", (0, 0), to=9), "unit length"),
    "nan": (lambda: changed("vectors.f16", (0, 0), to=np.nan), "unit length"),
}


@pytest.mark.parametrize("case", BAD)
def test_a_bad_archive_is_refused_with_its_cause(case):
    make, cause = BAD[case]
    with pytest.raises(InvalidInputError, match=cause):
        read_whole(make())


@pytest.mark.parametrize(
    "members",
    [
        {f"Händbuch 2/{name}": content for name, content in MEMBERS.items()}
        | {f"__MACOSX/Händbuch 2/._{name}": b"\0\5" for name in MEMBERS}
        | {"Händbuch 2/": b"", "Händbuch 2/.DS_Store": b"\0"},
        {f"a/a/{name}".replace("/", "\\"): content for name, content in reversed(MEMBERS.items())}
        | {"a\\a\\files\\Thumbs.db": b"\0"},
        {f"./{name}": content for name, content in MEMBERS.items()},
    ],
    ids=["finder", "powershell", "tar -a"],
)
def test_an_archive_that_was_zipped_again_reads_the_same(members):
    assert read_whole(zipped(members)) == ["Leave is 28 days.", "A | 9"]


@pytest.mark.slow
def test_a_damaged_byte_is_refused_or_changes_nothing():
    chance, refused = random.Random(1), 0
    for place in range(len(WHOLE)):
        archive = bytearray(WHOLE)
        archive[place] ^= chance.randrange(1, 256)
        try:
            assert read_whole(bytes(archive)) == ["Leave is 28 days.", "A | 9"]
        except InvalidInputError:
            refused += 1
    assert refused > len(WHOLE) / 2


async def test_an_import_that_fails_late_leaves_nothing(server, admin):
    tables = "CREATE TABLE pay (name TEXT, salary INTEGER"
    for archive, cause in [
        (changed("passages.jsonl", 1, "text", to=""), "is empty"),
        (changed("tables/1.sqlite", to=b"not a database" * 100), "not a sound SQLite file"),
        (changed("tables/1.sqlite", to=sqlite_file(f"{tables}); CREATE VIEW v AS SELECT 1")), "plain tables"),
        (changed("tables/1.sqlite", to=sqlite_file(f"{tables}, twice AS (2 * salary))")), "plain tables"),
        (changed(*SOURCE, "policy", "timeoutSeconds", to=1e9), "Pay cannot be used"),
    ]:
        response = await admin.post(IMPORT, content=archive)
        assert (response.status_code, cause in response.text) == (400, True), response.text
        assert await traces(server) == []


@pytest.mark.slow
async def test_an_upload_over_the_limit_is_sent_to_the_command(admin, monkeypatch):
    async def without_length():
        yield WHOLE

    monkeypatch.setattr("citewell.api.transfer.MAX_ARCHIVE_BYTES", 1000)
    for content in (WHOLE, without_length()):
        response = await admin.post(IMPORT, content=content)
        assert (response.status_code, "citewell import" in response.text) == (413, True)


@pytest.mark.slow
async def test_long_documents_keep_each_vector_with_its_passage(admin):
    parts, counts = format_1(), (1500, 1200)
    for document, count in zip(parts["documents.jsonl"], counts, strict=True):
        document["live"]["passages"] = count
    parts["passages.jsonl"] = [
        {"document": number, "heading": [], "page": None, "location": {}, "text": f"Part KV-{number}{place:04}"}
        for number, count in enumerate(counts)
        for place in range(count)
    ]
    vectors = np.random.default_rng(1).normal(size=(sum(counts), 384))
    parts["vectors.f16"] = (vectors / np.linalg.norm(vectors, axis=1, keepdims=True)).astype("<f2")

    await imported(admin, zipped(sealed(parts)))

    again = members_of(await exported(admin, "Handbook"))
    assert again["vectors.f16"] == bytes(parts["vectors.f16"])
    texts = [json.loads(line)["text"] for line in again["passages.jsonl"].splitlines()]
    assert texts == [passage["text"] for passage in parts["passages.jsonl"]]
    assert (await admin.search("KV-10777"))[0]["text"] == "Part KV-10777"
