"""Settings are read afresh for each use, so a change holds at once on every replica."""

from typing import Any

import msgspec
from sqlalchemy import delete, select
from sqlalchemy.dialects.postgresql import insert

from citewell.core.errors import InvalidFieldsError
from citewell.core.patterns import compile_pattern
from citewell.core.settings import Settings
from citewell.core.text import storable
from citewell.db.account_tables import Setting
from citewell.db.connection import Database

_MOST_FAULTS = 50


class SettingsStore:
    def __init__(self, database: Database) -> None:
        self._database = database

    async def read(self) -> Settings:
        async with self._database.session() as session:
            rows = await session.execute(
                select(Setting.key, Setting.value).where(Setting.key.in_(Settings.__struct_encode_fields__))
            )
            return msgspec.convert({row.key: row.value for row in rows}, Settings)

    async def change(self, changes: dict[str, Any]) -> Settings:
        """Apply all of the changes or none. None returns a setting to its default."""
        values, defaults = _checked(changes), msgspec.to_builtins(Settings())
        async with self._database.begin() as session:
            # Sorted, so that concurrent changes lock rows in one order.
            for key in sorted(changes):
                if values[key] == defaults[key]:
                    await session.execute(delete(Setting).where(Setting.key == key))
                else:
                    row = insert(Setting).values(key=key, value=values[key])
                    await session.execute(
                        row.on_conflict_do_update(index_elements=[Setting.key], set_={"value": row.excluded.value})
                    )
        return await self.read()


def changed(settings: Settings, changes: dict[str, Any]) -> Settings:
    """As `SettingsStore.change` would leave them."""
    return msgspec.convert(msgspec.to_builtins(settings) | _checked(changes), Settings)


def _checked(changes: dict[str, Any]) -> dict[str, Any]:
    values, faults = {}, {}
    for key, value in changes.items():
        try:
            values[key] = _value(key, _storable(value))
        except ValueError as error:
            faults[storable(key)[:100]] = str(error).replace(f" - at `$.{key}`", "")[:300].rstrip(".") + "."
            if len(faults) == _MOST_FAULTS:
                break
    if faults:
        listed = " ".join(f"{key}: {fault}" for key, fault in faults.items())
        raise InvalidFieldsError(f"Nothing was saved. Correct these settings. {listed}", errors=faults)
    return values


def _value(key: str, value: object) -> object:
    if key not in Settings.__struct_encode_fields__:
        raise ValueError("There is no such setting. Check the spelling")
    if key == "siteName" and isinstance(value, str):
        value = " ".join(value.split())
    wanted = msgspec.convert({} if value is None else {key: value}, Settings)
    for pattern in (*wanted.blocked_input_patterns, *wanted.blocked_output_patterns):
        compile_pattern(pattern)
    return msgspec.to_builtins(wanted)[key]


def _storable(value: object, depth: int = 4) -> object:
    match value:
        case str():
            return storable(value)
        case list() if depth:
            return [_storable(item, depth - 1) for item in value]
        case dict() if depth:
            return {storable(key): _storable(item, depth - 1) for key, item in value.items()}
    return value
