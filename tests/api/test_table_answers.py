import pytest

from tests.support.workbooks import xlsx_of


async def test_far_row_of_a_sheet_is_answered_and_cited_with_its_rows(admin):
    rows = [[f"Depot {number}", f"Route R{number * 7}", 5000 + number * 3] for number in range(1, 151)]
    rows[139][0] = "Trondheim"
    data = xlsx_of([["Storage by depot"], [], ["Depot", "Route", "Pallet capacity"], *rows], sheet="Capacity")
    document = await admin.upload("depots.xlsx", data)

    (chunk,) = [chunk for chunk in await admin.chunks(document["id"]) if "Trondheim" in chunk["text"]]
    place = chunk["location"]
    assert chunk["text"].startswith("Storage by depot\n\n| Depot | Route | Pallet capacity |")
    assert (chunk["heading"], place["sheet"]) == (["depots", "Capacity"], "Capacity")
    assert chunk["text"].splitlines()[4 + 143 - place["firstRow"]].startswith("| Trondheim")
    assert (await admin.search("Trondheim"))[0]["location"] == place
    assert (await admin.get(f"/api/passages/{chunk['id']}")).json()["location"] == place

    for question, expected in [
        ("What is the pallet capacity of Trondheim?", "5420"),
        ("What is the pallet capacity of depot 139?", "5417"),
    ]:
        answer = await admin.ask(question)
        assert expected in answer["answer"], answer
    assert answer["citations"][0]["location"]["firstRow"] <= 142 <= answer["citations"][0]["location"]["lastRow"]
    assert (await admin.ask("What is the pallet capacity of depot 151?"))["outcome"] == "not_found"


async def test_record_of_a_csv_is_found_by_its_code_and_never_by_a_neighbour(admin):
    records = "".join(f"KV-{4000 + number};Valve;{100 + number},50\n" for number in range(200))
    await admin.upload("valves.csv", f"Code;Type;Price\n{records}")

    for question in ["KV-4137", "What is the price of kv4137?"]:
        answer = await admin.ask(question)
        assert answer["citations"][0]["quote"].endswith("| KV-4137 | Valve | 237,50 |")
        assert "237,50" in answer["answer"]
    assert (await admin.ask("What is the price of KV-4999?"))["outcome"] == "not_found"


@pytest.mark.slow
async def test_total_of_a_long_csv_is_refused_and_not_made_from_a_few_rows(admin):
    orders = "".join(f"{1000 + number},{('North', 'South')[number % 2]},{number * 7 % 90}\n" for number in range(300))
    await admin.upload("orders.csv", f"Order,Region,Amount\n{orders}")

    for question in ["What is the total amount of all orders?", "How many orders are there in the North region?"]:
        answer = await admin.ask(question)
        assert answer["outcome"] == "not_found", answer
