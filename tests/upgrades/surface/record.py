"""A surface is `{owner: {name: Member}}`. This writes one down, and says what a later one has broken."""

from dataclasses import dataclass
from pathlib import Path
from urllib.parse import quote, unquote

RECORD = Path(__file__).parents[1] / "surface.txt"

_HEADING = """\
# What has been released. `python -m tests.upgrades.surface` adds to this file, and never takes away.
# A line is `owner = name:kind|kind ...`. A name with ! is a required input, and a kind in quotes is one allowed value.
"""


@dataclass(frozen=True)
class Member:
    kinds: frozenset[str] = frozenset()
    """None of them means anything."""
    is_required: bool = False


def value(literal):
    return f"'{quote(str(literal), safe='/+')}'"


def breaks(released, now):
    found = [f"{owner} is gone" for owner in released if owner not in now]
    for owner in released.keys() & now.keys():
        before, after = released[owner], now[owner]
        found += [f"{owner}: {name} is gone" for name in before if name not in after]
        for name, member in after.items():
            if member.is_required and not before.get(name, Member()).is_required:
                found.append(f"{owner}: {name} has become required")
            if name in before:
                changes = _changes(before[name].kinds, member.kinds, is_output="gives" in owner.split())
                found += [f"{owner}: {name} {change}" for change in changes]
    return sorted(found)


def _changes(before, after, *, is_output):
    """An input may come to take more, and an output to give fewer types. Values are only ever added."""
    lost, gained = before - after, after - before
    if "string" in after or not after:
        lost = {kind for kind in lost if after and not is_value(kind)}
    if is_output:
        lost = set(filter(is_value, lost))
        if any(map(is_value, before)):
            gained -= {"string"}
        if "number" in before:
            gained -= {"integer"}
        yield from (f"can now be {kind}" for kind in gained if before and not is_value(kind))
    elif after and not before:
        yield f"now takes only {'|'.join(sorted(after))}"
    elif "number" in after:
        lost -= {"integer"}
    yield from (f"can no longer be {unquote(kind)}" for kind in lost)


def is_value(kind):
    return kind.startswith("'")


def written(surface):
    def word(name, member):
        return f"{name}{'!' * member.is_required}:{'|'.join(sorted(member.kinds))}".rstrip(":")

    lines = (
        " ".join([owner, "=", *(word(name, members[name]) for name in sorted(members))])
        for owner, members in sorted(surface.items())
    )
    return _HEADING + "".join(f"{line}\n" for line in lines)


def parsed(text):
    surface = {}
    for line in text.splitlines():
        if line and not line.startswith("#"):
            owner, _, words = line.partition(" =")
            surface[owner] = {
                name.rstrip("!"): Member(frozenset(filter(None, kinds.split("|"))), name.endswith("!"))
                for name, _, kinds in (word.partition(":") for word in words.split())
            }
    return surface


def update(record, now):
    """Gives the breaks, and leaves the file alone if there are any."""
    if not (found := breaks(parsed(record.read_text()), now)):
        record.write_text(written(now))
    return found
