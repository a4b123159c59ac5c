import pytest

from citewell.assistant.excerpts import excerpt_around, stretched
from citewell.assistant.layout import units_of
from citewell.assistant.mismatches import has_other_label, is_about_another, lacks_figure
from citewell.assistant.phrasing import has_background, is_plain


def place(passage, words):
    return passage.index(words), passage.index(words) + len(words)


def around(passage, words):
    return excerpt_around(passage, units_of(passage), place(passage, words))


def test_only_an_impersonal_question_of_fact_is_plain():
    loose = ["When do I get paid?", "Is leave paid when ill?", "how to book a desk", "payroll phone number"]
    assert [question for question in loose if is_plain(question)] == []
    assert is_plain("When did World War I end?")
    assert is_plain("Who runs my.example.org in Portland, ME, on I-95?")


def test_a_greeting_or_an_abbreviation_is_no_background():
    assert has_background("My laptop is broken. How do I borrow one?")
    assert not has_background("Hi! How do I borrow a laptop?")
    assert not has_background("Where is the office in St. Louis?")


@pytest.mark.parametrize(
    ("question", "answers", "does_not"),
    [
        ("What percent is withheld?", "About 4% is withheld.", "Form 12 says what is withheld."),
        ("How often is it checked?", "It is checked every May.", "A check takes 2 months."),
        ("What's the late fee?", "The fee is 5 euros.", "A fee may be due."),
        ("payroll phone number", "Call 555 0100.", "Payroll is in room 4."),
    ],
)
def test_a_quote_must_hold_the_kind_of_value_that_is_asked_for(question, answers, does_not):
    assert not lacks_figure(question, around(answers, answers))
    assert lacks_figure(question, around(does_not, does_not))


@pytest.mark.parametrize(
    ("question", "quote", "is_other"),
    [
        ("What is the VAT number?", "Invoice number: 2041", True),
        ("What is the VAT number?", "Invoice No. 2041", True),
        ("What is the delivery date?", "Invoice date: 3 May", True),
        ("What is the VAT number?", "VAT ID: DE 123", False),
        ("What is the phone number?", "The helpline number is 555 0100.", False),
    ],
)
def test_a_value_under_another_label_is_noticed(question, quote, is_other):
    assert has_other_label(question, quote, quote) == is_other


def test_a_passage_without_the_questions_subject_is_about_another():
    question, quote = "when does the oslo office open", "Doors open at 8."
    assert is_about_another(question, ["Oslo"], quote, "Lisbon\nDoors open at 9.")
    assert not is_about_another(question, ["Oslo"], quote, "In summer, Oslo opens at 7.")


def test_a_quote_stretches_over_sentences_and_never_over_rows():
    prose = "Tea is free. Details last 120 days. Ask first. Some run for 240 days. Doors open at 9."
    table = "| City | Rate |\n| --- | --- |\n| Oslo | 90 |\n| Rome | 70 |"

    wider = stretched(around(prose, "120"), units_of(prose), place(prose, "240"))

    assert wider.markdown("[1]") == "Details last **120** days. Ask first. Some run for 240 days. [1]"
    assert stretched(around(table, "90"), units_of(table), place(table, "70")).quote == "| Oslo | 90 |"
