import pytest

from citewell.knowledge import index
from citewell.knowledge.access import AccessScope
from citewell.models.reranker import LocalReranker

OFFICE = [
    "Full-time staff get 28 days of annual leave each year.",
    "The Inkwell KV-4137 printer costs 249 euros.",
    "The Inkwell KV-4137 printer has a warranty of three years.",
    "The Quill MX-900 scanner has a warranty of one year. The warranty covers parts.",
    "Visitors park in the garage on Mill Street.",
    "Expenses are paid back within ten working days.",
    "Part-timers get annual leave in proportion to their hours.",
    "Part-timers share a desk.",
]


def last_stage(asker):
    return asker.events[-1].stage, asker.events[-1].status


async def test_a_question_in_other_words_finds_its_passage(asker):
    await asker.add(OFFICE, name="office.md")
    evidence = await asker.find("Where can a guest put a car?")

    best, *others = evidence.hits
    assert (best.text, best.document, best.version) == (OFFICE[4], "office.md", 1)
    assert best.similarity > max(hit.similarity for hit in others)
    assert [hit.score for hit in evidence.hits] == sorted((hit.score for hit in evidence.hits), reverse=True)
    assert evidence.reranker == "cross-encoder/ms-marco-MiniLM-L6-v2"
    done = [(event.stage, event.count) for event in asker.events if event.status == "done"]
    assert done == [("rewrite", None), ("search", 8), ("rerank", 5)]


async def test_hits_carry_what_the_gate_needs(asker):
    await asker.add(OFFICE)
    hits = (await asker.find("When are expenses paid back?")).hits
    assert hits[0].relevance > 0.9 > 0.1 > hits[1].relevance
    assert (hits[0].coverage, hits[1].coverage) == (pytest.approx(1), 0)
    assert 0 < (await asker.find("When are dental expenses paid back?")).hits[0].coverage < 0.8


async def test_a_limit_past_the_candidates_is_filled_without_reranking_more(asker):
    await asker.add(OFFICE)
    hits = (await asker.find("warranty", limit=7, candidates=2)).hits
    assert [hit.relevance is not None for hit in hits] == [True] * 2 + [False] * 5


async def test_an_empty_index_gives_no_hits(asker):
    assert (await asker.find("How much leave do I get?")).hits == []
    assert last_stage(asker) == ("rerank", "skipped")


async def test_the_exact_code_comes_first_however_it_is_typed(asker):
    records = [f"KV-{number} weighs {number % 97} kg." for number in range(4000, 4200)]
    decoys = ["KV-41370 weighs 2 kg.", "How much does a KV weigh? Ask room 4137 what each KV weighs."]
    await asker.add(records + decoys)
    for typed in ["KV-4137", "kv4137", "kv 4137", "ＫＶ－４１３７", "KV‑4137"]:
        for question in [typed, f"How much does {typed} weigh?"]:
            assert (await asker.find(question, candidates=6)).hits[0].text == records[137], question


@pytest.mark.parametrize(
    ("question", "expected"), [("报销", 0), ("年假有多少天？", 1), ("経費", 3), ("経費について教えて", 3), ("휴가", 5)]
)
async def test_a_word_from_the_middle_of_a_cjk_sentence_finds_its_paragraph(asker, question, expected):
    paragraphs = [
        "员工出差回来以后应当在十个工作日内提交报销申请，并且附上所有发票的原件。",
        "全职员工每年可以享受二十天带薪年假。",
        "销售报告。",
        "出張から戻った社員は十営業日以内に経費の精算を申請してください。",
        "経営会議の費用。",
        "정규직 직원은 매년 유급 휴가를 받습니다.",
    ]
    await asker.add(paragraphs)
    evidence = await asker.find(question)
    assert evidence.hits[0].text == paragraphs[expected]
    assert (evidence.reranker, evidence.hits[0].relevance) == (None, None)
    assert last_stage(asker) == ("rerank", "skipped")
    assert "language" in asker.events[-1].detail


async def test_a_follow_up_keeps_its_subject_and_a_new_subject_does_not(asker):
    await asker.add(OFFICE)
    assert await asker.converse("What is the price of the Inkwell printer?") == OFFICE[1]
    assert await asker.converse("and the warranty?") == OFFICE[2]
    assert await asker.converse("how much does it cost?") == OFFICE[1]
    assert await asker.converse("How much annual leave do full-time staff get?") == OFFICE[0]
    assert await asker.converse("what about part-timers?") == OFFICE[6]


async def test_a_synonym_leads_to_the_documents_word(asker):
    await asker.add(OFFICE)
    without = (await asker.find("How much ZOOP is there?")).hits[0]
    best = (await asker.find("How much ZOOP is there?", synonyms={"zoop": ["annual leave"]})).hits[0]
    assert "annual leave" in best.text
    assert best.relevance > 0.01 > without.relevance


async def test_the_fused_order_stands_when_the_reranker_fails(asker, monkeypatch):
    async def crash(*_):
        raise RuntimeError("out of memory")

    await asker.add(OFFICE)
    monkeypatch.setattr(LocalReranker, "score", crash)
    evidence = await asker.find("When are expenses paid back?")
    assert (evidence.hits[0].text, len(evidence.hits)) == (OFFICE[5], 5)
    assert (evidence.reranker, evidence.hits[0].relevance) == (None, None)
    assert last_stage(asker) == ("rerank", "failed")
    assert "order stands" in asker.events[-1].detail


async def test_only_what_the_scope_shows_is_found(asker, database):
    await asker.add(OFFICE[:2])
    secret = await asker.add(["The ZX-77 bonus pool is secret."], visibility="private")

    async def documents(scope):
        return {hit.document_id for hit in (await asker.find("ZX-77 bonus pool", scope=scope)).hits}

    assert secret in await documents(AccessScope(sees_private=True))
    assert secret not in await documents(AccessScope())
    assert secret not in await documents(AccessScope(sees_private=True).narrowed_to(["public"]))
    assert await documents(AccessScope().narrowed_to(["private"])) == set()
    async with database.begin() as session:
        await index.remove_chunks(session, secret)
    assert secret not in await documents(AccessScope(sees_private=True))


async def test_odd_characters_in_a_question_stay_text(asker):
    wanted = "The oﬃce café is on O'Neill Street."
    await asker.add([wanted, *OFFICE[:3]])
    for question in [
        "off\x00ice \ud800",
        "OFFICE CAFE",
        "o'neill'); DROP TABLE chunks; --",
        "office & !(a | b) <-> c:* \\ ' \" %s :name $1 {x}",
        "office " + "x" * 3_000,
    ]:
        assert (await asker.find(question)).hits[0].text == wanted, ascii(question)
    for question in ["?!", "🙂", "\\", "the of"]:
        assert len((await asker.find(question)).hits) == 4
