"""The staff handbook of Larkmoor Instruments, an invented company, for `citewell serve --demo`."""

from collections.abc import Iterable
from importlib.resources import files

COLLECTION = "Demo handbook"
QUESTIONS = [
    "How many days of annual leave do I get?",
    "What is the hotel limit in London?",
    "How long is the warranty on the LM-2400?",
    "What should I do if I lose my laptop?",
]


def plan() -> bytes:
    return (files(__name__) / "plan.yaml").read_bytes()


def documents() -> Iterable[tuple[str, bytes]]:
    pages = (files(__name__) / "handbook").iterdir()
    return sorted((page.name, page.read_bytes()) for page in pages if page.name.endswith(".md"))
