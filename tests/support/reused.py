"""What takes longer to start than most tests take to run, and holds nothing from one test to the next."""

from contextlib import contextmanager
from functools import cache

from citewell.ingestion.parsers import Limits, Parsers
from citewell.server.app import create_app

_spare_apps = []


@cache
def shared_parsers():
    return Parsers(Limits())


@contextmanager
def app_for(backend):
    app = _spare_apps.pop() if _spare_apps else create_app(None)
    app.state.backend = backend
    try:
        yield app
    finally:
        _spare_apps.append(app)
