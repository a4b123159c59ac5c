import pytest

from citewell.models.reader import LocalReader
from tests.support.server import body

HANDBOOK = """# Staff handbook

## Leave

Everyone gets 28 days of paid leave a year. Requests go to your manager. Public holidays come on top.

## First day

Bring these on your first day:

- your passport
- a signed contract
- two photos

## Hotels

| City | Nightly limit | Breakfast |
|---|---|---|
| Oslo | 190 euros | included |
| Lisbon | 120 euros | extra |

## Bicycles

Bicycles can be parked in the basement garage. The garage has a repair stand and a pump.
"""
NUMBERS = range(4125, 4150)
ROWS = "| Part | Price | Shelf |\n|---|---|---|\n"
CATALOGUES = {
    "rows.md": ROWS + "".join(f"| KV-{n} | {n * 7 % 997} euros | {n % 31} |\n" for n in NUMBERS),
    "lines.txt": "".join(f"KV-{n}: valve, price {n * 7 % 997} euros. Kept on shelf {n % 31}.\n" for n in NUMBERS),
    "fields.txt": "".join(f"Part: KV-{n}\nPrice: {n * 7 % 997} euros\nShelf: {n % 31}\n\n" for n in NUMBERS),
    "prose.md": "".join(f"Valve KV-{n} has a price of {n * 7 % 997} euros. It is on shelf {n % 31}. " for n in NUMBERS),
}


async def test_an_answer_is_the_sentence_list_or_row_that_holds_the_fact(admin):
    await admin.upload("handbook.md", HANDBOOK)

    sentence = await admin.ask("Hi! How many days of paid leave do I get?")
    listed = await admin.ask("What should I bring on my first day?")
    row = await admin.ask("What is the nightly hotel limit in Lisbon?")

    assert sentence["answer"].replace("**", "") == "Everyone gets 28 days of paid leave a year. [1]"
    assert "**28" in sentence["answer"]
    (citation,) = sentence["citations"]
    assert (citation["document"], citation["heading"]) == ("handbook.md", ["Staff handbook", "Leave"])
    assert citation["quote"] == "Everyone gets 28 days of paid leave a year."
    assert 0.5 < citation["score"] <= 1
    assert "- your passport\n- a signed contract\n- two photos" in listed["answer"].replace("**", "")
    assert row["answer"] == "City: Lisbon; Nightly limit: **120 euros**; Breakfast: extra [1]"


async def test_a_missing_fact_is_refused_with_the_nearest_passages(admin):
    await admin.upload("handbook.md", HANDBOOK)

    on_topic = await admin.ask("How much does it cost to park a bicycle in the garage?")
    off_topic = await admin.ask("Who painted the Mona Lisa?")

    assert (on_topic["outcome"], on_topic["citations"]) == ("not_found", [])
    assert "basement garage" in on_topic["nearest"][0]["quote"]
    assert off_topic["outcome"] == "not_found"


async def test_a_number_of_another_kind_is_not_passed_off_as_the_one_asked_for(admin):
    await admin.upload("invoice.txt", "Invoice from Inkwell Ltd\n\nInvoice number: 20417\n\nTotal due: 310 euros")

    assert "20417" in (await admin.ask("What is the invoice number?"))["answer"]
    assert (await admin.ask("What is the VAT number on the Inkwell invoice?"))["outcome"] == "not_found"


async def test_two_passages_that_answer_equally_well_are_both_quoted_but_not_a_neighbour(admin):
    await admin.upload("leave.md", "# Leave\n\nAward leave expires after one year.")
    await admin.upload("portal.md", "# Leave\n\nAward leave expires after twelve months.")
    await admin.upload("hours.md", "# Oslo\n\nThe office opens at 8.\n\n# Lisbon\n\nThe office opens at 10.")

    both = await admin.ask("When does my award leave expire?")
    one = await admin.ask("when does the oslo office open")

    assert {citation["document"] for citation in both["citations"]} == {"leave.md", "portal.md"}
    assert [citation["quote"] for citation in one["citations"]] == ["The office opens at 8."]


@pytest.mark.parametrize("name", CATALOGUES)
async def test_a_code_finds_its_own_record_and_never_a_neighbours(admin, name):
    await admin.upload(name, CATALOGUES[name])
    body(await admin.patch("/api/admin/settings", json={"candidates": 5}))

    for question in ("KV-4137", "kv4137", "What is the price of KV-4137?", "how much does kv4137 cost"):
        answer = await admin.ask(question)
        assert "KV-4137" in answer["answer"], question
        assert f"{4137 * 7 % 997} euros" in answer["answer"].replace("**", ""), question
        assert answer["answer"].count("KV-") == answer["citations"][0]["quote"].count("KV-") == 1, question
    for question in ("What is the price of KV-4999?", "Who manufactures KV-4137?"):
        assert (await admin.ask(question))["outcome"] == "not_found", question


async def test_two_codes_get_a_record_each(admin):
    await admin.upload("parts.md", ROWS + "| KV-1 | 5 euros | 1 |\n| KV-2 | 6 euros | 1 |\n| KV-3 | 7 euros | 2 |")

    answer = await admin.ask("Price of KV-1 and KV-3?")

    assert [citation["quote"] for citation in answer["citations"]] == [
        "| KV-1 | 5 euros | 1 |",
        "| KV-3 | 7 euros | 2 |",
    ]
    assert "Price: **7 euros**; Shelf: 2 [2]" in answer["answer"]


@pytest.mark.parametrize(
    ("name", "head", "line"),
    [
        ("orders.md", "| Order | Region | Total |\n|---|---|---|\n", "| {} | {} | {} |\n"),
        ("orders.txt", "order,region,total\n", "{},{},{}\n"),
    ],
    ids=["table", "lines"],
)
async def test_one_row_is_never_passed_off_as_a_total(admin, name, head, line):
    await admin.upload(name, head + "".join(line.format(n, ("North", "South")[n % 2], n * 13 % 89) for n in range(60)))
    body(await admin.patch("/api/admin/settings", json={"answerThreshold": -50, "candidates": 3, "passages": 3}))

    for question in (
        "What is the total of the 60 orders?",
        "What is the average order total in the North region?",
        "Which order has the highest total?",
    ):
        assert (await admin.ask(question))["outcome"] == "not_found", question


async def test_a_total_that_the_table_states_is_quoted(admin):
    await admin.upload("budget.md", "| Item | Cost |\n|---|---|\n| Desks | 400 |\n| Chairs | 250 |\n| Total | 650 |")

    assert "Item: Total; Cost: **650**" in (await admin.ask("What is the total cost in the budget?"))["answer"]


@pytest.mark.parametrize(
    ("text", "question", "sentence", "off_topic"),
    [
        (
            "Die Kantine öffnet um elf Uhr. Jeder Mitarbeiter hat 28 Tage Urlaub im Jahr. Der Parkplatz ist frei.",
            "Wie viele Tage Urlaub hat ein Mitarbeiter?",
            "Jeder Mitarbeiter hat 28 Tage Urlaub im Jahr.",
            "Wie hoch ist der höchste Berg in Afrika?",
        ),
        (
            "食堂十一点开门。员工每年有二十八天年假。停车场免费。",
            "员工每年有多少天年假？",
            "员工每年有二十八天年假。",
            "非洲最高的山是什么？",
        ),
    ],
    ids=["German", "Chinese"],
)
async def test_english_models_do_not_veto_other_languages(admin, text, question, sentence, off_topic):
    await admin.upload("regeln.txt", text)

    assert (await admin.ask(question))["answer"] == f"{sentence} [1]"
    assert (await admin.ask(off_topic))["outcome"] == "not_found"


async def test_a_broken_reader_is_reported_and_shared_words_pick_the_sentence(admin, monkeypatch):
    await admin.upload("handbook.md", HANDBOOK)
    monkeypatch.delattr(LocalReader, "read")

    events = await admin.ask_streaming("How many days of paid leave does everyone get?")

    read = [event.data for event in events if event.data.get("stage") == "read"][-1]
    assert read["status"] == "failed"
    assert "reader failed" in read["detail"]
    assert events[-1].data["answer"] == "Everyone gets 28 days of paid leave a year. [1]"
