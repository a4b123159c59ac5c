import json

import pytest

from citewell.core.errors import InvalidInputError
from citewell.evaluation.question_files import as_csv, as_json_lines, read_questions
from citewell.evaluation.shapes import QuestionForm
from tests.support.question_sets import json_lines

ROWS = [{"question": "Where is the café, please?", "answers": ["Floor 2", "upstairs"]}, {"question": "Any pets?"}]
READ = [
    QuestionForm("Where is the café, please?", answers=["Floor 2", "upstairs"]),
    QuestionForm("Any pets?", refusal=True),
]
TABLE = 'question,answers\n"Where is the café, please?",Floor 2 | upstairs\nAny pets?,\n'
FILES = {
    "lines.jsonl": json_lines(*ROWS).encode(),
    "windows.jsonl": ("\n" + json_lines(*ROWS) + "\n").replace("\n", "\r\n").encode("utf-8-sig"),
    "powershell.jsonl": json_lines(*ROWS).encode("utf-16"),
    "list.json": json.dumps(ROWS, indent=2).encode(),
    "list.txt": json.dumps(ROWS).encode(),
    "wrapped.json": json.dumps({"name": "Office", "questions": ROWS}).encode(),
    "plain.csv": TABLE.encode(),
    "cp1252.csv": TABLE.encode("cp1252"),
    "titled.csv": b"Our questions;;\n;;\nQuestion ;Expected answer 1;Expected answer 2\n"
    + "Where is the café, please?;Floor 2;upstairs\n;;\nAny pets?;;\n".encode(),
    "unicode.txt": 'Question\tAnswer\nWhere is the café, please?\t"Floor 2\nupstairs"\nAny pets?\n'.encode("utf-16"),
}


@pytest.mark.parametrize("name", FILES)
def test_a_file_gives_the_same_questions_however_it_was_saved(name):
    assert read_questions(name, FILES[name]) == READ


@pytest.mark.parametrize(
    ("name", "text", "said"),
    [
        ("q.jsonl", "", "holds no questions"),
        ("q.jsonl", json_lines(ROWS[0]) + '{"question": "Cut', "line 2"),
        ("q.jsonl", json_lines(ROWS[0], {"question": " ", "answers": ["x"]}), "line 2"),
        ("q.jsonl", '{"question": ' + "[" * 5000, "line 1"),
        ("q.jsonl", json_lines({"question": "Why?", "gold": "Because"}), "does not say what its questions expect"),
        ("q.jsonl", json_lines({"question": "Why?", "answer": "So", "refusal": True}), "cannot expect an answer"),
        ("q.csv", "frage,antwort\nWarum?,Darum\n", "no column named"),
        ("q.csv", "question,answer\nHow many?,12\nWho, me?,Yes\n", "row 3"),
        ("q.csv", "question,answer,refusal\nHow many?,,perhaps\n", "true or false"),
        ("q.xlsx", "PK", "as CSV"),
    ],
)
def test_a_faulty_file_is_refused_with_its_cause(name, text, said):
    with pytest.raises(InvalidInputError, match=said):
        read_questions(name, text.encode())


def test_the_kinds_of_a_labelled_file_say_what_is_expected():
    text = json_lines(
        {"id": 7, "kind": "follow_up", "question": "And then?", "previous": "First?", "file": "a.md", "answer": 25},
        {"kind": "Missing fact", "question": "Its price?", "file": "a.md"},
    )

    assert read_questions("q.jsonl", text.encode()) == [
        QuestionForm("And then?", "First?", ["25"], "a.md", kind="follow_up", label="7"),
        QuestionForm("Its price?", refusal=True, kind="Missing fact"),
    ]


@pytest.mark.parametrize(("name", "write"), [("q.csv", as_csv), ("q.jsonl", as_json_lines)])
def test_an_export_imports_as_it_was(name, write):
    questions = [
        *READ,
        QuestionForm('=HYPERLINK("x")', "Before; that", ["-5", "a|b", "007"], "dir/手册.md", kind="odd", label="@1"),
        QuestionForm("Which page?", document="a.md", kind="off_topic"),
    ]

    assert read_questions(name, write(questions)) == questions


def test_no_exported_cell_is_a_formula():
    assert b'"\'=1+1","","","\'@A1"' in as_csv([QuestionForm("=1+1", answers=["@A1"])])
