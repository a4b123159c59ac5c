from unittest.mock import AsyncMock

import pytest

from citewell.core.errors import SetupError
from citewell.models.manifest import DEFAULT_RERANKER
from tests.support.server import body
from tests.support.waiting import eventually

# What a document says, a question that has its words in other forms, and one that it does not answer.
CASES = {
    "de": (
        "Die Kantine öffnet um elf Uhr. {} Der Parkplatz liegt hinter dem Haus.",
        "Übrige Urlaubstage verfallen am 31. März.",
        "Wann verfällt übriger Urlaub?",
        "Wie hoch ist der Zuschuss für ein Fahrrad?",
    ),
    "fr": (
        "La cantine ouvre à onze heures. {} Le parking est derrière le bâtiment.",
        "Les frais de déplacement sont remboursés dans les trente jours.",
        "Quand est-ce qu'on rembourse un déplacement ?",
        "Quelle est la durée du congé parental ?",
    ),
    "es": (
        "El comedor abre a las once. {} El aparcamiento está detrás del edificio.",
        "Las contraseñas se renuevan cada noventa días.",
        "¿Cada cuántos días hay que cambiar la contrasena?",
        "¿Quién paga el seguro dental?",
    ),
    "ru": (
        "Столовая открывается в одиннадцать. {} Парковка находится за зданием.",
        "Зарплату выплачивают пятого числа каждого месяца.",
        "Когда выплачивается зарплата?",
        "Кто оплачивает страховку?",
    ),
    "ja": (
        "食堂は十一時に開きます。{}駐車場は建物の裏にあります。",
        "有給休暇は年に二十日です。",
        "有給休暇は何日もらえますか？",
        "社長の名前を教えてください。",
    ),
    "ko": (
        "구내식당은 열한 시에 엽니다. {} 주차장은 건물 뒤에 있습니다.",
        "연차 휴가는 일 년에 15일입니다.",
        "연차 휴가가 며칠인가요?",
        "사장님의 이름은 무엇인가요?",
    ),
    "nl": (
        "De kantine gaat om elf uur open. {} De parkeerplaats ligt achter het gebouw.",
        "De opzegtermijnen bedragen twee maanden.",
        "Wat is de opzegtermijn?",
        "Wat is de hoofdstad van Peru?",
    ),
}
ENGLISH = "# Office\n\nVisitors park in the garage on Mill Street. The front desk signs for parcels."


async def add(client, language):
    text, fact, *_ = CASES[language]
    await client.upload(f"{language}.txt", text.format(fact))


async def assert_answers_and_refuses(client, language):
    _, fact, question, unanswered = CASES[language]
    answer = await client.ask(question)
    assert [(each["document"], each["quote"]) for each in answer["citations"]] == [(f"{language}.txt", fact)]
    assert (await client.ask(unanswered))["outcome"] == "not_found"


async def test_in_a_mixed_corpus_each_language_is_answered_from_its_own_document(admin):
    await admin.upload("en.md", ENGLISH)
    for language in CASES:
        await add(admin, language)

    for language in CASES:
        await assert_answers_and_refuses(admin, language)
    assert "**" in (await admin.ask("Where do visitors park?"))["answer"]
    # These pass for English, so the English models judge the English passage, and must leave the others be.
    for keywords, language in [("Urlaub verfallen", "de"), ("remboursement frais", "fr")]:
        assert (await admin.ask(keywords))["answer"] == f"{CASES[language][1]} [1]"


@pytest.mark.slow
@pytest.mark.parametrize("language", CASES)
async def test_one_short_document_is_enough(admin, language):
    await add(admin, language)
    await assert_answers_and_refuses(admin, language)


async def test_the_answer_threshold_holds_in_other_languages(admin):
    await add(admin, "de")
    body(await admin.patch("/api/admin/settings", json={"answerThreshold": 20}))
    assert (await admin.ask(CASES["de"][2]))["outcome"] == "not_found"

    refused = await admin.put("/api/admin/ai/search-preset", json={"name": "klingon"})
    assert (refused.status_code, body(await admin.get("/api/admin/ai"))["searchPreset"]) == (400, "english")


@pytest.mark.slow
async def test_the_multilingual_preset_answers_across_languages_and_can_be_undone(admin):
    async def choose(name):
        chosen = body(await admin.put("/api/admin/ai/search-preset", json={"name": name}, timeout=None))

        async def has_switched():
            return body(await admin.get("/api/admin/ai"))["index"]["model"] == chosen["embedding"]["model"]

        await eventually(has_switched)
        return chosen

    await admin.upload("en.md", ENGLISH)
    for language in ("de", "ja", "ru"):
        await add(admin, language)
    across = "When is the salary paid?"
    assert (await admin.ask(across))["outcome"] == "not_found"

    chosen = await choose("multilingual")

    assert chosen["searchPreset"] == "multilingual"
    assert chosen["rerank"]["model"] in body(await admin.get("/api/admin/settings"))["gateThresholds"]
    assert (await admin.ask(across))["answer"] == f"{CASES['ru'][1]} [1]"
    assert "Mill Street" in (await admin.ask("Où les visiteurs peuvent-ils se garer ?"))["answer"]
    assert "**" in (await admin.ask("Who signs for parcels?"))["answer"]
    for language in ("de", "ja", "ru"):
        await assert_answers_and_refuses(admin, language)

    assert (await choose("english"))["rerank"]["model"] == DEFAULT_RERANKER
    await assert_answers_and_refuses(admin, "de")


async def test_a_preset_that_cannot_be_fetched_changes_nothing(admin, models, monkeypatch):
    monkeypatch.setattr(models, "reranker", AsyncMock(return_value=await models.reranker()))
    monkeypatch.setattr(models, "embedder", AsyncMock(side_effect=SetupError("The hub cannot be reached.")))

    refused = await admin.put("/api/admin/ai/search-preset", json={"name": "multilingual"})

    assert (refused.status_code, refused.json()["detail"]) == (400, "The hub cannot be reached.")
    assert body(await admin.get("/api/admin/ai"))["searchPreset"] == "english"
