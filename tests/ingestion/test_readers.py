import random

import pytest

from citewell.core.errors import UnreadableDocumentError, UnsupportedFormatError
from citewell.ingestion.blocks import Heading, ItemList, ListItem, Location, Paragraph, Table
from citewell.ingestion.characters import PIECE_LENGTH
from citewell.ingestion.formats import Source, check_format, read
from tests.support.pdfs import pdf

WESTERN = "Le café coûte 3 € – “c’est tout”."
CHINESE = "员工每年享有二十八天带薪年假。"


def blocks(name, content):
    return list(read(Source(name, content.encode() if isinstance(content, str) else content)))


@pytest.mark.parametrize("name", ["note.txt", "NOTE.MD"])
@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        *((WESTERN, encoding) for encoding in ["utf-8", "utf-8-sig", "utf-16", "utf-16-be", "cp1252"]),
        *((CHINESE, encoding) for encoding in ["utf-8", "utf-16", "gbk"]),
        ("Die Kündigungsfrist beträgt zwölf Wochen.", "cp1252"),
        ("It’s £40 a day.", "cp1252"),
        ("員工每年享有二十八天帶薪年假。", "big5"),
        ("年次有給休暇は二十日です。", "cp932"),
        ("Отпуск составляет 28 дней.", "cp1251"),
    ],
)
def test_short_text_equals_the_original(name, text, encoding):
    assert blocks(name, text.encode(encoding)) == [Paragraph(text)]


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252"])
def test_late_first_accent_survives(encoding):
    text = "Plain words come first.\n\n" * 12_000 + WESTERN
    assert blocks("note.txt", text.encode(encoding))[-1] == Paragraph(WESTERN)


@pytest.mark.parametrize("name", ["note.txt", "note.md"])
@pytest.mark.parametrize("line_end", ["\r\n", "\r"])
def test_line_ends_make_no_difference(name, line_end):
    text = "---\ntitle: Leave\n---\n# Days\n\n- one\n- two\n\n| a | b |\n|---|---|\n| 1 | 2 |\n"
    assert blocks(name, text.replace("\n", line_end)) == blocks(name, text)


def test_nul_and_ligatures_become_plain_text_and_units_stay():
    assert blocks("note.txt", "The oﬃce\0 has 90 m².") == [Paragraph("The office has 90 m².")]
    assert blocks("note.pdf", pdf("The ofﬁce\0 is open.")) == [Paragraph("The office is open.", Location(page=1))]


@pytest.mark.parametrize(
    "data", [random.Random(1).randbytes(2000), b"\x89PNG\r\n\x1a\n" + bytes(range(256)), bytes(500)]
)
def test_binary_data_named_as_text_is_refused(data):
    with pytest.raises(UnreadableDocumentError, match=r"photo\.txt is not (text|what its name says: it is a PNG)"):
        blocks("photo.txt", data)


def test_terminal_colours_are_dropped():
    line = "The nightly backup of the payroll database " * 6
    assert blocks("log.txt", f"{line}\x1b[1;31mfailed\x1b[0m.") == [Paragraph(f"{line}failed.")]


def test_unknown_type_is_refused_by_name():
    with pytest.raises(UnsupportedFormatError, match=r"setup\.exe .* \.pdf"):
        check_format("setup.exe")


def test_wrapped_prose_is_rejoined_and_records_are_not():
    prose = "Every employee may carry up to five unused days into the\nnext year, provided that their manager agrees."
    records = (
        "KV-4000 has a weight of 12 kg and ships from the north\nKV-4001 has a weight of 14 kg and ships from the south"
    )
    assert blocks("note.txt", f"{prose}\n\n{records}") == [Paragraph(prose.replace("\n", " ")), Paragraph(records)]


def test_markdown_gives_its_structure_without_its_markup():
    text = """---
title: "Leave: <em>the</em> rules"
layout: page
---
## Days

You get **28** days; see [the portal](https://example.org/leave "tip") or [HR][hr].<!-- draft -->

3. Ask
   - early
4. Go

| Kind | Days |
|---|--:|
| `Sick` | 30 |

```
leave --days <number>
# not a heading
```

<script>alert(1)</script>

[hr]: https://example.org/hr
"""
    assert blocks("leave.md", text) == [
        Heading("Leave: the rules", 0),
        Heading("Days", 2),
        Paragraph("You get 28 days; see the portal or HR."),
        ItemList((ListItem("Ask", 3), ListItem("early", depth=1), ListItem("Go", 4))),
        Table(("Kind", "Days"), (("Sick", "30"),)),
        Paragraph("leave --days <number>\n# not a heading"),
    ]


@pytest.mark.parametrize("line", ["Name it <title>.", "Pick a <style> or <template>.", "<!-- to do"])
def test_unclosed_tag_does_not_swallow_the_rest(line):
    text = " ".join(block.text for block in blocks("a.md", f"{line}\n\nLeave is 28 days."))
    assert text == f"{line} Leave is 28 days."


def test_large_markdown_reads_like_its_parts():
    part = f"## Rule\n\nSee [HR][hr].\n\n```\n# code\n\n{'x' * 900}\n```\n\n- one\n\n- two\n\n"
    definition = "[hr]: https://example.org\n"
    repeats = 3 * PIECE_LENGTH // len(part)

    assert blocks("a.md", part * repeats + definition) == blocks("a.md", part + definition) * repeats


def test_markdown_table_of_any_length_keeps_its_header():
    rows = [(f"KV-{number}", "x" * 500) for number in range(4 * PIECE_LENGTH // 500)]
    tables = blocks("a.md", "| Code | Note |\n|---|---|\n" + "".join(f"| {code} | {note} |\n" for code, note in rows))

    assert {table.header for table in tables} == {("Code", "Note")}
    assert [row for table in tables for row in table.rows] == rows
