import os

import pytest

from citewell.ingestion.parsers import Limits, Parsers
from citewell.knowledge.collections import Collections
from tests.support.library import Library
from tests.support.reused import shared_parsers

# Run by each new Python process: makes the text reader misbehave on a file that asks for it.
FAULTS = """
import os, pathlib, signal, time
from citewell.ingestion.readers import text

def read(source, read=text.read):
    if source.data == b"crash":
        os.kill(os.getpid(), signal.SIGKILL)
    if source.data == b"swell":
        bytearray(1 << 30)
    if source.data == b"stall":
        pathlib.Path(__file__).with_name("stalled").write_text(str(os.getpid()))
        time.sleep(600)
    while source.data == b"spin":
        pass
    return read(source)

text.read = read
"""


@pytest.fixture
def limits():
    return None


@pytest.fixture
async def parsers(request, limits):
    """A test of the caps, or of a faulty reader, has the only parser processes."""
    if limits is None and "faulty_reader" not in request.fixturenames:
        yield shared_parsers()
        return
    await shared_parsers().close()
    own = Parsers(limits or Limits())
    yield own
    await own.close()


@pytest.fixture
async def library(database, models, tmp_path, parsers):
    library = Library(database, tmp_path / "files", await models.embedder(), parsers)
    await Collections(database, library.documents).create("Public", "public")
    yield library
    await library.indexer.close()


@pytest.fixture
def faulty_reader(tmp_path, monkeypatch):
    """Gives the file in which a stalled parser leaves its process id."""
    folder = tmp_path / "faults"
    folder.mkdir()
    (folder / "sitecustomize.py").write_text(FAULTS)
    monkeypatch.setenv("PYTHONPATH", str(folder), prepend=os.pathsep)
    return folder / "stalled"
