import docx
import pptx
import pytest
from pptx.chart.data import CategoryChartData
from pptx.enum.chart import XL_CHART_TYPE

from citewell.core.errors import InvalidInputError
from citewell.ingestion.blocks import Heading, ItemList, ListItem, Location, Paragraph, Table
from citewell.ingestion.formats import Source, read
from tests.support.documents import blocks, saved, word, zipped


def run(text):
    return f"<w:r><w:t>{text}</w:t></w:r>"


def line(text):
    return f"<w:p>{run(text)}</w:p>"


def test_word_gives_headings_lists_and_merged_cells():
    document = docx.Document()
    document.add_heading("Handbook", 0)
    document.add_heading("Leave", 2)
    for text, style in [("Ask", "List Number"), ("Go", "List Number"), ("Rest", "List Bullet")]:
        document.add_paragraph(text, style)
    table = document.add_table(4, 3)
    rows = [("Site", "Role", "Days"), ("Oslo", "Clerk", "25"), ("", "Driver", "28"), ("Rome", "By contract", "")]
    for row, texts in zip(table.rows, rows, strict=True):
        for cell, text in zip(row.cells, texts, strict=True):
            cell.text = text
    table.cell(1, 0).merge(table.cell(2, 0))
    table.cell(3, 1).merge(table.cell(3, 2))

    assert blocks("a.DOCX", saved(document)) == [
        Heading("Handbook", 0),
        Heading("Leave", 2),
        ItemList((ListItem("Ask", 1), ListItem("Go", 2), ListItem("Rest"))),
        Table(rows[0], (rows[1], ("Oslo", "Driver", "28"), rows[3])),
    ]


def test_word_text_in_every_corner_is_read_once_and_deletions_are_not():
    box = f"<w:txbxContent>{line('boxed')}</w:txbxContent>"
    nested = f"<w:tbl><w:tr><w:tc>{line('nested')}</w:tc></w:tr></w:tbl>"
    body = f"""
        <w:p><w:r><mc:AlternateContent><mc:Choice>{box}</mc:Choice><mc:Fallback>{box}</mc:Fallback>
            </mc:AlternateContent></w:r></w:p>
        <w:tbl><w:tr><w:tc>{line("outer")}{nested}</w:tc></w:tr>
            <w:tr><w:trPr><w:del/></w:trPr><w:tc>{line("dropped row")}</w:tc></w:tr></w:tbl>
        <w:sdt><w:sdtContent>{line("controlled")}</w:sdtContent></w:sdt>
        <w:p>{run("Leave is ")}<w:del><w:r><w:delText>25</w:delText></w:r></w:del><w:ins>{run("28")}</w:ins>
            <w:r><w:footnoteReference w:id="2"/></w:r><w:moveFrom>{run("moved away")}</w:moveFrom>
            <w:r><w:rPr><w:vanish/></w:rPr><w:t>hidden</w:t></w:r><w:r><w:instrText>PAGE</w:instrText></w:r></w:p>"""
    notes = f'<w:footnote w:id="2">{line("noted")}</w:footnote>'
    data = word(body, header=line("on top"), footer=line("on top") + line("below") + line("Page 2"), footnotes=notes)

    expected = ["on top", "below", "boxed", "outer", "nested", "controlled", "Leave is 28", "noted"]
    assert blocks("a.docx", data) == [Paragraph(text) for text in expected]


def test_word_clauses_keep_the_numbers_that_word_draws():
    levels = "".join(
        f'<w:lvl w:ilvl="{depth}"><w:numFmt w:val="{style}"/><w:lvlText w:val="{label}"/></w:lvl>'
        for depth, (style, label) in enumerate([("decimal", "%1."), ("decimal", "%1.%2"), ("lowerLetter", "(%3)")])
    )
    numbering = (
        f'<w:abstractNum w:abstractNumId="0">{levels}</w:abstractNum>'
        '<w:num w:numId="1"><w:abstractNumId w:val="0"/></w:num>'
    )
    body = "".join(
        f'<w:p><w:pPr><w:numPr><w:ilvl w:val="{depth}"/><w:numId w:val="1"/></w:numPr></w:pPr>{run("x")}</w:p>'
        for depth in (0, 1, 2, 0, 1)
    )
    [clauses] = blocks("a.docx", word(body, numbering=numbering))

    assert [item.number or item.text for item in clauses.items] == [1, "1.1 x", "(a) x", 2, "2.1 x"]


@pytest.mark.parametrize("definition", ['"expanded"', 'SYSTEM "{file}"'])
def test_xml_entities_are_never_expanded(definition, tmp_path):
    (file := tmp_path / "note.txt").write_text("expanded")
    prolog = f"<!DOCTYPE d [<!ENTITY e {definition.format(file=file.as_uri())}>]>"
    with pytest.raises(InvalidInputError, match="declares XML entities"):
        blocks("a.docx", word(line("&e;"), prolog=prolog))


def test_endlessly_nested_xml_is_refused():
    with pytest.raises(InvalidInputError, match="more than 256 deep"):
        blocks("a.docx", word("<w:sdt>" * 300 + "</w:sdt>" * 300))


def test_slides_give_titles_groups_tables_charts_and_notes():
    deck = pptx.Presentation()
    deck.slides.add_slide(deck.slide_layouts[6])
    slide = deck.slides.add_slide(deck.slide_layouts[1])
    slide.shapes.title.text = "Results"
    slide.placeholders[1].text = "Sales rose"
    slide.shapes.add_group_shape().shapes.add_group_shape().shapes.add_textbox(0, 0, 9, 9).text = "Grouped"
    table = slide.shapes.add_table(2, 2, 0, 0, 90, 90).table
    for cell, text in zip(table.iter_cells(), ["Site", "Staff", "Oslo", "12"], strict=True):
        cell.text = text
    data = CategoryChartData(number_format="0%")
    data.categories = ["North", "South"]
    data.add_series("Share", [0.15, 0.07])
    slide.shapes.add_chart(XL_CHART_TYPE.PIE, 0, 0, 90, 90, data)
    slide.notes_slide.notes_text_frame.text = "Thank the team."

    second = Location(slide=2)
    source = Source("a.pptx", saved(deck))
    assert list(read(source)) == [
        Heading("Results", 2, second),
        ItemList((ListItem("Sales rose"),), second),
        Paragraph("Grouped", second),
        Table(("Site", "Staff"), (("Oslo", "12"),), second),
        Table(("", "Share"), (("North", "15%"), ("South", "7%")), second),
        Paragraph("Thank the team.", second),
    ]
    assert source.page_count == 2
    assert "slide 1." in source.warnings[0]


def test_open_document_text_gives_its_structure_without_deletions():
    def cells(*texts):
        return "".join(f"<t:table-cell><t:p>{text}</t:p></t:table-cell>" for text in texts)

    content = f"""<t:document-content xmlns:t="urn:t">
        <t:list-style t:name="L"><t:list-level-style-number t:level="1"/></t:list-style><t:body><t:text>
        <t:tracked-changes><t:deletion><t:p>25</t:p></t:deletion></t:tracked-changes>
        <t:h t:outline-level="2">Leave</t:h>
        <t:p>It<t:s/>is <t:span>28</t:span><t:note><t:note-citation>1</t:note-citation>
            <t:note-body><t:p>Full time.</t:p></t:note-body></t:note> days.</t:p>
        <t:list t:style-name="L"><t:list-item><t:p>Ask</t:p>
            <t:list><t:list-item><t:p>early</t:p></t:list-item></t:list></t:list-item></t:list>
        <t:table><t:table-header-rows><t:table-row>{cells("Site", "Staff")}</t:table-row></t:table-header-rows>
            <t:table-row>{cells("Oslo", "12")}</t:table-row></t:table>
        </t:text></t:body></t:document-content>"""

    assert blocks("a.odt", zipped({"content.xml": content})) == [
        Heading("Leave", 2),
        Paragraph("It is 28 days."),
        Paragraph("Full time."),
        ItemList((ListItem("Ask", 1), ListItem("early", depth=1))),
        Table(("Site", "Staff"), (("Oslo", "12"),)),
    ]


def test_rich_text_gives_its_structure_without_deletions_or_link_targets():
    text = rb"""{\rtf1\ansi{\stylesheet{\s1\outlinelevel0 heading 1;}}{\header\pard On top\par}
\pard\outlinelevel1 Leave\par
\pard It is {\deleted 25}28{\footnote\pard {\b Full} time.} days\\year;
 {\field{\*\fldinst{HYPERLINK "https://example.org"}}{\fldrslt ask}}.\par
{\listtext 1.\tab}Go\par
\trowd\cellx1\cellx2\pard\intbl Site\cell Staff\cell\row
\trowd\cellx1\cellx2\pard\intbl Oslo\par North\cell 12\cell\row
\pard The end.}"""

    assert blocks("a.rtf", text) == [
        Paragraph("On top"),
        Heading("Leave", 2),
        Paragraph("It is 28 days\\year; ask."),
        Paragraph("Full time."),
        ItemList((ListItem("Go", 1),)),
        Table(("Site", "Staff"), (("Oslo North", "12"),)),
        Paragraph("The end."),
    ]


@pytest.mark.parametrize(
    ("content", "text"),
    [
        (rb"\ansicpg1251 \'c4\'e0", "Да"),
        (b"\\ansicpg1252 3 \x80", "3 €"),
        (rb"{\fonttbl{\f1\fcharset134 SimSun;}}\f1 \'c4\'ea\'bc\'d9", "年假"),
        (rb"\uc1\u8364?5 \u-10179?\u-8704?", "€5 😀"),
    ],
)
def test_rich_text_code_pages_and_escapes_give_the_original(content, text):
    assert blocks("a.rtf", rb"{\rtf1\ansi" + content + b"}") == [Paragraph(text)]
