import pytest

from citewell.core.errors import InvalidInputError
from citewell.ingestion.blocks import Heading, ItemList, ListItem, Paragraph, Table
from tests.support.documents import blocks, zipped


@pytest.mark.parametrize("case", [str, str.upper])
def test_page_gives_only_what_a_reader_sees(case):
    page = case("""<!doctype html><title>1</title><style>.x{display:none}</style><script>a = "<p>9</p>"</script>
        <nav><ul><li>9<li>9</ul></nav><div role=navigation>9</div><!-- 9 -->
        <header><ul><li><a href="/">9</a></ul><h1>2</h1></header>
        <p hidden>9<p>3<span style="display: none">9</span><p style="visibility:hidden">9
        <ol start=4><li>4<li><p>5</ol>25<sup>1</sup></body></html><p>6""")

    assert blocks("a.HTM", page) == [
        Heading("1", 0),
        Heading("2", 1),
        Paragraph("3"),
        ItemList((ListItem("4", 4), ListItem("5", 5))),
        Paragraph("25¹"),
        Paragraph("6"),
    ]


def test_style_sheet_hides_text_unless_a_rule_may_show_it():
    styles = ".gone, .tab {display:none} .tab.open {display:block} @media print { .wide {display:none} }"
    page = f"<style>{styles}</style><p class=gone>No<p class=tab>Tab<p class=wide>Wide"
    assert blocks("a.html", page) == [Paragraph("Tab"), Paragraph("Wide")]


@pytest.mark.parametrize(
    ("text", "encoding", "declared"),
    [
        ("Le café coûte 3 €.", "cp1252", None),
        ("Le café coûte 3 €.", "cp1252", "iso-8859-1"),
        ("Le café coûte 3 €.", "utf-8", "iso-8859-1"),
        ("Le café coûte 3 €.", "utf-16", "utf-16"),
        ("Zażółć", "iso-8859-2", "iso-8859-2"),
        ("年假", "gbk", "gb2312"),
    ],
)
def test_page_encoding_gives_the_original(text, encoding, declared):
    meta = f'<meta charset="{declared}">' if declared else ""
    assert blocks("a.html", f"{meta}<p>{text}</p>".encode(encoding)) == [Paragraph(text)]


def test_spanning_cells_stay_under_their_columns():
    page = """<table><caption>Fees</caption><tr><th rowspan=2>Site<th colspan=2>2025<tr><th>Spring<th>Autumn
        <tr><td rowspan=2>Oslo<td>1<td>2<tr><td>3<td>4<tr><td colspan=2>All<td>6</table>"""
    assert blocks("a.html", page) == [
        Paragraph("Fees"),
        Table(("Site", "2025 Spring", "2025 Autumn"), (("Oslo", "1", "2"), ("Oslo", "3", "4"), ("All", "", "6"))),
    ]


def test_unclosed_formatting_does_not_break_a_table():
    page = "<table><tr><td><font size=2>Site<td><b>Days" + "<tr><td><font size=2>Oslo<td><b>4" * 400 + "</table>After"
    assert blocks("a.html", page) == [Table(("Site", "Days"), (("Oslo", "4"),) * 400), Paragraph("After")]


def test_labels_beside_their_values_are_not_column_names():
    page = "<table><tr><th>Weight<td>12 kg<tr><th>Height:<td>40 cm</table>"
    assert blocks("a.html", page) == [ItemList((ListItem("Weight: 12 kg"), ListItem("Height: 40 cm")))]


def test_layout_table_gives_its_content():
    content = "<h2>Fees</h2><p>Per day.</p><table><tr><th>Site<th>Fee<tr><td>Oslo<td>9</table>"
    page = f"<table><tr><td>Left<td>{content}<tr><td>Foot<td>Note</table>"
    assert blocks("a.html", page) == [Paragraph("Left"), *blocks("a.html", content), *map(Paragraph, ["Foot", "Note"])]


def test_book_is_read_in_spine_order():
    def chapter(text):
        return f'<?xml version="1.0"?><html><head><title/><script src="a.js"/></head><body><p>{text}</p></body></html>'

    book = {
        "META-INF/container.xml": '<container><rootfile full-path="book/all.opf"/></container>',
        "book/all.opf": """<package><metadata><title>Guide</title></metadata>
            <manifest><item id="a" href="a.xhtml"/><item id="b" href="text/b%20c.xhtml"/></manifest>
            <spine><itemref idref="b"/><itemref idref="a"/></spine></package>""",
        "book/a.xhtml": chapter("Second"),
        "book/text/b c.xhtml": chapter("First"),
    }
    assert blocks("a.epub", zipped(book)) == [Heading("Guide", 0), Paragraph("First"), Paragraph("Second")]

    book["META-INF/encryption.xml"] = '<encryption><CipherReference URI="book/a.xhtml"/></encryption>'
    with pytest.raises(InvalidInputError, match="DRM"):
        blocks("a.epub", zipped(book))


@pytest.mark.parametrize(("name", "form"), [("a.json", "[{},{}]"), ("a.jsonl", "{}\r\n\n{}\n"), ("a.json", "{}\n{}")])
def test_records_keep_their_keys_and_digits(name, form):
    text = form.format('{"id": "007", "price": 12345678901234567.80}', '{"price": 1E3, "id": "8", "sold": false}')
    assert blocks(name, text) == [
        Table(("id", "price", "sold"), (("007", "12345678901234567.80", ""), ("8", "1E3", "false")))
    ]


def test_nested_values_stand_under_their_keys():
    [outline] = blocks(
        "a.json", '{"sites": [{"name": "Oslo", "hours": {"open": 8}, "tags": ["a", "b"]}], "note": null}'
    )
    assert [(item.depth, item.text) for item in outline.items] == [
        (0, "sites:"),
        (1, "name: Oslo"),
        (2, "hours:"),
        (3, "open: 8"),
        (2, "tags: a, b"),
        (0, "note: null"),
    ]


@pytest.mark.parametrize(
    ("name", "text", "reason"),
    [
        ("a.json", '{"a": 1,\n"b": }', "line 2, column 6"),
        ("a.json", "[" * 5000, "more than 100 deep"),
        ("a.json", '{"a":' * 150 + "1" + "}" * 150, "more than 100 deep"),
        ("a.html", "<div>" * 20_000, "more than 10,000 deep"),
    ],
    ids=["broken", "endless arrays", "deep objects", "deep page"],
)
def test_broken_or_endless_markup_is_refused_with_the_cause(name, text, reason):
    with pytest.raises(InvalidInputError, match=reason):
        blocks(name, text)


@pytest.mark.parametrize("name", ["a.txt", "a.md"])
@pytest.mark.parametrize("encoding", ["utf-8", "cp1252"])
def test_short_text_with_stray_nuls_is_read(name, encoding):
    assert blocks(name, "Café\0 at 9\0".encode(encoding)) == [Paragraph("Café at 9")]
