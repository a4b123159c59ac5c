import asyncio

from citewell.assistant.data.desk import Where
from citewell.cli.ask import ask
from citewell.core.languages import LANGUAGES
from citewell.core.sayings import catalogue
from tests.support.server import body

SHEET = "# Aurora printer\n\nThe Aurora printer prints 30 pages a minute. It weighs 9 kg."


async def answer_in(language, client, question, **fields):
    headers = {"Accept-Language": language}
    return body(await client.post("/api/chat", json={"question": question, **fields}, headers=headers))


async def test_people_who_ask_at_once_each_get_their_own_language(guest):
    answers = await asyncio.gather(*(answer_in(language, guest, "Where do visitors park?") for language in LANGUAGES))
    assert [answer["answer"] for answer in answers] == [catalogue(language)["not_found"] for language in LANGUAGES]

    assert (await answer_in("zh-TW", guest, "hello"))["answer"].startswith("你好！請提問")
    assert (await answer_in("en", guest, "merci"))["answer"] == "Avec plaisir !"


async def test_the_command_answers_in_the_language_of_the_locale(server, monkeypatch, capsys):
    monkeypatch.setenv("LC_ALL", "de_AT.UTF-8")
    await ask(server.backend, question="Where do visitors park?", where=Where(), as_json=False)
    assert "Dazu habe ich in der Wissensbasis nichts gefunden." in capsys.readouterr().out


async def test_a_claim_flagged_in_one_language_is_not_recalled_in_another(admin, chat_server):
    await admin.upload("aurora.md", SHEET)
    flag = "*(не подтверждается источниками)*"
    chat_server.script("It weighs 9 kg [1]. It costs 199 euros [1].", f"It prints 30 pages a minute [1]. {flag}")

    first = await answer_in("ru", admin, "What does the Aurora printer weigh and cost?")
    assert first["answer"] == f"It weighs 9 kg [1]. It costs 199 euros. {flag}"
    assert first["checks"][1]["reason"].startswith("В источниках")

    second = await answer_in("de", admin, "How fast is the Aurora printer?", conversationId=first["conversationId"])
    assert second["answer"] == "It prints 30 pages a minute [1]."
    recalled = str(chat_server.asked("answer")[-1].body)
    assert ("It weighs 9 kg." in recalled, "199" in recalled) == (True, False)
