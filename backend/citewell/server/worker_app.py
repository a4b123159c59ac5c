"""All that a worker serves on its port: the probes and its metrics."""

from litestar import Litestar, Router
from litestar.datastructures import State

from citewell.api.access import check_access
from citewell.api.backend import Backend
from citewell.api.dependencies import dependencies
from citewell.api.health import PROBES
from citewell.api.metrics import metrics_router
from citewell.api.problems import as_problem


def create_worker_app(backend: Backend) -> Litestar:
    return Litestar(
        [Router("/api", route_handlers=PROBES, dependencies=dependencies()), metrics_router()],
        state=State({"backend": backend}),
        guards=[check_access],
        exception_handlers={Exception: as_problem},
        logging_config=None,
        openapi_config=None,
    )
