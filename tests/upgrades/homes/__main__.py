import asyncio
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from tests.upgrades.homes.upgrade import built_at, faults_on_opening
from tests.upgrades.releases import ROOT, MissingHistoryError, released


async def opens_whole(commit):
    with TemporaryDirectory(prefix="citewell-upgrade-") as folder:
        async with built_at(commit, Path(folder)) as site:
            faults = await faults_on_opening(site, ROOT)
    print(*faults, f"{commit}: {len(site.reads)} reads compared, {len(faults)} faults", sep="\n")
    return not faults


try:
    results = [asyncio.run(opens_whole(commit)) for commit in sys.argv[1:] or released()]
except MissingHistoryError as error:
    sys.exit(str(error))
sys.exit(not all(results))
