"""What a chat provider implements, built in or plugged in."""

from collections.abc import AsyncGenerator
from dataclasses import dataclass, field
from typing import Protocol

from citewell.models.chat import ChatRequest, Delta

PURPOSE_HEADER = "x-citewell-purpose"


@dataclass(frozen=True)
class Endpoint:
    provider: str
    model: str
    base_url: str | None
    key: str | None = field(default=None, repr=False)
    proxy: str | None = field(default=None, repr=False)


class ProviderError(Exception):
    """Without a status, the connection failed or the reply was broken. Only admins see the message."""

    def __init__(self, message: str, *, status: int | None = None, retry_after: float | None = None) -> None:
        super().__init__(message)
        self.status = status
        self.retry_after = retry_after


class Adapter(Protocol):
    def stream(self, request: ChatRequest) -> AsyncGenerator[Delta, None]:
        """One try, which ends with `Finished` or raises `ProviderError`."""

    async def close(self) -> None: ...
