"""`/metrics`: what this process has counted, and how the services and the job queue stand just now."""

import asyncio
from collections.abc import Iterator
from dataclasses import dataclass

from litestar import Response, Router, get
from litestar.datastructures import CacheControlHeader
from prometheus_client import CONTENT_TYPE_PLAIN_0_0_4, generate_latest
from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily, Metric
from prometheus_client.registry import Collector
from sqlalchemy import QueuePool

from citewell.api.access import SCRAPERS
from citewell.api.backend import Backend
from citewell.api.dependencies import TheBackend, dependencies
from citewell.api.health import ping_redis, promptly
from citewell.jobs.backlog import Backlog, backlogs


def metrics_router() -> Router:
    return Router(
        "/metrics",
        route_handlers=[_metrics],
        dependencies=dependencies(),
        cache_control=CacheControlHeader(no_store=True),
        include_in_schema=False,
    )


@get(opt=SCRAPERS)
async def _metrics(backend: TheBackend) -> Response[bytes]:
    queue, redis = await asyncio.gather(
        promptly(backlogs(backend.database), "database_down"),
        promptly(ping_redis(backend), "redis_down"),
        return_exceptions=True,
    )
    scrape = _Scrape(backend, None if isinstance(queue, BaseException) else queue, redis is None)
    text = await asyncio.to_thread(generate_latest, scrape)
    return Response(text, media_type=CONTENT_TYPE_PLAIN_0_0_4.partition("; charset")[0])


@dataclass(frozen=True)
class _Scrape(Collector):
    backend: Backend
    queue: list[Backlog] | None
    """None while the database does not answer, which is not the same as no jobs."""
    has_redis: bool

    def collect(self) -> Iterator[Metric]:
        for family in self.backend.monitor.metrics.registry.collect():
            # They would double the counters' series. The library's own switch for them is global.
            family.samples = [sample for sample in family.samples if not sample.name.endswith("_created")]
            yield family
        services = {"postgresql": self.queue is not None, "redis": self.has_redis}
        yield _gauge("service_up", "Whether the service answered this scrape.", "service", services)
        pool = self.backend.database.engine.pool
        assert isinstance(pool, QueuePool)
        connections = {"in_use": pool.checkedout(), "idle": pool.checkedin()}
        yield _gauge("database_connections", "Connections in this process's pool.", "state", connections)
        intake = self.backend.intake
        yield GaugeMetricFamily("citewell_questions_waiting", "Questions in line for a turn to search.", intake.waiting)
        yield CounterMetricFamily("citewell_overload_refusals", "Requests refused for want of room.", intake.refused)
        yield GaugeMetricFamily("citewell_draining", "Whether this process is stopping.", intake.is_draining)
        if self.queue is not None:
            yield from _queue_gauges(self.queue)


def _queue_gauges(queue: list[Backlog]) -> Iterator[Metric]:
    jobs = GaugeMetricFamily("citewell_queue_jobs", "Jobs in the shared queue.", labels=["kind", "state"])
    for each in queue:
        for state, count in {"waiting": each.waiting, "running": each.running, "delayed": each.delayed}.items():
            jobs.add_metric([each.kind, state], count)
    yield jobs
    yield GaugeMetricFamily("citewell_queue_depth", "Jobs that wait for a worker.", sum(each.waiting for each in queue))
    oldest = max((each.oldest_seconds for each in queue), default=0)
    yield GaugeMetricFamily("citewell_queue_oldest_job_seconds", "How long the oldest of them has waited.", oldest)


def _gauge(name: str, meaning: str, label: str, values: dict[str, int] | dict[str, bool]) -> Metric:
    gauge = GaugeMetricFamily(f"citewell_{name}", meaning, labels=[label])
    for key, value in values.items():
        gauge.add_metric([key], value)
    return gauge
