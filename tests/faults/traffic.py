"""People who upload, replace, delete and ask, and keep a record of what they were told."""

import asyncio
import random
from collections import Counter
from contextlib import contextmanager
from dataclasses import dataclass, field

import httpx

from citewell.core.sayings import say
from tests.faults.site import PATIENCE, QUESTION
from tests.support.server import DOCUMENTS, events_of

_OUTAGES = {503, 507}


class UnacknowledgedError(Exception):
    pass


@dataclass(frozen=True)
class Version:
    word: str
    """No other version of any document has it."""
    parts: int

    @property
    def passages(self):
        return [f"Shelf {number} of the {self.word} depot holds {number * 7} crates." for number in range(self.parts)]

    @property
    def file(self):
        return "".join(f"# Shelf {number}\n\n{text}\n\n" for number, text in enumerate(self.passages)).encode()


@dataclass
class Entry:
    """One name's history. None stands for no document."""

    name: str
    may_be: list = field(default_factory=lambda: [None])
    """What was last acknowledged, and all that was sent after it."""
    told: dict | None = None
    """The reply to the last acknowledged upload."""
    is_busy: bool = False


@dataclass
class Question:
    meta: dict
    final: dict | None = None


class Traffic:
    def __init__(self, site, seed=0):
        self.site = site
        self.entries, self.questions = [], []
        self.faults = []
        """What should not have happened, whatever was killed."""
        self.in_flight, self.acknowledged, self.unacknowledged = Counter(), Counter(), Counter()
        self._random = random.Random(seed)

    def new_entry(self):
        self.entries.append(Entry(f"depot-{len(self.entries)}.md"))
        return self.entries[-1]

    def new_version(self):
        word = "".join(self._random.choice("bdgkmprtvz") + self._random.choice("aiou") for _ in range(6))
        return Version(word, self._random.randint(1, 6))

    async def change_something(self):
        known = [entry for entry in self.entries if entry.told and not entry.is_busy]
        luck = self._random.random()
        entry = self._random.choice(known) if known and luck < 0.5 else self.new_entry()
        entry.is_busy, version = True, self.new_version()
        if entry.told and luck < 0.2:
            await self.delete(entry)
        elif not await self.upload(entry, version) and self._random.random() < 0.5:
            await asyncio.sleep(1)
            await self.upload(entry, version)
        entry.is_busy = False

    async def upload(self, entry, version):
        """Whether it was acknowledged."""
        before = entry.told if None not in entry.may_be else None
        entry.may_be.append(version)
        with self._request("replacement" if entry.told else "upload"):
            form = {"files": {"file": (entry.name, version.file)}, "data": {"collection": "Public"}}
            told = self._accepted(await self.site.admin.post(DOCUMENTS, **form)).json()
            if before and not (told["id"] == before["id"] and told["version"] > before["version"]):
                self.faults.append(f"{entry.name} had been lost when its next version came.")
            entry.may_be, entry.told = [version], told
            return True
        return False

    async def delete(self, entry):
        # After a delete without a reply, an upload without one may have made a document of another id.
        if None in entry.may_be:
            return
        entry.may_be.append(None)
        with self._request("delete"):
            self._accepted(await self.site.admin.delete(f"{DOCUMENTS}/{entry.told['id']}"))
            entry.may_be, entry.told = [None], None

    async def ask(self, on_event=lambda event: None):
        """As a guest, whose questions need Redis. Gives the final event's data, if one came."""
        with self._request("question"):
            asking = self.site.guest.stream("POST", "/api/chat/stream", json={"question": QUESTION})
            async with asyncio.timeout(PATIENCE), asking as response:
                if not response.is_success:
                    await response.aread()
                events = []
                async for event in events_of(self._accepted(response)):
                    events.append(event)
                    on_event(event)
                    if event.type == "meta":
                        self.questions.append(question := Question(event.data))
            if [event for event in events if event.type == "final"] != events[-1:] or not events:
                self.faults.append(f"A stream ended without its one final event: {events}")
                raise UnacknowledgedError
            question.final = events[-1].data
            if question.final["answer"] == say("run_failed"):
                self.faults.append(f"An answer failed for no named cause: {question.meta}")
            return question.final
        return None

    def _accepted(self, response):
        if response.is_success:
            return response
        if response.status_code not in _OUTAGES:
            self.faults.append(f"{response.request.method} {response.url.path} gave {response.text}")
        raise UnacknowledgedError

    @contextmanager
    def _request(self, kind):
        life = self.site.server_life
        self.in_flight[kind] += 1
        try:
            yield
            self.acknowledged[kind] += 1
        except (UnacknowledgedError, httpx.TransportError, TimeoutError) as error:
            self.unacknowledged[kind] += 1
            if life and life == self.site.server_life and not isinstance(error, UnacknowledgedError):
                self.faults.append(f"A living server left a {kind} without its reply: {error!r}")
        finally:
            self.in_flight[kind] -= 1
