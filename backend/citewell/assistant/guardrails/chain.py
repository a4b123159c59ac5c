"""Which middleware is in force, and in what order."""

import pkgutil

from citewell.assistant.guardrails.call_log import CallLog
from citewell.assistant.guardrails.masking import Masking
from citewell.assistant.guardrails.patterns import BlockedOutput
from citewell.assistant.guardrails.review import BiasReview
from citewell.assistant.guardrails.token_count import TokenCount
from citewell.assistant.middleware import Middleware
from citewell.core.config import Config
from citewell.core.errors import SetupError
from citewell.core.settings import Settings
from citewell.runs.live import LiveRun


class Guardrails:
    def __init__(self, config: Config) -> None:
        self._own = [_load(name.strip()) for name in config.middleware.split(",") if name.strip()]

    def chain(self, settings: Settings, run: LiveRun | None) -> list[Middleware]:
        """Masking, the log and the count stand next to the model, so that they also cover what the others send."""
        built_in = [
            (settings.review_for_bias, BiasReview()),
            (settings.blocked_output_patterns, BlockedOutput(settings.blocked_output_patterns)),
            (settings.mask_personal_data, Masking()),
            (settings.log_calls, CallLog()),
        ]
        return [*self._own, *(link for is_on, link in built_in if is_on), *([TokenCount(run)] if run else [])]


def _load(name: str) -> Middleware:
    try:
        link = pkgutil.resolve_name(name)()
    except Exception as error:
        raise SetupError(
            f"CITEWELL_MIDDLEWARE names {name}, which cannot be loaded ({type(error).__name__}: {error}). "
            "Give module:Class, for a module on PYTHONPATH and a class that takes no arguments."
        ) from error
    if not isinstance(link, Middleware):
        raise SetupError(f"CITEWELL_MIDDLEWARE names {name}. Make it a subclass of citewell.middleware.Middleware.")
    return link
