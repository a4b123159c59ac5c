"""What the operator sets before start, through `CITEWELL_*` variables and flags."""

import os
import re
from contextlib import suppress
from ipaddress import ip_network
from pathlib import Path
from typing import Literal, cast

import platformdirs
from pydantic import Field, SecretStr, ValidationError, ValidationInfo, ValidatorFunctionWrapHandler, field_validator
from pydantic_settings import BaseSettings, SettingsConfigDict

from citewell.core.errors import SetupError


def _default_home() -> Path:
    # PostgreSQL runs as another user under root, and that user cannot enter root's own home folder.
    return Path("/var/lib/citewell") if os.geteuid() == 0 else platformdirs.user_data_path("citewell")


def _default_cache() -> Path:
    return Path("/var/cache/citewell") if os.geteuid() == 0 else platformdirs.user_cache_path("citewell")


class Config(BaseSettings):
    model_config = SettingsConfigDict(env_prefix="CITEWELL_", env_ignore_empty=True, frozen=True)

    home: Path = Field(default_factory=_default_home)
    cache: Path = Field(default_factory=_default_cache)
    database_url: str | None = Field(default=None, repr=False)
    redis_url: str | None = Field(default=None, repr=False)
    files_url: str | None = Field(default=None, repr=False)
    sync_roots: str = ""
    middleware: str = ""
    tools: str = ""
    base_path: str = ""
    """Empty, or like /kb."""
    tools_file: Path | None = None
    trusted_proxies: str = ""
    environment: Literal["development", "production"] | None = None
    secret_key: SecretStr | None = None
    admin_password: SecretStr | None = None
    metrics_token: SecretStr | None = None
    max_answers: int = 256
    max_wait_seconds: float = 45
    max_queued_documents: int = 50_000
    drain_seconds: float = 25

    @property
    def sync_folders(self) -> list[Path]:
        return [Path(root).expanduser().absolute() for root in self.sync_roots.split(os.pathsep) if root]

    @property
    def databases_folder(self) -> Path:
        return self.home / "databases"

    @field_validator("trusted_proxies")
    @classmethod
    def _networks(cls, listed: str) -> str:
        try:
            return ",".join(str(ip_network(each, strict=False)) for each in listed.replace(",", " ").split())
        except ValueError as error:
            raise SetupError(f"CITEWELL_TRUSTED_PROXIES: {error}. Give a list like 127.0.0.1,10.0.0.0/8.") from None

    @field_validator("base_path")
    @classmethod
    def _path(cls, given: str) -> str:
        path = f"/{given.strip().strip('/')}".rstrip("/")
        if not re.fullmatch(r"(/[\w~-][\w.~-]*)*", path, re.ASCII):
            raise SetupError(f"CITEWELL_BASE_PATH is “{given}”. Give only a path, like /kb or /apps/citewell.")
        if path in {"/api", "/v1", "/mcp", "/a2a", "/assets"}:
            raise SetupError(f"CITEWELL_BASE_PATH is {path}, which Citewell uses itself. Choose another, like /kb.")
        return path

    @field_validator("environment", mode="before")
    @classmethod
    def _known(cls, name: str | None) -> str | None:
        if name not in {None, "development", "production"}:
            raise SetupError(f"CITEWELL_ENVIRONMENT is “{name}”. Set it to development or production.")
        return name

    @field_validator("max_answers", "max_wait_seconds", "max_queued_documents", "drain_seconds", mode="wrap")
    @classmethod
    def _amount(cls, given: object, parse: ValidatorFunctionWrapHandler, field: ValidationInfo) -> float:
        name = str(field.field_name)
        least, kind = (0, "a number of seconds") if name.endswith("_seconds") else (1, "a whole number")
        with suppress(ValidationError):
            if least <= (amount := parse(given)) <= 10**9:
                return cast(float, amount)
        raise SetupError(f"CITEWELL_{name.upper()} is “{given}”. Give {kind}, {least} or more.")

    @field_validator("metrics_token")
    @classmethod
    def _token(cls, given: SecretStr | None) -> SecretStr | None:
        if given is None:
            return None
        # One read from a file tends to end in a line break, which no header can carry.
        if not re.fullmatch(r"[!-~]{16,}", token := given.get_secret_value().strip()):
            raise SetupError(
                "CITEWELL_METRICS_TOKEN needs 16 or more ASCII characters, with no spaces. "
                "Make one with `openssl rand -hex 24`."
            )
        return SecretStr(token)

    @field_validator("home", "cache")
    @classmethod
    def _absolute(cls, path: Path) -> Path:
        return path.expanduser().resolve()
