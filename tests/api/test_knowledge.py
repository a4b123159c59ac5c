import pytest

from tests.support.server import COLLECTIONS, DOCUMENTS, body
from tests.support.waiting import eventually


async def names(admin, **filters):
    return [document["name"] for document in body(await admin.get(DOCUMENTS, params=filters))["items"]]


async def test_a_bad_upload_is_refused_with_its_cause_and_leaves_nothing(admin):
    for name, data, status, clue in [
        ("empty.md", b"", 400, "empty.md is empty"),
        ("setup.exe", b"MZ", 415, "setup.exe"),
        ("big.txt", b"a" * (50 * 2**20 + 1), 413, "50 MB"),
        ("huge.txt", b"a" * (52 * 2**20), 413, "50 MB"),
    ]:
        response = await admin.send_file(name, data)
        assert (response.status_code, clue in response.json()["detail"]) == (status, True), response.text
    file = {"file": ("a.md", b"Text")}
    for request, status, clue in [
        ({"files": file, "data": {"collection": "Nowhere"}}, 404, "Nowhere"),
        ({"files": file}, 400, "collection"),
        ({"files": {"collection": (None, "Public")}}, 400, "file"),
        ({"files": {"file": (None, "Text"), "collection": (None, "Public")}}, 400, "file"),
        ({"json": {"collection": "Public"}}, 400, "not valid"),
    ]:
        response = await admin.post(DOCUMENTS, **request)
        assert (response.status_code, clue in response.json()["detail"]) == (status, True), response.text
    assert await names(admin) == []


@pytest.mark.parametrize("collection", ["2024", "true"])
async def test_a_collection_name_that_looks_like_json_stays_text(admin, collection):
    assert body(await admin.send_file("a.md", "Text", collection))["collection"] == collection


async def test_a_file_name_comes_back_as_it_was_given(admin):
    given = ["员工“休假”政策.md", "n" * 117 + ".md", "policies/leave.md", 'say "hi"; 100%.md', "README.MD"]

    for name in given:
        assert body(await admin.send_file(name, "Text"))["name"] == name
    assert body(await admin.send_file("../../etc/a.md", "Text"))["name"] == "etc/a.md"
    assert await names(admin, search="100%") == ['say "hi"; 100%.md']


async def test_a_collection_name_is_used_once(admin):
    body(await admin.post(COLLECTIONS, json={"name": "Staff", "visibility": "public"}))
    other = body(await admin.post(COLLECTIONS, json={"name": "Board"}))

    again = await admin.post(COLLECTIONS, json={"name": " Staff "})
    renamed = await admin.patch(f"{COLLECTIONS}/{other['id']}", json={"name": "Staff"})

    assert (again.status_code, renamed.status_code, other["visibility"]) == (409, 409, "private")


async def test_a_deleted_collection_takes_its_documents_and_files_along(admin, config):
    await admin.upload("old.md", "The old canteen closed.", "Old")
    await admin.upload("new.md", "The new canteen opened.", "New")
    old = next(item for item in body(await admin.get(COLLECTIONS))["items"] if item["name"] == "Old")

    body(await admin.delete(f"{COLLECTIONS}/{old['id']}"))

    assert await names(admin) == [hit["document"] for hit in await admin.search("canteen")] == ["new.md"]
    await eventually(lambda: sum(path.is_file() for path in (config.home / "files").rglob("*")) == 1)
