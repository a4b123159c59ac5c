"""What the command line asks for, checked before anything is started."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import click
import msgspec

from citewell.cli.eval.bounds import Bound, read_bound
from citewell.cli.ingest import named_files
from citewell.core.errors import InvalidInputError
from citewell.evaluation.beir import Benchmark, is_benchmark, read_benchmark
from citewell.evaluation.proposals import ROLES
from citewell.evaluation.question_files import MAX_BYTES, read_questions
from citewell.evaluation.shapes import ProposalForm, QuestionForm


@dataclass(frozen=True)
class Task:
    source: Benchmark | list[QuestionForm] | str
    """Text is the name of a saved set."""
    paths: Sequence[Path]
    """Of `--documents`."""
    files: dict[str, Path]
    collections: list[str] | None
    user: str | None
    guest: bool
    proposal: ProposalForm | None
    bounds: list[Bound]
    curve: bool
    limit: int | None
    fresh: bool
    as_json: bool


def task_from(
    *,
    source: str,
    documents: Sequence[Path],
    collections: Sequence[str],
    user: str | None,
    guest: bool,
    tries: Sequence[str],
    curve: bool,
    least: Sequence[str],
    most: Sequence[str],
    split: str | None,
    limit: int | None,
    fresh: bool,
    as_json: bool,
) -> Task:
    read = _source(source, split)
    is_beir, access = isinstance(read, Benchmark), {"--collection": collections, "--user": user, "--guest": guest}
    if is_beir:
        _refuse({**access, "--documents": documents, "--curve": curve}, "does not apply to a BEIR folder")
    else:
        _refuse({"--split": split}, "applies only to a BEIR folder")
        _refuse(
            access if documents else {"--fresh": fresh}, f"does not apply with{'' if documents else 'out'} --documents"
        )
        _refuse({"--user": user and guest}, "and --guest exclude each other")
    bounds = [
        *(read_bound("min", each, is_beir=is_beir, is_preview=bool(tries)) for each in least),
        *(read_bound("max", each, is_beir=is_beir, is_preview=bool(tries)) for each in most),
    ]
    return Task(
        source=read,
        paths=documents,
        files=named_files(documents) if documents else {},
        collections=[*collections] or None,
        user=user,
        guest=guest,
        proposal=_proposal(tries) if tries else None,
        bounds=bounds,
        curve=curve,
        limit=limit,
        fresh=fresh,
        as_json=as_json,
    )


def _source(source: str, split: str | None) -> Benchmark | list[QuestionForm] | str:
    path = Path(source)
    try:
        if path.is_dir() and is_benchmark(path):
            return read_benchmark(path, split)
        if path.is_dir() or not path.exists():
            return source
        with path.open("rb") as file:
            return read_questions(path.name, file.read(MAX_BYTES + 1))
    except OSError as error:
        raise InvalidInputError(f"{source} cannot be opened: {error.strerror}.") from error


def _refuse(options: Mapping[str, object], reason: str) -> None:
    if given := [name for name, value in options.items() if value]:
        raise click.UsageError(f"{given[0]} {reason}.")


def _proposal(tries: Sequence[str]) -> ProposalForm:
    form: dict[str, Any] = {"settings": {}}
    for each in tries:
        name, _, text = (part.strip() for part in each.partition("="))
        if not (name and text):
            raise click.UsageError(f"--try {each}: give it like answerThreshold=0 or rerank=MODEL.")
        value = _value(name, text)
        if name not in ROLES:
            form["settings"][name] = value
        elif isinstance(value, str) and name != "chat":
            form[name] = {"provider": "local", "model": value}
        else:
            form[name] = value
    try:
        return msgspec.convert(form, ProposalForm)
    except msgspec.ValidationError as error:
        example = '{"provider": "openai", "baseUrl": "…", "model": "…"}'
        raise click.UsageError(f"--try: {error}. A service's model is given like {example}.") from None


def _value(name: str, text: str) -> object:
    """JSON, or else text. A file keeps a key out of the list of processes."""
    try:
        return json.loads(Path(text[1:]).read_bytes() if text.startswith("@") else text)
    except OSError as error:
        raise click.UsageError(f"--try {name}: {text[1:]} cannot be opened: {error.strerror}.") from None
    except (ValueError, RecursionError) as error:
        if text.startswith(("@", "{", "[")):
            raise click.UsageError(f"--try {name}: its value is not valid JSON: {error}.") from None
        return None if text == "default" else text
