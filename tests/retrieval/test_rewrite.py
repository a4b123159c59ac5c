import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from citewell.retrieval.evidence import Turn
from citewell.retrieval.follow_ups import MAX_BORROWED_LENGTH, MAX_FOLLOW_UP_LENGTH
from citewell.retrieval.rewrite import rewrite

PRINTER = "How much does the Inkwell KV-4137 printer cost?"
LEAVE = "How many days of annual leave do I get?"


def converse(*questions):
    earlier = []
    for question in questions:
        query = rewrite(question, earlier, {})
        earlier.append(Turn(query.asked, query.text))
    return [turn.query for turn in earlier]


@pytest.mark.parametrize(
    ("previous", "question", "expected"),
    [
        (PRINTER, "and the warranty?", "What is the warranty of the Inkwell KV-4137 printer?"),
        (PRINTER, "Thanks! What about its toner yield", "What is the toner yield of the Inkwell KV-4137 printer?"),
        (PRINTER, "How long is the warranty?", "How long is the warranty of the Inkwell KV-4137 printer?"),
        (PRINTER, "Does the printer have wifi?", "Does the Inkwell KV-4137 printer have wifi?"),
        (PRINTER, "What’s its weight?", "What’s the Inkwell KV-4137 printer's weight?"),
        (PRINTER, "And the MX-900?", "How much does the MX-900 cost?"),
        ("Does the Quill scanner fold?", "how much is it?", "how much is the Quill scanner?"),
        ("How much is the printer?", "and the scanner?", "How much is the scanner?"),
        (LEAVE, "what about part-timers?", "How many days of annual leave do I get for part-timers?"),
        (LEAVE, "And sick leave?", "How many days of sick leave do I get?"),
        (LEAVE, "Must my manager approve it?", "Must my manager approve annual leave?"),
        (LEAVE, "what if I resign?", "How many days of annual leave do I get if I resign?"),
        (LEAVE, "How do I apply?", "How do I apply (annual leave)?"),
        ("Where is the Lisbon office?", "And Porto?", "Where is the Porto office?"),
        ("Where is the Lisbon office?", "Which entrance?", "Which entrance (the Lisbon office)?"),
        ("What was the revenue in 2023?", "and 2024?", "What was the revenue in 2024?"),
        ("How do I resign?", "and contractors?", "How do I resign for contractors?"),
        ("KV-4137打印机多少钱？", "那保修呢？", "那保修呢？ (KV-4137)"),
        ("Was kostet der Drucker?", "Und die Garantie?", "Und die Garantie? (Was kostet der Drucker?)"),
    ],
)
def test_a_follow_up_borrows_its_subject(previous, question, expected):
    assert converse(previous, question)[-1] == expected


@pytest.mark.parametrize(
    "question",
    [
        LEAVE,
        "What is the dress code?",
        "wifi password",
        "How do I resign?",
        "And how do I report phishing?",
        "What is the warranty of the MX-900?",
        "Who runs the IT help desk?",
        "Is it possible to work from abroad?",
        "How long does it take to get a badge?",
        "If I lose my laptop, who replaces it?",
        "Can I use my holiday before it expires?",
        "Can managers see their team's reviews?",
        "Is there a canteen that serves breakfast?",
        "Which holidays fall in this year?",
        "What if I lose my badge?",
        "thank you",
        "年假有多少天？",
        "Wie viele Urlaubstage gibt es im Jahr?",
    ],
)
def test_a_new_subject_is_not_dragged_back(question):
    assert converse(PRINTER, "and the warranty?", question)[-1] == question


def test_a_subject_lasts_over_several_turns_until_another_replaces_it():
    assert converse(PRINTER, "Does it print photos?", "thanks", "and the weight?", "and MX-900?", "Is it loud?")[
        3:
    ] == [
        "What is the weight of the Inkwell KV-4137 printer?",
        "What is the weight of the MX-900?",
        "Is the MX-900 loud?",
    ]


def test_a_second_narrowing_replaces_the_first():
    assert converse("How long is parental leave?", "what about adoption?", "and fostering?")[-1] == (
        "How long is parental leave for fostering?"
    )


def test_a_first_question_has_nothing_to_borrow():
    assert converse("and the warranty?") == ["and the warranty?"]


VOCABULARY = (
    "and what about if when it its it's that the of for in to I does is there one KV-1 Oslo 7 price leave ? , İ 那"
)
SENTENCES = st.lists(st.sampled_from(VOCABULARY.split()), max_size=7).map(" ".join) | st.text(max_size=20)


@settings(derandomize=True, max_examples=40, deadline=None, database=None)
@given(st.lists(SENTENCES, min_size=1, max_size=5))
def test_any_conversation_gives_queries_of_bounded_length(questions):
    assert max(map(len, converse(PRINTER, *questions))) < MAX_FOLLOW_UP_LENGTH + 2 * MAX_BORROWED_LENGTH


@pytest.mark.parametrize(
    ("question", "expected"),
    [
        ("How much PTO?", ("annual leave",)),
        ("Are my Days-Off paid?", ("annual leave",)),
        ("Is PTO the same as annual leave?", ()),
        ("Is my laptop insured?", ()),
        ("公司的假期有多长", ("年假",)),
    ],
)
def test_synonyms_match_whole_words(question, expected):
    synonyms = {"pto": ["annual leave"], "day off": ["annual leave"], "假期": ["年假"], "?": ["anything"]}
    assert rewrite(question, [], synonyms).synonyms == expected
