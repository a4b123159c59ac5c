"""From what a provider says of a person to what Citewell makes of them."""

from collections.abc import Mapping
from dataclasses import dataclass

from citewell.accounts.oidc.settings import MAX_GROUP_LENGTH, SsoSettings
from citewell.core.text import storable

Claims = Mapping[str, object]

_NAME_CLAIMS = ("preferred_username", "email", "upn")


@dataclass(frozen=True)
class Person:
    issuer: str
    subject: str
    username: str
    """A wish, which identifies nobody."""
    name: str
    groups: list[str]
    is_admin: bool


def is_complete(claims: Claims, settings: SsoSettings) -> bool:
    has_groups = not settings.groups_claim or _at(claims, settings.groups_claim) is not None
    return has_groups and any(_text(claims.get(name)) for name in _NAME_CLAIMS)


def person_of(claims: Claims, settings: SsoSettings) -> Person:
    listed = _at(claims, settings.groups_claim)
    theirs = [name for each in (listed if isinstance(listed, list) else [listed]) if (name := _text(each))]
    folded = {name.casefold() for name in theirs}
    if settings.group_mapping:
        groups = [ours for name, ours in settings.group_mapping.items() if _text(name).casefold() in folded]
    else:
        groups = [name for name in theirs if len(name) <= MAX_GROUP_LENGTH]
    username = next(filter(None, (_text(claims.get(name)) for name in (*_NAME_CLAIMS, "sub"))), "")
    is_admin = _text(settings.admin_group).casefold() in folded
    return Person(str(claims["iss"]), str(claims["sub"]), username, _text(claims.get("name")), groups, is_admin)


def _at(claims: object, path: str) -> object:
    """A claim's own name may hold dots, as one that is a URL does."""
    if not isinstance(claims, Mapping):
        return None
    if path in claims:
        return claims[path]
    parent = next((name for name in claims if path.startswith(f"{name}.")), None)
    return None if parent is None else _at(claims[parent], path.removeprefix(f"{parent}."))


def _text(value: object) -> str:
    return " ".join(storable(str(value)).split()) if type(value) in {str, int} else ""
