"""Where each argument of an HTTP tool goes in the request. It is stored with the tool."""

import re
from typing import Literal

from citewell.core.shapes import Shape
from citewell.core.waiting import Risk

Method = Literal["GET", "HEAD", "OPTIONS", "POST", "PUT", "PATCH", "DELETE"]
Place = Literal["path", "query", "header", "cookie", "body"]
BodyFormat = Literal["json", "form", "multipart", "text"]

PATH_VARIABLE = re.compile(r"\{([^{}]+)\}")


class Slot(Shape, frozen=True):
    argument: str
    place: Place
    name: str
    """As the service knows it. Empty for an argument that is the whole body."""
    style: str = "form"
    explode: bool = True
    """Both as in OpenAPI. The style `json` sends the value as JSON text, and `file` as an uploaded file."""


class Binding(Shape, frozen=True):
    method: Method
    path: str
    slots: list[Slot]
    body: BodyFormat | None = None
    media_type: str | None = None
    body_required: bool = False


def default_risk(method: Method) -> Risk:
    return "low" if method in {"GET", "HEAD", "OPTIONS"} else "high" if method == "DELETE" else "medium"
