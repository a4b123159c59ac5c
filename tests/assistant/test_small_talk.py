import pytest

from citewell.assistant.small_talk import small_talk


@pytest.mark.parametrize(
    ("message", "reply"),
    [
        ("hi", "Hello!"),
        ("  HELLO there!! 👋", "Hello!"),
        ("heyyy", "Hello!"),
        ("Good morning, how’s it going?", "Hello!"),
        ("ok, thanks a lot", "You're welcome!"),
        ("Grüß Gott", "Hallo!"),
        ("buenos dias", "¡Hola!"),
        ("Merci beaucoup.", "Avec plaisir"),
        ("你好！", "你好"),
        ("ありがとうございます。", "どういたしまして"),
        ("नमस्ते", "नमस्ते"),
        ("Спасибо", "Пожалуйста"),
    ],
)
def test_courtesy_is_returned_in_its_own_language(message, reply):
    assert small_talk(message).answer.startswith(reply)


@pytest.mark.parametrize(
    "message",
    [
        "Hi, how much leave do I get?",
        "thanks, and sick leave?",
        "你好，年假有几天",
        "Thanksgiving",
        "team",
        "hi 5",
        "?",
    ],
)
def test_anything_more_than_courtesy_is_a_question(message):
    assert small_talk(message) is None


async def test_a_greeting_needs_no_documents(guest):
    answer = await guest.ask("Hello!")

    assert (answer["outcome"], answer["citations"]) == ("answered", [])
    assert answer["answer"].startswith("Hello!")
