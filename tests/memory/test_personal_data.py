import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from citewell.assistant.guardrails.personal_data import StreamMask, mask

PERSONAL = {
    "e-mail": ["first.o'last+tag@mail.example.org", "büro@example.de"],
    "phone": ["+44 20 7946 0958", "+1 (202) 555-0143", "(202) 555-0143", "202.555.0143", "030 9018200", "13800138000"],
    "card": ["4111 1111 1111 1111", "5555-5555-5555-4444", "378282246310005"],
    "account": ["DE89 3704 0044 0532 0130 00", "GB82WEST12345698765432", "BE68\u00a05390\u00a00754\u00a07034"],
    "id": ["078-05-1120", "AB 12 34 56 C", "11010519491231002X", "12345678Z"],
}
HARMLESS = [
    *("4111 1111 1111 1112", "2026-01-05 09:30", "01/02/2026 10:30", "1,234,567.89", "1 000 000 000", "KV-4137"),
    *("0.123456789", "10.0.0.1", "0900-1700", "00731", "@team", "12345678A", "2023 2024 2025", "[1][2]"),
]
VALUES = [value for values in PERSONAL.values() for value in values]


@pytest.mark.parametrize("frame", ["Use {}.", "({})", "请用{}联系", "| {} | 5 |", "**{}** EUR", "{} EUR", "a,{},b"])
def test_personal_data_is_hidden_and_other_figures_stay(frame):
    for kind, values in PERSONAL.items():
        for value in values:
            assert mask(frame.format(value)) == frame.format(f"(hidden {kind})")
    for value in HARMLESS:
        assert mask(frame.format(value)) == frame.format(value)


@settings(derandomize=True, max_examples=300, deadline=None, database=None)
@given(
    st.lists(st.sampled_from(VALUES + HARMLESS) | st.sampled_from([*" \n.,-(@+1A年", " and "]), max_size=10),
    st.integers(1, 9),
)
def test_a_stream_is_masked_as_its_whole_text_would_be(parts, size):
    text, stream = "".join(parts), StreamMask()

    shown = [stream.feed(text[at : at + size]) for at in range(0, len(text), size)]

    assert "".join(shown) + stream.flush() == mask(text)


def test_ordinary_words_are_not_held_back():
    assert StreamMask().feed("Leave is long and 41") == "Leave is long and "
