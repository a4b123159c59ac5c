"""The time that a plan adds to each step, and what runs that wait for a form cost."""

import statistics
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import click

from benchmarks.server import Server, running_server

_DOCUMENT = "leave.md", b"Employees get 25 days of annual leave each year."
_QUESTION = "How many days of annual leave do employees get?"
_RUNS = "/api/plans/runs"
_IDLE_SECONDS = 5


@click.command(help=__doc__)
@click.option("--steps", type=click.IntRange(min=2), default=20, show_default=True, help="One after the other.")
@click.option("--runs", type=click.IntRange(min=2), default=10, show_default=True, help="Of those steps.")
@click.option("--waiting", type=click.IntRange(min=1), default=1000, show_default=True)
@click.option("--questions", type=click.IntRange(min=2), default=50, show_default=True, help="Before, and again after.")
def main(steps: int, runs: int, waiting: int, questions: int) -> None:
    with running_server(CITEWELL_TOOLS="benchmarks.plan_tools", PYTHONPATH=str(Path(__file__).parents[1])) as server:
        server.ingest([_DOCUMENT])
        server.client.patch("/api/admin/tools", json={"names": ["nothing"], "enabled": True}).raise_for_status()
        chain = [{"id": f"s{n}", "tool": "nothing", "after": [f"s{n - 1}"] if n else []} for n in range(steps)]
        _publish(server, "chain", chain)
        _publish(server, "form", [{"form": "Decide", "fields": [{"name": "ok", "type": "boolean"}]}])
        server.post(_RUNS, {"toolName": "chain"})
        cpu_before = server.cpu_seconds()
        each = list(_milliseconds_a_step(server, steps, runs))
        cpu = 1000 * (server.cpu_seconds() - cpu_before) / (steps * runs)
        click.echo(f"A step: {statistics.median(each):.1f} ms median of {runs} runs, {max(each):.1f} ms in the slowest")
        click.echo(f"The server's CPU: {cpu:.1f} ms a step")
        _report(server, "No run waits", questions)
        run_ids = [server.post(_RUNS, {"toolName": "form", "wait": False})["id"] for _ in range(waiting)]
        _until_waiting(server, waiting)
        _report(server, f"{waiting:,} runs wait", questions)
        _check_it_goes_on(server, run_ids[0])


def _publish(server: Server, name: str, steps: list[dict[str, Any]]) -> None:
    server.post("/api/admin/plans", {"name": name, "published": True, "steps": steps})


def _milliseconds_a_step(server: Server, steps: int, runs: int) -> Iterator[float]:
    """From the request to its reply, so that beginning the run and building its result count too."""
    for _ in range(runs):
        began = time.perf_counter()
        run = server.post(_RUNS, {"toolName": "chain"})
        if run["status"] != "completed":
            raise SystemExit(f"A run is {run['status']}: {run['error']}")
        yield 1000 * (time.perf_counter() - began) / steps


def _until_waiting(server: Server, count: int) -> None:
    def total(status: str) -> int:
        return int(server.client.get(_RUNS, params={"status": status, "limit": 1}).raise_for_status().json()["total"])

    while total("waiting") < count:
        if total("failed"):
            raise SystemExit("A run failed before it reached its form.")
        time.sleep(1)


def _report(server: Server, when: str, questions: int) -> None:
    cpu_before = server.cpu_seconds()
    time.sleep(_IDLE_SECONDS)
    idle = (server.cpu_seconds() - cpu_before) / _IDLE_SECONDS
    _, *times = (1000 * server.ask(_QUESTION).whole_seconds for _ in range(questions + 1))
    p95 = statistics.quantiles(times, n=20, method="inclusive")[-1]
    click.echo(
        f"{when}: an answer takes {statistics.median(times):.0f} ms p50, {p95:.0f} ms p95; "
        f"the server holds {server.connections()} sockets, and idles at {idle:.1%} of a core"
    )


def _check_it_goes_on(server: Server, run_id: str) -> None:
    form = server.client.get(f"{_RUNS}/{run_id}").json()["pending"][0]
    server.post(f"/api/inputs/{form['id']}", {"accept": True, "value": {"ok": True}})
    server.client.get(f"{_RUNS}/{run_id}/events").raise_for_status()
    if (status := server.client.get(f"{_RUNS}/{run_id}").json()["status"]) != "completed":
        raise SystemExit(f"The oldest run is {status} after its form was answered.")


if __name__ == "__main__":
    main()
