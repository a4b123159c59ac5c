from types import SimpleNamespace

import pytest

from citewell.assistant.check.checker import MAX_CLAIMS, Checker
from citewell.assistant.sources import Sources
from citewell.core.errors import SetupError

UNSUPPORTED = "*(not supported by the sources)*"
GENERAL = "*(general knowledge, not from the sources)*"

TEXTS = {
    "leave.md": "Employees get 25 days of annual leave a year. Sick leave is 10 days. Leave can be carried over. "
    "Contractors cannot take paid leave.\n\nSpecial leave is granted for:\n\n- a wedding\n- moving house",
    "printers.md": "| Model | Price | Warranty |\n| --- | --- | --- |\n| X200 | 199 euros | 2 years |\n"
    "| X200 Pro | 259 euros | 4 years |\n| X300 | 349 euros | 3 years |",
    "urlaub.md": "Die Mitarbeiter haben Anspruch auf 30 Tage Urlaub im Jahr. "
    "Der Antrag wird vom Vorgesetzten genehmigt.",
    "出差.md": "员工出差的住宿费每晚不超过500元。报销需要提供发票。",
    "setup.md": "To install the driver, run:\n\nsudo apt install printer-driver",
}


async def check(models, draft, question="", *, allow_general=False):
    sources, events = Sources(), []
    for name, text in TEXTS.items():
        sources.add_text(name, text)
    reply = await Checker(models).check(
        draft, sources, question=question, allow_general=allow_general, emit=events.append
    )
    return reply, events[-1]


@pytest.fixture(autouse=True)
async def fetched(models):
    await models.entailer()


@pytest.mark.parametrize(
    ("question", "faithful", "corrupted"),
    [
        ("", "Staff are entitled to twenty-five vacation days per year [1].", "Staff get 10 days of annual leave [1]."),
        ("", "According to the policy, contractors get no paid leave [1].", "Contractors can take paid leave [1]."),
        ("", "The X300 costs €349 [2].", "The X300 costs €199 [2]."),
        ("", "The X200 Pro has a four-year warranty [2].", "The X200 has a four-year warranty [2]."),
        ("", "The X200 costs €199 and the X300 costs €349 [2].", "The X200 costs €349 and the X300 costs €199 [2]."),
        ("", "| Printer | Cost |\n|-|-|\n| X300 | €349 [2] |", "| Printer | Cost |\n|-|-|\n| X300 | €259 [2] |"),
        ("", "You get it for:\n- Moving house [1]", "You get it for:\n- Buying a house [1]"),
        ("How much is the X300?", "It costs 349 euros [2].", "It costs 199 euros [2]."),
        ("How much is the X300?", "349 euros [2]", "199 euros [2]"),
        ("How much annual leave do I get?", "**25 days** [1]", "10 days [1]"),
        ("Can I carry over leave?", "Yes [1].", "No [1]."),
        ("Can contractors take paid leave?", "No [1].", "Yes [1]."),
        ("Can contractors take paid leave?", "No. They cannot take paid leave [1].", "Yes, they can [1]."),
        ("", "Mitarbeiter haben jährlich 30 Tage Urlaub [3].", "Mitarbeiter haben jährlich 35 Tage Urlaub [3]."),
        ("", "Der Vorgesetzte genehmigt den Antrag [3].", "Der Vorgesetzte genehmigt den Antrag nicht [3]."),
        ("", "Die Mitarbeiter haben 25 Tage Jahresurlaub [1].", "Die Kantine ist im Sommer geschlossen [3]."),
        ("", "出差住宿费每晚不超过500元[4]。", "出差住宿费每晚不超过800元[4]。"),
        ("", "Run this [5]:\n```\nsudo apt install printer-driver\n```", "Run this [5]:\n```\nsudo reboot\n```"),
    ],
)
async def test_tells_faithful_from_corrupted(models, question, faithful, corrupted):
    reply, _ = await check(models, faithful, question)
    assert reply.outcome == "answered"
    assert reply.citations
    assert UNSUPPORTED not in reply.answer
    reply, _ = await check(models, corrupted, question)
    assert (reply.outcome, reply.citations) == ("not_found", [])


async def test_markers_are_mended_and_quotes_are_exact(models):
    reply, _ = await check(
        models, "Sick leave is ten days. The X300 costs 349 euros. [1]\n\n- Pets are welcome in the office [2][9]."
    )
    assert reply.answer == (
        f"Sick leave is ten days [1]. The X300 costs 349 euros [2].\n\n- Pets are welcome in the office. {UNSUPPORTED}"
    )
    assert [(each.number, each.quote) for each in reply.citations] == [
        (1, "Sick leave is 10 days."),
        (2, "| X300 | 349 euros | 3 years |"),
    ]


async def test_general_knowledge_may_neither_cite_nor_contradict(models):
    draft = "Paris is in France. Rome is in Italy [1]. Contractors can take paid leave. Sick leave is 12 days."
    reply, _ = await check(models, draft, allow_general=True)
    assert [each.verdict for each in reply.checks] == ["general", "unsupported", "unsupported", "unsupported"]
    assert reply.answer.startswith(f"Paris is in France. {GENERAL} Rome is in Italy. {UNSUPPORTED}")


async def _cannot_fetch():
    raise SetupError("No network.")


async def _breaks():
    return SimpleNamespace(judge=lambda *_: _cannot_fetch())


@pytest.mark.parametrize("entailer", [_cannot_fetch, _breaks])
async def test_without_the_model_only_the_sources_words_pass(entailer):
    draft = "Annual leave is 25 days a year [1]. Leave can be sold for cash [1]. Contractors can take paid leave [1]."
    reply, stage = await check(SimpleNamespace(entailer=entailer), draft)
    assert [each.verdict for each in reply.checks] == ["supported", "unsupported", "unsupported"]
    assert "own words" in stage.detail


async def test_what_lies_beyond_the_limit_is_flagged(models):
    reply, _ = await check(models, "Sick leave is 10 days [1]. " * (MAX_CLAIMS + 1))
    assert [each.verdict for each in reply.checks] == ["supported"] * MAX_CLAIMS + ["unsupported"]
