"""Calling a model's HTTP service. What goes wrong is told in words that never hold the key."""

import asyncio
import random
import time
from contextlib import suppress
from dataclasses import dataclass, field
from email.utils import parsedate_to_datetime
from typing import Any

import httpx

from citewell.core.errors import UnavailableError
from citewell.core.text import storable

_FIRST_PAUSE_SECONDS = 0.25
_PASSING = frozenset({408, 409, 429, 500, 502, 503, 504, 529})
_ABOUT_THE_INPUT = frozenset({400, 413, 422})
ADVICE = {
    401: "Check the key.",
    403: "Check the key, and that it may use this model.",
    404: "Check the model's name and the address, which usually ends in /v1.",
}


class InputRefusedError(UnavailableError):
    """The service might take a smaller request."""


@dataclass(frozen=True)
class Patience:
    tries: int
    seconds: float
    """For all of the tries, and the pauses between them."""


@dataclass(frozen=True)
class Service:
    client: httpx.AsyncClient
    base_url: str
    key: str | None = field(repr=False)

    async def post(self, path: str, payload: dict[str, Any], patience: Patience) -> bytes:
        deadline = time.monotonic() + patience.seconds
        headers = {"Authorization": f"Bearer {self.key}"} if self.key else {}
        for attempt in range(patience.tries):
            pause = _FIRST_PAUSE_SECONDS * 2**attempt * random.uniform(1, 1.5)
            try:
                async with asyncio.timeout(deadline - time.monotonic()):
                    response = await self.client.post(self.base_url + path, json=payload, headers=headers)
            except TimeoutError:
                raise self.failure(f"did not answer within {patience.seconds:g} seconds.") from None
            except httpx.HTTPError as error:
                cause = quotable(str(error), self.key) or type(error).__name__
                failure = self.failure(f"cannot be reached ({cause}). Check the address, and that it is running.")
            else:
                if response.is_success:
                    return response.content
                failure = self._refusal(response)
                if response.status_code not in _PASSING:
                    break
                pause = max(pause, retry_after(response))
            if attempt + 1 == patience.tries or time.monotonic() + pause >= deadline:
                break
            await asyncio.sleep(pause)
        raise failure

    def failure(self, what: str, kind: type[UnavailableError] = UnavailableError) -> UnavailableError:
        return kind(f"The model service at {self.base_url} {what}")

    def _refusal(self, response: httpx.Response) -> UnavailableError:
        status = response.status_code
        # A refusal of the key tends to quote a part of it.
        said = "" if status in {401, 403} else quotable(message_of(response), self.key)
        advice = "Give the address that it redirects to." if response.is_redirect else ADVICE.get(status, "")
        what = f"answered {status}{f' ({said})' if said else ''}. {advice}".strip()
        return self.failure(what, InputRefusedError if status in _ABOUT_THE_INPUT else UnavailableError)


def quotable(text: str, key: str | None) -> str:
    return " ".join(storable(text.replace(key, "****") if key else text)[:300].split()).rstrip(".")


def message_in(body: object) -> str | None:
    match body:
        case [first, *_]:
            return message_in(first)
        case {"error": {"message": str(said)}} | {"error": str(said)} | {"message": str(said)} | {"detail": str(said)}:
            return said
    return None


def message_of(response: httpx.Response) -> str:
    with suppress(ValueError):
        return message_in(response.json()) or response.reason_phrase
    return response.reason_phrase


def retry_after(response: httpx.Response) -> float:
    value = response.headers.get("retry-after", "")
    with suppress(ValueError):
        return float(value)
    with suppress(ValueError):
        return float(parsedate_to_datetime(value).timestamp()) - time.time()
    return 0
