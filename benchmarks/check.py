"""How often the check flags faithful and corrupted sentences about the handbook, and how long it takes."""

import asyncio
import statistics
import time
from collections import Counter
from functools import cache
from pathlib import Path
from types import SimpleNamespace

import click
import yaml

from citewell.assistant.check.checker import Checker
from citewell.assistant.sources import Sources
from citewell.core.config import Config
from citewell.ingestion import formats
from citewell.ingestion.chunking import chunk
from citewell.models.local import LocalModels
from citewell.models.tokens import token_counter
from citewell.retrieval.evidence import Hit

_CORRUPTIONS = ("number", "name", "negation", "invented")
_PASSAGES = 5


@click.command(help=__doc__)
@click.argument("data", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.option("--misses", is_flag=True, help="List each wrong verdict in the half for tuning.")
@click.option("--without-model", is_flag=True, help="Measure the fallback on shared words.")
def main(data: Path, misses: bool, without_model: bool) -> None:
    asyncio.run(_measure(data, misses, without_model))


async def _measure(data: Path, misses: bool, without_model: bool) -> None:
    models = LocalModels(Config().cache)
    cases = await _load_cases(data, models)
    if not without_model:
        await models.entailer()
    checker = Checker(SimpleNamespace(entailer=_no_model) if without_model else models)

    async def check(sentences: list[str], sources: Sources):
        draft = " ".join(f"{sentence} [1]" for sentence in sentences)
        return await checker.check(draft, sources, question="", allow_general=False, emit=lambda _: None)

    for half, part in (("Tuning", cases[::2]), ("Held out", cases[1::2])):
        flagged, total = Counter(), Counter()
        for entry, sources in part:
            labelled = [(kind, sentence) for kind in ("faithful", *_CORRUPTIONS) for sentence in entry.get(kind, [])]
            replies = await asyncio.gather(*(check([sentence], sources) for _, sentence in labelled))
            for (kind, sentence), reply in zip(labelled, replies, strict=True):
                is_flagged = reply.outcome == "not_found" or any(c.verdict != "supported" for c in reply.checks)
                for group in {kind, "faithful" if kind == "faithful" else "corrupted"}:
                    total[group] += 1
                    flagged[group] += is_flagged
                if misses and half == "Tuning" and is_flagged == (kind == "faithful"):
                    click.echo(f"  {kind}: {sentence}")
        shares = (f"{kind} {flagged[kind]}/{total[kind]}" for kind in ("faithful", "corrupted", *_CORRUPTIONS))
        click.echo(f"{half}, flagged: {', '.join(shares)}")

    clock, cpu = [], []
    for entry, sources in cases:
        began, used = time.perf_counter(), time.process_time()
        await check(entry["faithful"], sources)
        clock.append(time.perf_counter() - began)
        cpu.append(time.process_time() - used)
    for name, seconds in (("wall", clock), ("CPU", cpu)):
        p50, p95 = statistics.median(seconds), statistics.quantiles(seconds, n=20)[-1]
        click.echo(f"Three sentences, {name} time: p50 {p50 * 1000:.0f} ms, p95 {p95 * 1000:.0f} ms")
    models.close()


async def _no_model() -> None:
    return None


async def _load_cases(data: Path, models: LocalModels) -> list[tuple[dict, Sources]]:
    """Source 1 is the entry's passage, and the others are its nearest neighbours in the page."""
    budget = await models.default_budget()
    count_tokens = token_counter(str(budget.tokenizer_file))

    @cache
    def passages(page: str) -> list[Hit]:
        name = Path(page).name
        blocks = list(formats.read(formats.Source(name, (data / "pages" / page).read_bytes())))
        chunks = chunk(blocks, name=name, count_tokens=count_tokens, max_tokens=budget.max_tokens)
        return [Hit(number, None, name, 1, each.heading, None, each.text, 1.0) for number, each in enumerate(chunks)]

    cases = []
    for entry in yaml.safe_load(Path(__file__).with_name("check_set.yaml").read_text()):
        hits, sources = passages(entry["page"]), Sources()
        cited = next(hit for hit in hits if entry["at"] in hit.text)
        for hit in sorted(hits, key=lambda hit: abs(hit.chunk_id - cited.chunk_id))[:_PASSAGES]:
            sources.add_passage(hit)
        cases.append((entry, sources))
    return cases


if __name__ == "__main__":
    main()
