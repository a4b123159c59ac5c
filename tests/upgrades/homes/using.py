"""What was stored must also work. Each function is one check, and fails by an assertion."""

from tests.support import feedback, plans, question_sets, widgets
from tests.support.server import ADMIN_PASSWORD, COLLECTIONS, DOCUMENTS, Client, body
from tests.support.waiting import eventually
from tests.upgrades.homes.stocking import DATA_QUESTION, EMBEDDER, LEAVE_QUESTION, SECRETS, WORDS, settled


async def _traced(admin, query):
    form = {"query": query, "user": "admin", "explain": True}
    return body(await admin.post("/api/admin/search", json=form))["explanation"]["passages"]


async def keywords_and_vectors_find_each_document(site, admin, member):
    for name, word in WORDS.items():
        own = [passage for passage in await _traced(admin, word) if passage["hit"]["document"] == name]
        assert any(passage["keywords"] for passage in own), f"Keywords do not find {name}."
        assert any(passage["vectors"] for passage in own), f"Vectors do not find {name}."


async def access_is_as_it_was(site, admin, member):
    async def found(client):
        return {hit["document"] for hit in await client.search("bonus auditors toner annual", limit=100)}

    watched = {"salaries.md", "audit.md", "printers.md", "leave.md"}
    async with Client(site.url) as guest:
        assert await found(guest) & watched == {"leave.md"}
        refused = await guest.post("/api/auth/login", json={"username": "leaver", "password": ADMIN_PASSWORD})
        assert refused.is_client_error, "A deactivated user has signed in."
    assert await found(member) & watched == watched - {"audit.md"}


async def a_key_signs_in(site, admin, member):
    async with Client(site.url, site.kept["key"]) as program:
        assert body(await program.get("/api/auth/me"))["username"] == "member"


async def single_sign_on_finds_its_user(site, admin, member):
    async with Client(site.url) as browser:
        await site.provider.sign_in(browser)
        assert body(await browser.get("/api/auth/me"))["id"] == site.kept["reader"]


async def data_sources_answer_under_their_policies(site, admin, member):
    def query(source, sql):
        return admin.post(f"{site.kept[source]}/query", json={"sql": sql})

    assert body(await query("shop", "SELECT count(*) FROM orders"))["rows"] == [[4]]
    assert (await query("shop", "SELECT door_phrase FROM customers")).is_client_error, "A denied column is open."
    assert body(await query("sheet", f'SELECT count(*) FROM "{site.kept["sheet table"]}"'))["rows"] == [[2]]


async def a_widget_takes_its_hosts_token(site, admin, member):
    if widget := site.kept.get("widget"):
        async with widgets.visitor(site, widget, token=widgets.token_for(widget)) as visitor:
            assert (await visitor.search("annual leave"))[0]["document"] == "leave.md"


async def a_conversation_goes_on_with_the_saved_model_and_key(site, admin, member):
    site.chat.requests.clear()
    answer = await member.ask(LEAVE_QUESTION, conversationId=site.kept["answer"]["conversationId"], lookIn="documents")

    assert answer["citations"][0]["document"] == "leave.md", answer
    assert site.chat.asked()[0].headers["authorization"] == f"Bearer {SECRETS['chat']}"
    assert "assistant" in [message["role"] for message in site.chat.asked()[0].messages], "Its history is gone."


async def a_queued_upload_is_read(site, admin, member):
    assert (await admin.settled(site.kept["queued"]))["status"] == "ready"
    assert "Tuesday" in (await admin.chunks(site.kept["queued"]))[0]["text"]


async def a_rebuild_ends_with_the_saved_key(site, admin, member):
    async def is_rebuilt():
        return body(await admin.get("/api/admin/ai"))["index"]["model"] == EMBEDDER

    await eventually(is_rebuilt, timeout=180)
    assert {call.key for call in site.embeddings.calls} == {SECRETS["embedding"]}


async def a_word_is_found_by_its_stem(site, admin, member):
    async def is_found():
        return "urlaub.txt" in [each["hit"]["document"] for each in await _traced(admin, "Urlaub") if each["keywords"]]

    await eventually(is_found)


async def a_waiting_call_is_approved_and_made_once(site, admin, member):
    if not (asked := site.kept.get("approval")):
        return

    async def ended():
        messages = body(await member.get(f"/api/chat/conversations/{asked['conversationId']}/messages"))["items"]
        return (answer := messages[0]["answer"]) and answer["outcome"] != "needs_input" and answer

    site.chat.script("The order has been cancelled [1].")
    body(await plans.give(admin, asked))

    answer = await eventually(ended, timeout=180)
    assert answer["outcome"] == "answered", answer
    assert site.warehouse.calls == [("/orders/17", SECRETS["tool"])]


async def a_waiting_plan_ends(site, admin, member):
    if not (run := site.kept.get("plan run")):
        return

    async def ended():
        return (now := await plans.read(member, run))["status"] not in {"waiting", "queued", "running"} and now

    body(await plans.give(member, run, {"days": 3}))

    run = await eventually(ended)
    assert run["status"] == "completed", run["error"]
    value = run["result"]["value"]
    assert (value["days"], "25" in value["rule"], "Three days in June." in value["file"]) == (3, True, True), value


async def a_folder_is_still_followed(site, admin, member):
    (site.synced / "scanners.md").write_text("The scanner stands by the lift.")
    body(await admin.post(f"{COLLECTIONS}/{site.kept['Staff']}/sync"))

    assert (await settled(admin, "scanners.md"))["status"] == "ready"


async def quoted_answers_come_from_documents_and_data(site, admin, member):
    body(await admin.delete("/api/admin/ai/chat"))

    assert "25" in (await member.ask(LEAVE_QUESTION, lookIn="documents"))["answer"]
    assert (await member.ask(DATA_QUESTION, dataSource="Shop"))["table"]["rows"] == [[3]]


async def a_question_set_runs_again(site, admin, member):
    if saved := site.kept.get("set"):
        await question_sets.ended(admin, run := await question_sets.start_run(admin, saved))
        assert len(await question_sets.results_of(admin, run)) == 1
        assert await question_sets.results_of(admin, run, only="missed") == []


async def old_documents_can_be_replaced_and_deleted(site, admin, member):
    await admin.upload("leave.md", feedback.LEAVE.replace("25", "30"))
    body(await admin.delete(f"{DOCUMENTS}/{site.kept['parking.docx']}"))

    assert "30 days" in (await admin.search("annual leave"))[0]["text"]
    assert not any(passage["keywords"] for passage in await _traced(admin, WORDS["parking.docx"]))


WITHOUT_A_WORKER = [
    keywords_and_vectors_find_each_document,
    access_is_as_it_was,
    a_key_signs_in,
    single_sign_on_finds_its_user,
    data_sources_answer_under_their_policies,
    a_widget_takes_its_hosts_token,
    a_conversation_goes_on_with_the_saved_model_and_key,
]
WITH_A_WORKER = [
    a_queued_upload_is_read,
    a_rebuild_ends_with_the_saved_key,
    a_word_is_found_by_its_stem,
    a_waiting_call_is_approved_and_made_once,
    a_waiting_plan_ends,
    a_folder_is_still_followed,
    quoted_answers_come_from_documents_and_data,
    a_question_set_runs_again,
    old_documents_can_be_replaced_and_deleted,
]
