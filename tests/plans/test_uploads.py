from datetime import UTC, datetime, timedelta

import pytest
from sqlalchemy import func, select, update

from citewell.console.retention import prune
from citewell.db.plan_upload_tables import PlanUpload, UploadedPassage
from citewell.db.run_tables import Conversation
from tests.plans.asked import POLICY, UPLOADS, cited, key_for, run, saved, send
from tests.support.accounts import signed_in_as
from tests.support.business import business_databases
from tests.support.chat_server import Say
from tests.support.documents import word, zipped
from tests.support.pdfs import drawn, pdf, table, text
from tests.support.server import DOCUMENTS, body
from tests.support.shop import SHOP, add_source

TOTAL = {"ask": "What is the total of the invoice?"}
INVOICE = {"invoice.pdf": pdf("Invoice from Hotel Lindenhof.", "Total: 585.00 EUR")}
NOTE = {"invoice.txt": b"Total: 585.00 EUR"}


async def stored(server):
    async with server.backend.database.session() as session:
        return await session.scalar(select(func.count(func.distinct(UploadedPassage.upload_id))))


async def test_only_its_own_run_reads_and_cites_an_upload(server, admin):
    plan = await saved(admin, TOTAL)
    key = await key_for(admin, INVOICE)
    async with signed_in_as(server, "other") as other:
        assert (await other.post("/api/plans/runs", json=plan | {"uploadKey": key})).status_code == 404

    result = (await run(admin, plan, uploadKey=key))["result"]

    assert "585.00 EUR" in result["text"]
    assert cited(result) == [(1, "invoice.pdf", 2)]
    assert (await admin.post("/api/plans/runs", json=plan | {"uploadKey": key})).status_code == 409
    assert (await run(admin, plan))["steps"][0]["outcome"] == "not_found"
    assert (await admin.ask(TOTAL["ask"]))["outcome"] == "not_found"
    assert await admin.search("Lindenhof invoice total") == []
    assert body(await admin.get(DOCUMENTS))["total"] == 0


@pytest.mark.slow
async def test_files_of_each_kind_answer_beside_the_knowledge_base(admin, guest):
    await admin.upload("policy.md", POLICY + "An invoice whose total is above 5,000 euros needs an approval.")
    plan = await saved(admin, TOTAL, {"ask": "What is the hotel limit in Berlin?"})
    rows = [["Item", "Quantity", "Amount"], ["Hotel room", "3", "540.00 EUR"], ["Total", "", "585.00 EUR"]]
    files = {
        "scan0042.pdf": drawn(text(50, 60, "INVOICE", size=18, bold=True) + table(200, rows, ruled=True)),
        "bill.txt": "Invoice from Hotel Lindenhof, Berlin.\r\nThe total amount is 585 euros.".encode("utf-16"),
        "invoice.csv": b"\xef\xbb\xbfItem;Amount\r\nRoom;540\r\nTotal;585\r\n",
        "invoice.docx": word("<w:p><w:r><w:t>Total: 585 EUR</w:t></w:r></w:p>"),
        "mail.zip": zipped({"invoice.md": "# Invoice\nTotal: 585 EUR"}),
    }
    for name, data in files.items():
        done = await run(guest, plan, uploadKey=await key_for(guest, {name: data}))
        total, limit = done["steps"]
        assert "585" in total["text"], name
        assert "150 euros" in limit["text"], name
        assert [document for _, document, _ in cited(done["result"])] == [name, "policy.md"]


@pytest.mark.slow
async def test_a_file_in_hand_comes_before_a_data_source(request, databases, config, admin):
    async with business_databases(request, databases, config.home / "databases") as business:
        await add_source(admin, await business.make("sqlite", *SHOP))
        plan = await saved(admin, {"ask": "What is the total amount of the orders?"}, {"ask": "How many customers?"})
        key = await key_for(admin, {"orders.txt": b"Total amount: 585 EUR"})

        own, data = (await run(admin, plan, uploadKey=key))["steps"]

    assert cited(own) == [(1, "orders.txt", None)]
    assert data["table"]["rows"] == [[3]]


@pytest.mark.slow
async def test_model_searches_reads_and_cites_a_long_upload(admin, chat_server):
    pages = [f"Clause {number} concerns the upkeep of garden number {number}." for number in range(1, 60)]
    pages[44] = "The deposit is 900 euros."
    key = await key_for(admin, {"lease.pdf": pdf(*pages)})
    chat_server.script(
        Say(calls=[("search_knowledge", {"query": "deposit"}), ("read_document", {"name": "lease.pdf"})]),
        lambda asked: f"The deposit is 900 euros [{asked.text.split('The deposit')[0].rsplit('[')[-1].split(']')[0]}].",
    )

    done = await run(admin, await saved(admin, {"ask": "Check this for me."}), uploadKey=key)

    first, second = chat_server.asked()
    assert "lease.pdf" in first.text
    assert "900 euros" not in first.text
    assert "garden number 59" in second.text
    assert cited(done["result"]) == [(1, "lease.pdf", 45)]


@pytest.mark.slow
async def test_sub_plans_and_placeholders_reach_the_files(admin):
    inner = await saved(admin, TOTAL)
    plan = await saved(admin, {"plan": inner["toolName"]}, result={"value": {"first": "<<files.0>>"}})

    result = (await run(admin, plan, uploadKey=await key_for(admin, NOTE)))["result"]

    assert cited(result) == [(1, "invoice.txt", None)]
    assert result["value"]["first"]["name"] == "invoice.txt"
    assert "Total: 585.00 EUR" in result["value"]["first"]["text"]


@pytest.mark.slow
async def test_unused_files_expire_and_used_ones_go_with_their_run(server, admin):
    backend, plan = server.backend, await saved(admin, TOTAL)
    await run(admin, plan, uploadKey=await key_for(admin, NOTE))
    late, long_ago = await key_for(admin, NOTE), datetime.now(UTC) - timedelta(days=40)
    async with backend.database.begin() as session:
        await session.execute(update(PlanUpload).where(PlanUpload.run_id.is_(None)).values(expires_at=long_ago))
        await session.execute(update(Conversation).values(updated_at=long_ago))

    assert (await admin.post("/api/plans/runs", json=plan | {"uploadKey": late})).status_code == 404
    body(await admin.patch("/api/admin/settings", json={"retentionDays": 60}))
    await prune(backend.database, backend.settings, backend.audit)
    assert await stored(server) == 1
    body(await admin.patch("/api/admin/settings", json={"retentionDays": 30}))
    await prune(backend.database, backend.settings, backend.audit)
    assert await stored(server) == 0


@pytest.mark.slow
async def test_bad_uploads_say_what_to_do_and_keep_nothing(server, admin):
    refusals = [
        (NOTE | {"old.doc": b"x"}, 415, "Save it as DOCX"),
        (NOTE | {"empty.txt": b""}, 400, "empty.txt is empty"),
        (NOTE | {"locked.pdf": pdf("Secret", user_password="x")}, 400, "password"),
        (NOTE | {"./invoice.txt": b"Again"}, 400, "Two files are named invoice.txt"),
        ({f"{number}.txt": b"x" for number in range(21)}, 413, "20 files"),
        ({"long.md": "".join(f"# Part {n}\nText {n}.\n" for n in range(3100)).encode()}, 413, "3,000 passages"),
    ]
    for files, status, advice in refusals:
        response = await send(admin, files)
        assert (response.status_code, advice in response.json()["detail"]) == (status, True), response.text
    assert "named “files”" in (await admin.post(UPLOADS, files={"file": ("a.txt", b"x")})).json()["detail"]
    assert await stored(server) == 0
    nonsense = await saved(admin, TOTAL) | {"uploadKey": "nonsense\0"}
    assert (await admin.post("/api/plans/runs", json=nonsense)).status_code == 404

    for _ in range(50):
        await key_for(admin, NOTE)
    assert "no run has taken" in (await send(admin, NOTE)).json()["detail"]
