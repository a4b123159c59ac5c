import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from citewell.assistant.excerpts import excerpt_around
from citewell.assistant.layout import units_of


def quoted(passage, span):
    start = passage.index(span)
    return excerpt_around(passage, units_of(passage), (start, start + len(span))).markdown("[1]")


@pytest.mark.parametrize(
    ("passage", "span", "answer"),
    [
        ("Doors open at 9. Lunch costs $5. Tea is free.", "$5", "Lunch costs **$5**. [1]"),
        ("Ask for a badge. It takes a week. Tea is free.", "a week", "Ask for a badge. It takes **a week**. [1]"),
        ("Can I park? Only at weekends. Tea is free.", "park", "Can I **park**? Only at weekends. [1]"),
        ("The fee is 1200 euros.", "200 euro", "The fee is **1200 euros**. [1]"),
        ("年假为二十八天。病假另计。", "二十八天", "年假为**二十八天**。 [1]"),
        (
            "Tea is free. Bring:\n\n- a pen\n  - blue\n- a photo\n\nDoors open at 9.",
            "a photo",
            "Bring:\n\n- a pen\n   - blue\n- **a photo** [1]",
        ),
        (
            "| City | Rate | Note |\n| --- | --- | --- |\n| Oslo | 90 |  |\n| Rome | 70 | net |",
            "90",
            "City: Oslo; Rate: **90** [1]",
        ),
    ],
)
def test_a_span_is_shown_in_its_sentence_list_or_row(passage, span, answer):
    assert quoted(passage, span) == answer


def test_a_sentence_too_long_to_quote_is_cut_around_its_span():
    answer = quoted("word " * 200 + "needle " + "word " * 200, "needle")

    assert "**needle**" in answer
    assert len(answer.split()) <= 120


PIECES = [*"*_`[]()<>!#&;\\|~=+-.:$€\"' a1é年", "[2]", "<b>", "&amp;", "](x)", "1) ", "~~", "**"]


@settings(derandomize=True, max_examples=150, deadline=None)
@given(st.lists(st.sampled_from(PIECES), min_size=1, max_size=14).map("".join), st.data())
def test_a_documents_text_stays_text(passage, data):
    units = units_of(passage)
    if not units or units[0].kind == "item":
        return
    start = data.draw(st.integers(units[0].start, units[0].end - 1))
    excerpt = excerpt_around(passage, units, (start, data.draw(st.integers(start + 1, units[0].end))))

    blocks = MarkdownIt().enable("strikethrough").parse(excerpt.markdown("[1]"))

    assert [block.type for block in blocks] == ["paragraph_open", "inline", "paragraph_close"]
    assert {token.type for token in blocks[1].children} <= {"text", "strong_open", "strong_close"}
    shown = "".join(token.content for token in blocks[1].children)
    assert shown.split() == f"{excerpt.quote} [1]".split()
