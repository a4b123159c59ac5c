"""CPU time and peak memory of the parser process on PDFs: reading, layout, chunking and index terms. Linux only."""

import argparse
import asyncio
import math
import random
import re
from pathlib import Path
from tempfile import TemporaryDirectory
from unittest.mock import patch

import psutil

from citewell.core.config import Config
from citewell.core.errors import UnreadableDocumentError
from citewell.ingestion.parser_messages import UPLOAD_FILE
from citewell.ingestion.parsers import Limits, Parsers
from citewell.models.local import LocalModels
from tests.support.pdfs import drawn, table, text

PROSE = "the staff may claim travel costs within thirty days of each trip if their manager has agreed in writing"
WORDS = PROSE.split()


def generated(count):
    """Each page has a header, a heading, 560 words in two columns, a ruled table and its number."""
    chance = random.Random(1)

    def page(number):
        commands = text(50, 40, "Handbook") + text(50, 85, f"Section {number}", size=14) + text(290, 815, str(number))
        for x in (50, 310):
            for y in range(110, 600, 72):
                commands += text(x, y, "\n".join(" ".join(chance.choices(WORDS, k=8)) for _ in range(5)) + ".", size=9)
        rows = [(f"KV-{number}{row}", chance.choice(WORDS), f"{row}.50") for row in range(6)]
        return commands + table(630, [("Code", "Product", "Price"), *rows], ruled=True)

    return drawn(*map(page, range(1, count + 1)))


async def measure(name, data, budget):
    parsers = Parsers(Limits(idle_seconds=600))
    others = psutil.Process().children()
    with TemporaryDirectory() as folder:
        upload = Path(folder, UPLOAD_FILE)
        try:
            # Starting the process is paid once for a batch of files, so it is not counted.
            await asyncio.to_thread(upload.write_bytes, generated(1))
            await parsers.parse("first.pdf", upload.parent, budget)
            [process] = set(psutil.Process().children()) - set(others)
            await asyncio.to_thread(upload.write_bytes, data)
            before = sum(process.cpu_times()[:2])
            # The pool ends a process that has grown large as soon as it answers; this one must stay to be measured.
            with patch("citewell.ingestion.parsers._REUSABLE_BYTES", math.inf):
                parsed = await parsers.parse(name, upload.parent, budget)
            seconds, megabytes = max(0.01, sum(process.cpu_times()[:2]) - before), peak_megabytes(process)
            pages = parsed.page_count
            print(f"| {name} | {pages} | {seconds:.2f} | {pages / seconds:.1f} | {megabytes} |", flush=True)
        except UnreadableDocumentError as error:
            print(f"| {name} | {error} | | | |")
        finally:
            await parsers.close()


def peak_megabytes(process):
    return int(re.search(r"VmHWM:\s+(\d+)", Path(f"/proc/{process.pid}/status").read_text())[1]) // 1024


async def main(page_counts, files):
    models = LocalModels(Config().cache)
    budget = await models.default_budget()
    models.close()
    print("| File | Pages | CPU seconds | Pages a second | Peak MB |\n|---|---|---|---|---|")
    for count in page_counts:
        await measure("generated.pdf", generated(count), budget)
    for file in files:
        await measure(file.name, file.read_bytes(), budget)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", nargs="?", type=Path, help="also measure each PDF in this folder")
    parser.add_argument("--pages", nargs="*", type=int, default=[100, 1000], help="sizes of the generated PDFs")
    arguments = parser.parse_args()
    asyncio.run(main(arguments.pages, sorted(arguments.folder.glob("*.pdf")) if arguments.folder else []))
