"""Which model fills each role. Choices are read afresh for each use, so a change holds at once on every replica."""

from collections.abc import Iterable
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Annotated

import httpx
from msgspec import Meta
from sqlalchemy import delete
from sqlalchemy.dialects.postgresql import insert
from sqlalchemy.ext.asyncio import AsyncSession

from citewell.core.errors import InvalidInputError, SetupError
from citewell.core.secrets import SecretBox, mask
from citewell.core.shapes import Shape
from citewell.core.text import typed
from citewell.db.connection import Database
from citewell.db.model_tables import ChoiceColumns, ModelChoice, Provider, Role
from citewell.models.manifest import DEFAULT_EMBEDDER

_OPENAI_URL = "https://api.openai.com/v1"
_HIDDEN = mask("")


class ModelForm(Shape, frozen=True, forbid_unknown_fields=True):
    """A choice as an admin sends and sees it."""

    provider: Provider
    model: str
    base_url: Annotated[str, Meta(max_length=2000)] | None = None
    api_key: Annotated[str, Meta(max_length=8000)] | None = None
    """Shown masked. Sending the mask back keeps the key."""


@dataclass(frozen=True)
class Choice:
    """Equal when they name the same model at the same address, whatever their keys."""

    provider: Provider
    model: str
    base_url: str | None = None
    sealed_key: str | None = field(default=None, compare=False, repr=False)

    @classmethod
    def of(cls, row: ChoiceColumns) -> "Choice":
        return cls(row.provider, row.model, row.base_url, row.sealed_key)


DEFAULT_EMBEDDING = Choice("local", DEFAULT_EMBEDDER)


class ModelChoices:
    def __init__(self, database: Database, secrets: SecretBox) -> None:
        self._database = database
        self._secrets = secrets

    async def read(self, role: Role) -> Choice | None:
        async with self._database.session() as session:
            row = await session.get(ModelChoice, role)
        return Choice.of(row) if row else None

    async def save(self, session: AsyncSession, role: Role, choice: Choice | None) -> None:
        if choice is None:
            await session.execute(delete(ModelChoice).where(ModelChoice.role == role))
        else:
            row = insert(ModelChoice).values(role=role, **asdict(choice))
            await session.execute(row.on_conflict_do_update(index_elements=[ModelChoice.role], set_=asdict(choice)))

    def from_form(self, form: ModelForm, saved: Iterable[Choice]) -> Choice:
        """A masked key stands for one of `saved`."""
        model = typed(form.model, what="model's name", max_length=500)
        address, key = (form.base_url or "").strip(), (form.api_key or "").strip()
        if form.provider == "local":
            if address or key:
                raise InvalidInputError("A local model takes no address or key. For a service, choose openai.")
            return Choice("local", _name_or_folder(model))
        base_url = _base_url(address or _OPENAI_URL)
        return Choice(form.provider, model, base_url, self._sealed(key, base_url, saved) if key else None)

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

    def _sealed(self, key: str, base_url: str, saved: Iterable[Choice]) -> str | None:
        if _HIDDEN in key:
            for choice in saved:
                if choice.base_url == base_url and self._masked(choice) == key:
                    return choice.sealed_key
            raise InvalidInputError("A saved key is sent only to the address it was saved for. Enter the whole key.")
        if not (key.isascii() and key.isprintable()):
            raise InvalidInputError("The key holds a line break or a character that no key has. Paste it again.")
        return self._secrets.seal(key)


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


def _base_url(address: str) -> str:
    try:
        url = httpx.URL(address)
    except (httpx.InvalidURL, UnicodeError):
        url = httpx.URL()
    if url.scheme not in {"http", "https"} or not url.host or not 0 <= (url.port or 0) < 2**16:
        raise InvalidInputError("That is not a usable address. Give one like http://localhost:11434/v1.")
    if url.userinfo or url.query or url.fragment:
        raise InvalidInputError("The address cannot hold a password, ? or #. A key goes in a field of its own.")
    # People paste the endpoint as often as its base.
    return str(url).rstrip("/?#").removesuffix("/embeddings")
