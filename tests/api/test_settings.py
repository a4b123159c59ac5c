from tests.support.server import Client, body, running_server

SETTINGS = "/api/admin/settings"


async def test_a_setting_holds_at_once_on_another_replica(admin, config, urls, models):
    await admin.upload("leave.md", "# Leave\n\nEvery employee gets 25 days of paid leave a year.\n")
    question = "How many days of paid leave do I get?"

    async with running_server(config, urls, models, worker=False) as replica, Client(replica.url) as guest:
        assert (await guest.ask(question))["outcome"] == "answered"
        body(await admin.patch(SETTINGS, json={"answerThreshold": 50}))
        assert (await guest.ask(question))["outcome"] == "not_found"
        body(await admin.patch(SETTINGS, json={"answerThreshold": None}))
        assert (await guest.ask(question))["outcome"] == "answered"


async def test_one_bad_setting_saves_none(admin):
    before = body(await admin.get(SETTINGS))

    for bad, clue in [
        ({"candidates": 0}, "candidates"),
        ({"candidats": 9}, "candidats"),
        ({"synonyms": 1}, "synonyms"),
    ]:
        response = await admin.patch(SETTINGS, json={"rrfK": 60, **bad})
        assert (response.status_code, clue in response.json()["detail"]) == (400, True)

    assert body(await admin.get(SETTINGS)) == before
