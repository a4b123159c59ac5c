"""Search, answers and refusals in other languages, on XQuAD."""

import gzip
import json
import random
import statistics
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import click

from benchmarks.answers import Result
from benchmarks.questions import Document, Question
from benchmarks.server import Server, running_server

_TOP = 5
_LEAVE_OUT_EVERY = 3
_TELLING_LENGTH = 16


@dataclass(frozen=True)
class Article:
    language: str
    name: str
    paragraphs: list[dict[str, Any]]

    def document(self, *, without_last: bool = False) -> Document:
        paragraphs = self.paragraphs[:-1] if without_last else self.paragraphs
        return self.name, "\n\n".join(each["context"].lstrip("\ufeff") for each in paragraphs).encode()


@dataclass(frozen=True)
class Asked:
    question: Question
    article: str
    paragraph: str


@dataclass(frozen=True)
class Xquad:
    folder: Path
    sample: int

    def articles(self, language: str) -> list[Article]:
        file = self.folder / f"xquad.{language}.json.gz"
        if not file.is_file():
            raise click.ClickException(f"There is no {file}.")
        rows = json.loads(gzip.decompress(file.read_bytes()))["data"]
        return [Article(language, f"{row['title']}.txt", row["paragraphs"]) for row in rows]

    def questions(self, articles: Sequence[Article], row: tuple[str, str], *, first_paragraph: int = 0) -> list[Asked]:
        """A sample of those about the articles in one language, worded in another. The answers are the articles'."""
        written_in, asked_in = row
        wording = {
            question["id"]: question["question"]
            for article in self.articles(asked_in)
            for paragraph in article.paragraphs
            for question in paragraph["qas"]
        }
        asked = [
            Asked(Question("", wording[each["id"]], [each["answers"][0]["text"]]), article.name, paragraph["context"])
            for article in articles
            if article.language == written_in
            for paragraph in article.paragraphs[first_paragraph:]
            for each in paragraph["qas"]
        ]
        random.Random(0).shuffle(asked)
        return asked[: self.sample]


@click.command(help=__doc__)
@click.argument("data", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.argument("languages", nargs=-1, required=True)
@click.option("--asked-in", multiple=True, help="Also ask the questions in this language.")
@click.option("--preset", type=click.Choice(["english", "multilingual"]), default="english", show_default=True)
@click.option("--articles", "count", type=click.IntRange(min=6), default=48, show_default=True)
@click.option("--sample", type=click.IntRange(min=2), default=200, show_default=True, help="Questions in each row.")
def main(data: Path, languages: Sequence[str], asked_in: Sequence[str], preset: str, count: int, sample: int) -> None:
    xquad = Xquad(data, sample)
    # With several languages, each article is in one of them.
    versions = [xquad.articles(language)[:count] for language in languages]
    shares = [articles[place :: len(languages)] for place, articles in enumerate(versions)]
    articles = [article for share in shares for article in share]
    left_out = [article for share in shares for article in share[::_LEAVE_OUT_EVERY]]
    kept = [article for article in articles if article not in left_out]
    rows = [(language, other) for language in languages for other in dict.fromkeys([language, *asked_in])]

    with running_server() as server:
        server.client.put("/api/admin/ai/search-preset", json={"name": preset}, timeout=None).raise_for_status()
        server.ingest(article.document() for article in articles)
        answerable = [_answer_figures(server, xquad.questions(articles, row)) for row in rows]

        server.delete({article.name for article in left_out})
        server.upload(article.document(without_last=True) for article in kept)
        fewer = Xquad(data, sample // 2)
        click.echo(
            f"| Documents | Asked in | Questions | Top {_TOP} | Right | Wrong "
            "| Refuses, article left out | Refuses, paragraph left out |\n|---|---|---|---|---|---|---|---|"
        )
        for row, figures in zip(rows, answerable, strict=True):
            missing = fewer.questions(left_out, row), fewer.questions(kept, row, first_paragraph=-1)
            click.echo(f"| {' | '.join([*row, *figures, *(_refusals(server, each) for each in missing)])} |")


def _answer_figures(server: Server, questions: Sequence[Asked]) -> list[str]:
    found = [any(_is_from(hit, each) for hit in server.search(each.question.text, limit=_TOP)) for each in questions]
    verdicts = _verdicts(server, questions)
    shares = statistics.mean(found), *(verdicts.count(each) / len(verdicts) for each in ("right", "wrong"))
    return [str(len(questions)), *(f"{share:.2f}" for share in shares)]


def _refusals(server: Server, questions: Sequence[Asked]) -> str:
    return f"{_verdicts(server, questions).count('refuses') / len(questions):.2f} of {len(questions)}"


def _verdicts(server: Server, questions: Sequence[Asked]) -> list[str]:
    return [Result(each.question, server.ask(each.question.text)).verdict for each in questions]


def _is_from(hit: dict[str, Any], asked: Asked) -> bool:
    """A passage holds a part of a long paragraph, or several short ones."""
    paragraph, lines = "".join(asked.paragraph.split()), ("".join(line.split()) for line in hit["text"].splitlines())
    return hit["document"] == asked.article and any(len(line) > _TELLING_LENGTH and line in paragraph for line in lines)


if __name__ == "__main__":
    main()
