"""How long the dashboard takes to count 100,000 questions."""

import asyncio
import statistics
import time
from pathlib import Path
from tempfile import TemporaryDirectory

from sqlalchemy import text

from citewell.console.dashboard import read_dashboard
from citewell.core.config import Config
from citewell.db.connection import Database
from citewell.db.migrate import migrate
from citewell.embedded.services import running_services

FILL = """
INSERT INTO run_figures
SELECT gen_random_uuid(), now() - random() * interval '29 days',
    CASE WHEN random() < 0.8 THEN 'answered' ELSE 'not_found' END, random() * 9000, random() * 4000, random() * 400
FROM generate_series(1, 100000)
"""


async def measure(url: str) -> None:
    database = Database(url)
    await migrate(database)
    async with database.begin() as session:
        await session.execute(text(FILL))
        await session.execute(text("ANALYZE run_figures"))
    for days in (7, 30):
        times = []
        for _ in range(9):
            began = time.perf_counter()
            dashboard = await read_dashboard(database, days=days, time_zone="Europe/Paris")
            times.append(time.perf_counter() - began)
        print(f"{days} days, {dashboard.total.questions:,} questions: median {statistics.median(times) * 1000:.0f} ms")
    await database.close()


if __name__ == "__main__":
    with TemporaryDirectory() as folder:
        Path(folder).chmod(0o755)
        with running_services(Config(home=Path(folder) / "home")) as urls:
            asyncio.run(measure(urls.database_url))
