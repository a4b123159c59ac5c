"""The process that `conda.install` starts: PREFIX PACKAGE... Progress goes to stderr, a failure's cause to stdout."""

import asyncio
import shutil
import sys
from pathlib import Path

import rattler


async def download(prefix: Path, packages: list[str]) -> None:
    # Inside the prefix, so that an interrupted download goes with it and files are linked rather than copied.
    downloads = prefix / ".downloads"
    client = rattler.Client.default_client()
    records = await rattler.solve(
        ["conda-forge"],
        packages,
        gateway=rattler.Gateway(cache_dir=downloads / "index", client=client, show_progress=True),
        virtual_packages=rattler.VirtualPackage.detect(),
    )
    megabytes = sum(record.size or 0 for record in records) / 1e6
    print(f"Fetching {len(records)} packages, {megabytes:.0f} MB", file=sys.stderr, flush=True)
    await rattler.install(records, prefix, cache_dir=downloads / "packages", client=client, execute_link_scripts=False)
    shutil.rmtree(downloads)


if __name__ == "__main__":
    try:
        asyncio.run(download(Path(sys.argv[1]), sys.argv[2:]))
    except KeyboardInterrupt:
        sys.exit(130)
    except Exception as error:  # rattler's errors share no narrower base
        print(error)
        sys.exit(1)
