"""Whether real files' chunks keep their expected phrases, and how the time to read a file grows with its size."""

import asyncio
import json
import statistics
import time
from collections.abc import Callable, Iterator
from io import BytesIO
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import click
import docx

from citewell.core.config import Config
from citewell.core.errors import UnreadableDocumentError
from citewell.ingestion.chunking import chunk
from citewell.ingestion.formats import Source, read
from citewell.ingestion.parser_messages import CHUNKS_FILE, UPLOAD_FILE
from citewell.ingestion.parsers import Limits, Parsers
from citewell.models.local import LocalModels
from citewell.models.protocols import TokenBudget
from citewell.models.tokens import token_counter

_SECTIONS = 300
_TEXT = "Staff at site {0} may carry five unused days into the next year. A manager must agree to this in writing."


def _repeated(section: str, *, before: str = "", after: str = "") -> Callable[[int], bytes]:
    return lambda count: (before + "".join(map(section.format, range(count))) + after).encode()


def _word(count: int) -> bytes:
    document, output = docx.Document(), BytesIO()
    last = document.add_paragraph()
    for number in range(count):
        last.insert_paragraph_before(_TEXT.format(number))
    document.save(output)
    return output.getvalue()


_SAMPLES = {
    "md": _repeated(f"## Site {{0}}\n\n{_TEXT}\n\n- See **the** [portal](https://example.org/{{0}})\n\n"),
    "txt": _repeated(f"{_TEXT}\n\n"),
    "html": _repeated(f"<h2>Site {{0}}</h2><p>{_TEXT}</p><table><tr><th>Site<th>Days<tr><td>{{0}}<td>5</table>"),
    "docx": _word,
    "rtf": _repeated(f"\\pard {_TEXT}\\par\n", before="{\\rtf1\\ansi ", after="}"),
    "jsonl": _repeated(f'{{{{"site": {{0}}, "rule": "{_TEXT}"}}}}\n'),
    "csv": _repeated(f"{{0}},{_TEXT}\n", before="Site,Rule\n"),
}


@click.command(help=__doc__)
@click.argument("data", type=click.Path(exists=True, file_okay=False, path_type=Path))
def main(data: Path) -> None:
    budget = asyncio.run(_budget())
    cases = [json.loads(line) for line in (data / "expected.jsonl").read_text(encoding="utf-8").splitlines()]
    misses = asyncio.run(_check(data / "files", cases, budget))
    checks = sum(len(_phrases(case)) + ("error" in case) for case in cases)
    click.echo("\n".join([*misses, f"{checks - len(misses)} of {checks} phrases and errors, in {len(cases)} files.\n"]))
    click.echo("| Format | Larger file | CPU time | Times that of a tenth |\n|---|---|---|---|")
    for row in _growth(budget):
        click.echo(row)


async def _budget() -> TokenBudget:
    models = LocalModels(Config().cache)
    try:
        return (await models.embedder()).budget
    finally:
        models.close()


def _phrases(case: dict[str, Any]) -> list[str]:
    return [*case.get("contains", []), *case.get("attachment_contains", [])]


async def _check(files: Path, cases: list[dict[str, Any]], budget: TokenBudget) -> list[str]:
    parsers = Parsers(Limits())
    misses = []
    try:
        for case in cases:
            name, chunks, error = case["file"], [], ""
            try:
                chunks = await _chunks(parsers, files / name, budget)
            except UnreadableDocumentError as refusal:
                error = str(refusal)
            # The file's name may itself hold the expected word.
            if "error" in case and case["error"] not in error.replace(name, ""):
                misses.append(f"{name}: no error with {case['error']!r}. {error}")
            for phrase in _phrases(case):
                if not any(" ".join(phrase.split()) in text for text in chunks):
                    misses.append(f"{name}: {phrase!r} is in no chunk. {error}")
    finally:
        await parsers.close()
    return misses


async def _chunks(parsers: Parsers, file: Path, budget: TokenBudget) -> list[str]:
    with TemporaryDirectory() as name:
        folder = Path(name)
        (folder / UPLOAD_FILE).write_bytes(await asyncio.to_thread(file.read_bytes))
        await parsers.parse(file.name, folder, budget)
        rows = map(json.loads, (folder / CHUNKS_FILE).read_bytes().splitlines())
        return [" ".join(f"{' > '.join(row['heading'])} {row['text']}".split()) for row in rows]


def _growth(budget: TokenBudget) -> Iterator[str]:
    count_tokens = token_counter(str(budget.tokenizer_file))

    def seconds(name: str, data: bytes) -> float:
        began = time.process_time()
        list(chunk(list(read(Source(name, data))), name=name, count_tokens=count_tokens, max_tokens=budget.max_tokens))
        return time.process_time() - began

    for extension, make in _SAMPLES.items():
        name, small, large = f"sample.{extension}", make(_SECTIONS), make(10 * _SECTIONS)
        # The first reading imports the reader.
        seconds(name, small)
        # The small file is timed as long as the large one, on both sides of it, so that a busy spell weighs on both.
        tenths = [seconds(name, small) for _ in range(5)]
        whole = seconds(name, large)
        tenth = statistics.mean(tenths + [seconds(name, small) for _ in range(5)])
        yield f"| {extension.upper()} | {len(large) / 1000:,.0f} kB | {whole:.2f} s | {whole / tenth:.1f} |"


if __name__ == "__main__":
    main()
