import pytest

from citewell.assistant.check.values import values_in, values_offered
from citewell.assistant.check.wording import missing_name


def is_given(claim, source):
    stated = values_in(claim)
    assert stated
    return all(value.is_among(values_offered(source)) for value in stated)


@pytest.mark.parametrize(
    "spellings",
    [
        ["1,000", "1.000", "1 000", "1\u202f000", "1'000", "1000", "one thousand", "1k"],
        ["1,234.50 EUR", "1.234,50 €", "€1234.5", "EUR 1 234,50"],
        ["1,234.567", "1.234,567", "1234,5670"],
        ["25 days", "twenty-five days", "Twenty five working days", "a 25-day leave", "２５ days"],
        ["$5k", "5,000 dollars", "USD 5000.00", "five thousand dollars", "US$5,000"],
        ["$1.5 million", "$1.5M", "1,500,000 USD", "150万"],
        ["15 %", "15%", "15 percent", "fifteen per cent"],
        ["3 March 2024", "March 3rd, 2024", "2024-03-03", "03.03.2024", "3/3/24", "3. März 2024", "2024年3月3日"],
        ["14 Sept", "September 14", "the 14th of September", "Sep. 14th"],
        ["5 pm", "17:00", "5:00 P.M.", "5pm", "17 Uhr", "17h00"],
        ["noon", "12:00", "12 pm"],
        ["two weeks", "14 days"],
        ["12 months", "one year"],
        ["202-555-0123", "(202) 555 0123", "2025550123"],
        ["-5", "minus 5", "−5"],
        ["two hundred and forty", "240"],
    ],
    ids=lambda spellings: spellings[0],
)
def test_format_does_not_matter(spellings):
    assert [(claim, source) for claim in spellings for source in spellings if not is_given(claim, source)] == []


@pytest.mark.parametrize(
    ("claim", "source"),
    [
        ("12 months", "within a year"),
        ("March 3", "on 2024-03-03"),
        ("in 2024", "on 2024-03-03"),
        ("9 am to 5 pm", "open from 9 to 5"),
        ("9 to 5", "09:00-17:00"),
        ("5 Tage", "fünf Tage"),
        ("25天", "二十五天"),
        ("6 to 7 months", "6-7 months"),
    ],
)
def test_a_source_may_imply_a_value(claim, source):
    assert is_given(claim, source)


@pytest.mark.parametrize(
    ("claim", "source"),
    [
        ("25 days", "250 days"),
        ("25 days", "25 weeks"),
        ("199 euros", "$199"),
        ("199 euros", "it weighs 199 g"),
        ("200 euros", "the X200"),
        ("1.5", "15"),
        ("1,000", "1"),
        ("5", "-5"),
        ("5 am", "17:00"),
        ("3 days", "3 March"),
        ("4 March", "3 April"),
        ("3 March 2025", "3 March 2024 and 5 May 2025"),
        ("version 1.2.3", "version 1.2.4"),
        ("12345678901234567.88", "12345678901234567.89"),
    ],
)
def test_another_value_does_not_count(claim, source):
    assert not is_given(claim, source)


@pytest.mark.parametrize(
    ("claim", "missing"),
    [
        ("Order kv4137 or KV 4137.", None),
        ("Order KV-4138.", "KV-4138"),
        ("Ask for PPL in HRLinks.", None),
        ("Ask in Workday.", "Workday"),
        ("It opens in Zurich in March.", None),
        ("It opens in April.", "April"),
        ("Write to help@example.org.", None),
        ("Write to elp@example.org.", "elp@example.org"),
    ],
)
def test_names_and_codes_must_appear(claim, missing):
    source = "KV-4137, Zürich, 2024-03-03. Request paid parental leave in HR Links, or at help@example.org."
    assert missing_name(claim, source) == missing
