"""Documents and labelled questions, from a handbook or a SQuAD 2 folder."""

import gzip
import json
import random
import re
from dataclasses import dataclass
from pathlib import Path

import click
import yaml

Document = tuple[str, bytes]


@dataclass(frozen=True)
class Question:
    kind: str
    text: str
    answers: list[str]
    """Empty when the right reply is a refusal."""
    previous: str | None = None

    def is_answered_by(self, text: str) -> bool:
        return any(_comparable(answer) in _comparable(text) for answer in self.answers)


def load(folder: Path) -> tuple[list[Document], list[Question]]:
    if (folder / "questions.jsonl").is_file():
        return _handbook(folder)
    if squad := sorted(folder.glob("*v2.0*.json.gz")):
        return _squad(squad[0])
    raise click.ClickException(f"{folder} has neither questions.jsonl and pages/, nor a SQuAD 2 file (*v2.0*.json.gz).")


def staff_questions(*, held_out: bool) -> list[Question]:
    """Further questions about the handbook: the third that no setting was picked on, or the rest."""
    questions = []
    for kind, rows in yaml.safe_load(Path(__file__).with_name("staff_questions.yaml").read_bytes()).items():
        for row in (row for number, row in enumerate(rows, 1) if (number % 3 == 0) == held_out):
            (text, *answers), previous = (row["ask"], row["previous"]) if kind == "follow_up" else (row, None)
            questions.append(Question(kind, text, answers, previous))
    return questions


def first_of_each_kind(questions: list[Question], count: int) -> list[Question]:
    kinds = dict.fromkeys(question.kind for question in questions)
    return [question for kind in kinds for question in [each for each in questions if each.kind == kind][:count]]


def most_needed(documents: list[Document], questions: list[Question]) -> list[Document]:
    holders = [{name for name, data in documents if each.is_answered_by(data.decode())} for each in questions]
    need = {name: sum(1 / len(names) for names in holders if name in names) for name, _ in documents}
    return sorted(documents, key=lambda document: -need[document[0]])


def shown_text(markdown: str) -> str:
    """Without citation markers, bold marks and escapes."""
    return re.sub(r"\\(.)|\*\*|\[\d+\]", r"\1", markdown)


def _comparable(text: str) -> str:
    return " ".join(text.casefold().replace("’", "'").split())


def _handbook(folder: Path) -> tuple[list[Document], list[Question]]:
    pages = folder / "pages"
    # A document's name has no folders, and several pages are called index.md.
    documents = [("-".join(path.relative_to(pages).parts), path.read_bytes()) for path in sorted(pages.rglob("*.md"))]
    rows = map(json.loads, (folder / "questions.jsonl").read_text(encoding="utf-8").splitlines())
    return documents, [
        Question(row["kind"], row["question"], row.get("answers", []), row.get("previous")) for row in rows
    ]


def _squad(file: Path) -> tuple[list[Document], list[Question]]:
    documents, questions = [], []
    for article in json.loads(gzip.decompress(file.read_bytes()))["data"]:
        paragraphs = article["paragraphs"]
        text = "\n\n".join(paragraph["context"] for paragraph in paragraphs)
        documents.append((f"{article['title']}.txt", text.encode()))
        for row in (row for paragraph in paragraphs for row in paragraph["qas"]):
            kind = "missing_fact" if row["is_impossible"] else "answerable"
            questions.append(Question(kind, row["question"], [answer["text"] for answer in row["answers"]]))
    random.Random(0).shuffle(questions)
    return documents, questions
