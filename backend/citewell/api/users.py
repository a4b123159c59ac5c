"""Users and groups."""

from litestar import Controller, get, post
from litestar.params import JSONBody
from msgspec import field

from citewell.accounts.groups import GroupInfo
from citewell.accounts.users import Account
from citewell.api.access import ADMINS
from citewell.api.dependencies import TheBackend, TheWindow
from citewell.core.shapes import Page, Shape
from citewell.db.account_tables import Role


class NewUser(Shape, frozen=True):
    username: str
    password: str
    role: Role = "member"
    groups: list[str] = field(default_factory=list)


class UserController(Controller):
    path = "/admin"
    tags = ("Users",)
    opt = ADMINS

    @post("/users", operation_id="createUser")
    async def create(self, backend: TheBackend, data: JSONBody[NewUser]) -> Account:
        """Groups are made as needed."""
        return await backend.users.create(data.username, data.password, data.role, data.groups)

    @get("/groups", operation_id="listGroups")
    async def groups(self, backend: TheBackend, window: TheWindow) -> Page[GroupInfo]:
        return await backend.groups.page(window)
