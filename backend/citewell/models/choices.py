"""Which model fills each role. Choices are read afresh for each use, so a change holds at once on every replica."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path
from typing import Annotated, Literal

import httpx
from msgspec import Meta
from sqlalchemy import delete, select, update
from sqlalchemy.dialects.postgresql import insert
from sqlalchemy.ext.asyncio import AsyncSession

from citewell.core.errors import InvalidInputError, SetupError
from citewell.core.secrets import SecretBox, mask
from citewell.core.shapes import Shape
from citewell.core.text import typed
from citewell.db.connection import Database
from citewell.db.model_tables import ChoiceColumns, ModelChoice, Role
from citewell.models.manifest import DEFAULT_EMBEDDER, DEFAULT_RERANKER, MULTILINGUAL_EMBEDDER, MULTILINGUAL_RERANKER
from citewell.models.providers.catalog import is_plug_in, presets
from citewell.models.proxy import ModelProxy
from citewell.models.stand_ins import current_stand_ins

_CONTEXT_TOKENS = 128_000
_SERVICE_THRESHOLD = 0.2
_LOCAL_THRESHOLD = 0.01
_MEASURED_THRESHOLDS = {MULTILINGUAL_RERANKER: 0.004}
# People paste the endpoint as often as its base, and two of the SDKs add the version themselves.
_ENDPOINT = re.compile(r"/(?:embeddings|chat/completions|rerank)$")
_VERSION = re.compile(r"/v1(?:beta)?(?:/messages|/models)?$")
_HIDDEN = mask("")


class ModelForm(Shape, frozen=True, forbid_unknown_fields=True):
    """A choice as an admin sends and sees it."""

    provider: str
    model: str
    base_url: Annotated[str, Meta(max_length=2000)] | None = None
    api_key: Annotated[str, Meta(max_length=8000)] | None = None
    """Shown masked. Sending the mask back keeps the key."""


class ChatForm(ModelForm, frozen=True, forbid_unknown_fields=True):
    context_tokens: Annotated[int, Meta(ge=1024, le=100_000_000)] = _CONTEXT_TOKENS
    calls_tools: bool = True


@dataclass(frozen=True)
class Choice:
    """Equal when they name the same model at the same address, whatever their keys."""

    provider: str
    model: str
    base_url: str | None = None
    sealed_key: str | None = field(default=None, compare=False, repr=False)
    context_tokens: int = field(default=_CONTEXT_TOKENS, compare=False)
    calls_tools: bool = field(default=True, compare=False)

    @classmethod
    def of(cls, row: ChoiceColumns) -> "Choice":
        choice = cls(row.provider, row.model, row.base_url, row.sealed_key)
        if isinstance(row, ModelChoice):
            return replace(choice, context_tokens=row.context_tokens, calls_tools=row.calls_tools)
        return choice

    @property
    def is_own_ollama(self) -> bool:
        return self.provider == "ollama" and self.base_url is None


DEFAULT_EMBEDDING = Choice("local", DEFAULT_EMBEDDER)
DEFAULT_RERANKING = Choice("local", DEFAULT_RERANKER)

SearchPreset = Literal["english", "multilingual"]
SEARCH_PRESETS: Mapping[SearchPreset, tuple[Choice, Choice]] = {
    "english": (DEFAULT_EMBEDDING, DEFAULT_RERANKING),
    "multilingual": (Choice("local", MULTILINGUAL_EMBEDDER), Choice("local", MULTILINGUAL_RERANKER)),
}
"""An embedder and a reranker that go together."""


class ModelChoices:
    def __init__(self, database: Database, secrets: SecretBox) -> None:
        self._database = database
        self._secrets = secrets
        self.proxy = ModelProxy(database, secrets)

    async def read(self, role: Role) -> Choice | None:
        if (stand_ins := current_stand_ins()) and role in stand_ins.choices:
            return stand_ins.choices[role]
        async with self._database.session() as session:
            row = await session.get(ModelChoice, role)
        return Choice.of(row) if row else None

    async def read_all(self) -> dict[Role, Choice]:
        async with self._database.session() as session:
            chosen = {row.role: Choice.of(row) for row in await session.scalars(select(ModelChoice))}
        others = stand_ins.choices if (stand_ins := current_stand_ins()) else {}
        return {role: choice for role, choice in {**chosen, **others}.items() if choice}

    async def turn_tools_off(self, role: Role, choice: Choice) -> None:
        if current_stand_ins():
            return
        is_it = ModelChoice.role == role, ModelChoice.model == choice.model, ModelChoice.base_url == choice.base_url
        async with self._database.begin() as session:
            await session.execute(update(ModelChoice).where(*is_it).values(calls_tools=False))

    async def save(self, session: AsyncSession, role: Role, choice: Choice | None) -> None:
        if choice is None:
            await session.execute(delete(ModelChoice).where(ModelChoice.role == role))
        else:
            row = insert(ModelChoice).values(role=role, **asdict(choice))
            await session.execute(row.on_conflict_do_update(index_elements=[ModelChoice.role], set_=asdict(choice)))

    def from_form(self, role: Role, form: ModelForm, saved: Sequence[Choice]) -> Choice:
        """A masked key stands for one of `saved`."""
        defaults = {preset.provider: preset.base_url for preset in presets(role)}
        if form.provider not in defaults:
            raise InvalidInputError(f"The provider of the {role} model must be one of: {', '.join(defaults)}.")
        choice = Choice(form.provider, typed(form.model, what="model's name", max_length=500))
        if isinstance(form, ChatForm):
            choice = replace(choice, context_tokens=form.context_tokens, calls_tools=form.calls_tools)
        address, key = (form.base_url or "").strip(), (form.api_key or "").strip()
        if form.provider == "local":
            if address or key:
                raise InvalidInputError("A local model takes no address or key. For a service, choose openai.")
            return Choice("local", _name_or_folder(choice.model))
        if not address and choice.is_own_ollama and any(each.is_own_ollama for each in saved):
            return choice
        address = address or defaults[form.provider] or ""
        if not address and not is_plug_in(form.provider):
            raise InvalidInputError(f"Give the service's address: {form.provider} has no standard one.")
        base_url = checked_base_url(address, form.provider) if address else None
        return replace(choice, base_url=base_url, sealed_key=self._sealed(key, base_url, saved) if key else None)

    def as_chat_form(self, choice: Choice) -> ChatForm:
        key = self._masked(choice)
        return ChatForm(choice.provider, choice.model, choice.base_url, key, choice.context_tokens, choice.calls_tools)

    def as_form(self, choice: Choice) -> ModelForm:
        return ModelForm(choice.provider, choice.model, choice.base_url, self._masked(choice))

    def key_of(self, choice: Choice) -> str | None:
        return self._secrets.open(choice.sealed_key) if choice.sealed_key else None

    def _masked(self, choice: Choice) -> str | None:
        try:
            key = self.key_of(choice)
        except SetupError:
            # The page on which the key is entered again must still load.
            return _HIDDEN
        return key and mask(key)

    def _sealed(self, key: str, base_url: str | None, saved: Sequence[Choice]) -> str | None:
        if _HIDDEN in key:
            for choice in saved:
                if choice.base_url == base_url and self._masked(choice) == key:
                    return choice.sealed_key
            raise InvalidInputError("A saved key is sent only to the address it was saved for. Enter the whole key.")
        if not (key.isascii() and key.isprintable()):
            raise InvalidInputError("The key holds a line break or a character that no key has. Paste it again.")
        return self._secrets.seal(key)


def own_first(chosen: Mapping[Role, Choice], role: Role) -> list[Choice]:
    """The order in which a masked key is looked for."""
    return [chosen[each] for each in sorted(chosen, key=lambda each: each != role)]


def first_gate_threshold(reranker: Choice) -> float:
    if reranker.provider != "local":
        return _SERVICE_THRESHOLD
    return _MEASURED_THRESHOLDS.get(reranker.model, _LOCAL_THRESHOLD)


def _name_or_folder(model: str) -> str:
    if not model.startswith(("/", "~", ".")):
        return model
    try:
        folder = Path(model).expanduser().resolve()
        if folder.is_dir():
            return str(folder)
    except (OSError, RuntimeError):
        pass
    raise InvalidInputError(f"The server cannot open a folder at {model}. Give a model's folder, or its name.")


def checked_base_url(address: str, provider: str) -> str:
    try:
        url = httpx.URL(address)
    except (httpx.InvalidURL, UnicodeError):
        url = httpx.URL()
    if url.scheme not in {"http", "https"} or not url.host or not 0 <= (url.port or 0) < 2**16:
        raise InvalidInputError("That is not a usable address. Give one like http://localhost:11434/v1.")
    if url.userinfo or url.query or url.fragment:
        raise InvalidInputError("The address cannot hold a password, ? or #. A key goes in a field of its own.")
    base = _ENDPOINT.sub("", str(url).rstrip("/?#"))
    if provider == "azure" and url.path == "/":
        return f"{base}/openai/v1"
    return _VERSION.sub("", base) if provider in {"anthropic", "gemini"} else base
