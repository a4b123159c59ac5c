"""What a request adds to the channel that it came by."""

from typing import Any

from citewell.api.access import Connection
from citewell.runs.channels import Channel


def channel_of(request: Connection, **abilities: Any) -> Channel:
    return Channel(headers=dict(request.headers.items()), cookies=dict(request.cookies), **abilities)
