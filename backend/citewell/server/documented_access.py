"""Shows each route's access rule in the OpenAPI document, as `x-access` and `x-key-scope`."""

from dataclasses import dataclass, field
from functools import cache

from litestar.openapi.spec import Operation
from litestar.plugins import ReceiveRoutePlugin
from litestar.routes import BaseRoute, HTTPRoute

from citewell.api.access import RULES


class DocumentedAccess(ReceiveRoutePlugin):
    def receive_route(self, route: BaseRoute) -> None:
        if isinstance(route, HTTPRoute):
            for handler in route.route_handlers:
                if "access" in handler.opt:
                    handler.operation_class = _operation_under(handler.opt["access"])


@cache
def _operation_under(name: str) -> type[Operation]:
    rule = RULES.get(name)

    @dataclass
    class RuledOperation(Operation):
        access: str = field(default=name, metadata={"alias": "x-access"})
        key_scope: str | None = field(default=rule.key_scope if rule else None, metadata={"alias": "x-key-scope"})

        def __post_init__(self) -> None:
            if rule is None:
                self.security = []
            elif not rule.admits_guests:
                self.security = [{"bearer": []}]

    return RuledOperation
