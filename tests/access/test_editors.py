from tests.support.audiences import collection, found_by, narrow
from tests.support.server import COLLECTIONS, DOCUMENTS, body


async def test_an_editor_manages_their_own_collections_and_learns_nothing_of_the_others(admin, person):
    own = [await collection(admin, name) for name in ("Drafts", "Manuals")]
    others = [await admin.upload("secret.md", "A secret plan.", "Private"), await admin.upload("open.md", "A plan.")]
    editor = await person("editor", role="editor", edits=[each["id"] for each in own])
    member = await person("member", groups=["HR", "2024"])

    async def on(action, *documents, **fields):
        return await editor.post(f"{DOCUMENTS}/{action}", json={"ids": [each["id"] for each in documents], **fields})

    mine = await editor.upload("mine.md", "My plan.", "Drafts")
    assert [chunk["text"] for chunk in await editor.chunks(mine["id"])] == ["My plan."]
    for groups in (["2024"], ["2024", "HR"]):
        form = {"collection": "Drafts", "groups": groups}
        assert (
            body(await editor.post(DOCUMENTS, files={"file": ("mine.md", b"My plan.")}, data=form))["groups"] == groups
        )
    assert await narrow(editor, ["hr"], mine, *others) == 1
    assert (await on("narrow", mine, groups=["Made up"])).status_code == 400
    assert body(await on("move", mine, *others, collection="Manuals")) == {"count": 1}
    assert await found_by(editor, "plan") == {"mine.md", "open.md"}
    assert await found_by(member, "plan") == {"open.md"}

    collections, documents = body(await editor.get(COLLECTIONS)), body(await editor.get(DOCUMENTS))
    assert ([each["name"] for each in collections["items"]], collections["total"]) == (["Drafts", "Manuals"], 2)
    assert ([each["name"] for each in documents["items"]], documents["total"]) == (["mine.md"], 1)
    refusals = set()
    for name in ("Private", "Public", "Nowhere"):
        assert body(await editor.get(DOCUMENTS, params={"collection": name}))["total"] == 0
        for refused in (await editor.send_file("a.md", "Text.", name), await on("move", mine, collection=name)):
            refusals.add((refused.status_code, refused.json()["detail"].replace(name, "")))
    assert [status for status, _ in refusals] == [404]
    for path in (f"{DOCUMENTS}/{each['id']}" for each in others):
        responses = [await editor.get(path), await editor.get(f"{path}/chunks"), await editor.delete(path)]
        assert {response.status_code for response in responses} == {404}

    broken = [await admin.upload("broken.pdf", "Not a PDF", name) for name in ("Private", "Drafts")]
    assert body(await on("retry", *broken)) == {"count": 1}
    path = f"{COLLECTIONS}/{own[0]['id']}"
    forbidden = [
        await editor.post(COLLECTIONS, json={"name": "New"}),
        await editor.patch(path, json={"visibility": "public"}),
        await editor.delete(path),
        await editor.get(f"{path}/sync"),
        await editor.put(f"{path}/sync", json={"location": "share"}),
        await member.get(DOCUMENTS),
    ]
    assert {response.status_code for response in forbidden} == {403}
    assert body(await on("delete", mine, *others)) == {"count": 1}
    assert await found_by(admin, "plan") == {"secret.md", "open.md"}
