"""The assistant's fixed texts, in the language of whoever asked."""

import tomllib
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar
from functools import cache
from importlib.resources import files

from citewell.core.languages import Language
from citewell.core.sayings.keys import Saying

# Texts arise at every depth of a run, also behind interfaces that plug-ins implement, so no argument can carry this.
_language: ContextVar[Language] = ContextVar("language", default="en")


@contextmanager
def speaking(language: Language) -> Iterator[None]:
    """Tasks that start inside keep the language until they end. Outside, it is English."""
    token = _language.set(language)
    try:
        yield
    finally:
        _language.reset(token)


def spoken() -> Language:
    return _language.get()


def say(saying: Saying, /, **values: object) -> str:
    return catalogue(spoken())[saying].format(**values)


@cache
def catalogue(language: Language) -> Mapping[str, str]:
    return tomllib.loads(files(__name__).joinpath(f"{language}.toml").read_text(encoding="utf-8"))
