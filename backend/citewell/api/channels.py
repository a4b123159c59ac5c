"""What a request adds to the channel that it came by."""

from typing import Any

from citewell.api.access import Connection
from citewell.api.addresses import public_url
from citewell.runs.channels import Channel


def channel_of(request: Connection, **abilities: Any) -> Channel:
    headers, cookies = dict(request.headers.items()), dict(request.cookies)
    return Channel(headers=headers, cookies=cookies, site=public_url(request, ""), **abilities)
