import re
from itertools import accumulate, count

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from citewell.core.answers import Place
from citewell.core.sentences import sentence_spans
from citewell.ingestion.blocks import Heading, ItemList, ListItem, Location, Paragraph, Table
from citewell.ingestion.chunking import MAX_CHARACTERS, chunk
from citewell.ingestion.formats import Source, read
from citewell.knowledge.terms import passage_text
from citewell.models.tokens import token_counter

seeded = settings(
    derandomize=True, database=None, deadline=None, max_examples=40, suppress_health_check=list(HealthCheck)
)
budgets = st.sampled_from([64, 126, 254])
LABEL = re.compile(r"w(\d+)x")


@pytest.fixture(scope="module")
async def count_tokens(models):
    return token_counter(str((await models.embedder()).budget.tokenizer_file))


@pytest.fixture(scope="module")
def cut(count_tokens):
    def cut(blocks, max_tokens=254):
        if isinstance(blocks, str):
            blocks = list(read(Source("guide.md", blocks.encode())))
        return list(chunk(blocks, name="guide.md", count_tokens=count_tokens, max_tokens=max_tokens))

    return cut


@st.composite
def documents(draw):
    """Blocks in which every word is numbered in reading order, and the page of each word."""
    numbers, pages, blocks = count(), {}, []
    here = Location(page=1)

    def words(*lengths):
        chosen = [next(numbers) for _ in range(draw(st.sampled_from(lengths)))]
        pages.update(dict.fromkeys(chosen, here.page))
        glue = draw(st.sampled_from([" ", " ", ". The ", "。", ", ", "\n"]))
        return glue.join(f"w{number}x" for number in chosen)

    for kind in draw(st.lists(st.sampled_from(["heading", "paragraph", "list", "table", "page"]), max_size=10)):
        size = range(draw(st.integers(1, 12)))
        if kind == "page":
            here = Location(page=here.page + 1)
        elif kind == "heading":
            blocks.append(Heading(words(1, 3, 50), draw(st.integers(1, 4)), here))
        elif kind == "paragraph":
            blocks.append(Paragraph(words(1, 8, 40, 200), here))
        elif kind == "list":
            blocks.append(ItemList(tuple(ListItem(words(1, 6, 90), depth=draw(st.integers(0, 3))) for _ in size), here))
        else:
            columns = range(draw(st.integers(1, 4)))
            header = tuple(words(0, 1, 2, 30) for _ in columns)
            blocks.append(Table(header, tuple(tuple(words(0, 1, 3, 70) for _ in columns) for _ in size[1:]), here))
    return blocks, pages


def labels(text):
    return [int(number) for number in LABEL.findall(text)]


@seeded
@given(documents(), budgets)
def test_no_word_is_lost_and_each_chunk_fits_the_embedder(cut, count_tokens, document, max_tokens):
    blocks, pages = document
    texts = [passage_text(passage.heading, passage.text) for passage in cut(blocks, max_tokens)]

    assert {number for text in texts for number in labels(text)} == set(pages)
    assert all(count_tokens(text) <= max_tokens for text in texts)


@seeded
@given(documents(), budgets)
def test_words_keep_their_order_and_their_page(cut, document, max_tokens):
    blocks, pages = document
    passages = cut(blocks, max_tokens)
    # A wide row puts each column's name beside its cell.
    column_names = {number for block in blocks if isinstance(block, Table) for number in labels(" ".join(block.header))}

    order = [number for passage in passages for number in labels(passage.text) if number not in column_names]
    assert list(dict.fromkeys(order)) == sorted(set(order))
    assert all(pages[number] == passage.location.page for passage in passages for number in labels(passage.text))


@seeded
@given(st.text(max_size=60), st.integers(1, 80), budgets)
def test_any_prose_is_cut_without_loss_or_repeat(cut, count_tokens, unit, repeats, max_tokens):
    passages = cut([Paragraph(unit * repeats)], max_tokens)

    assert "".join("".join(passage.text for passage in passages).split()) == "".join((unit * repeats).split())
    for passage in passages:
        assert passage.text.strip()
        assert len(passage.text) <= MAX_CHARACTERS
        assert count_tokens(passage_text(passage.heading, passage.text)) <= max_tokens


def test_chunks_carry_their_heading_path(cut):
    passages = cut("# Handbook\n\nHello.\n\n## Leave\n\n### Sick\n\nCall in.\n\n## Pay\n\nMonthly.")

    assert [(passage.heading, passage.text) for passage in passages] == [
        (("Handbook",), "Hello."),
        (("Handbook", "Leave", "Sick"), "Call in."),
        (("Handbook", "Pay"), "Monthly."),
    ]


def test_every_row_of_a_long_table_stands_under_its_column_names(cut):
    rows = [f"| KV-{4000 + number} | {number} kg |" for number in range(150)]
    passages = cut("Weights:\n\n| Code | Weight |\n|---|---|\n" + "\n".join(rows))

    frame = "Weights:\n\n| Code | Weight |\n| --- | --- |\n"
    assert len(passages) > 1
    assert all(passage.text.startswith(frame) for passage in passages)
    assert [row for passage in passages for row in passage.text.removeprefix(frame).split("\n")] == rows


def test_every_part_of_a_long_list_keeps_its_lead_in_and_its_numbers(cut):
    steps = [f"{number}. Turn the next screw by a quarter." for number in range(1, 61)]
    passages = cut("To open the case:\n\n" + "\n".join(steps))

    assert len(passages) > 1
    assert all(passage.text.startswith("To open the case:") for passage in passages)
    assert [line for passage in passages for line in passage.text.split("\n")[2:]] == steps


def test_long_paragraph_is_cut_between_sentences(cut):
    passages = cut("The desk opens at 9 a.m. on weekdays and closes late. " * 60)

    assert len(passages) > 1
    assert all(passage.text.startswith("The desk") and passage.text.endswith("late.") for passage in passages)


@pytest.mark.parametrize(
    "sentences",
    [
        ["It costs 3.50 euros.", "Is that all?", "Yes!"],
        ["Bring ID, e.g. A passport, to Dept. 4 by 9 a.m.", "The U.S. Embassy is closed."],
        ["1. Ask first.", "He said “no.”", "Then go."],
        ["年假为二十八天。", "病假另计！"],
    ],
)
def test_sentences_end_where_a_reader_would_end_them(sentences):
    text = " ".join(sentences)
    assert [text[start:end] for start, end in sentence_spans(text)] == sentences


@seeded
@given(st.lists(st.tuples(st.integers(1, 5), st.sampled_from([1, 4, 150])), min_size=1, max_size=25), budgets)
def test_each_piece_of_a_sheet_knows_its_first_and_last_row(cut, steps, max_tokens):
    numbers = tuple(accumulate(step for step, _ in steps))
    rows = tuple((f"w{number}x", f"w{number}x " * length) for number, (_, length) in zip(numbers, steps, strict=True))
    here = Location(sheet="Stock")
    passages = cut([Paragraph("Counted in May", here), Table(("Item", "Remark"), rows, here, numbers)], max_tokens)

    for passage in passages:
        held = labels(passage.text)
        assert passage.place == Place(sheet="Stock", first_row=min(held), last_row=max(held))
