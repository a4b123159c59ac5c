"""Keys and passwords that Citewell must use again, and so stores encrypted."""

import base64
import hashlib
import os
import re
import secrets
import tempfile
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from urllib.parse import unquote

from cryptography.fernet import Fernet, InvalidToken

from citewell.core.config import Config
from citewell.core.disk import sync_folder
from citewell.core.errors import SetupError
from citewell.core.redaction import HIDDEN, redact

KEY_FILE = "secret.key"
_SHOWN = 4
_SHORTEST_SHOWN = 16
# A shorter one may be a common word, and the gaps would give it away.
_SHORTEST_SOUGHT = 10
_URL_PASSWORD = re.compile(r"://[^:/]*:(.+)@")


class SecretBox:
    def __init__(self, config: Config) -> None:
        self._given = config.secret_key
        self._file = config.home / KEY_FILE
        self._seen: frozenset[str] = frozenset()
        for secret in filter(None, [config.secret_key, config.admin_password, config.metrics_token]):
            self._remember(secret.get_secret_value().strip())
        for url in filter(None, [config.database_url, config.redis_url, config.files_url]):
            if password := _URL_PASSWORD.search(url):
                self._remember(password[1])
                self._remember(unquote(password[1]))

    def seal(self, secret: str, *, remember: bool = True) -> str:
        """What is not remembered takes no memory here, and is not hidden in logs."""
        if remember:
            self._remember(secret)
        return self._fernet.encrypt(secret.encode()).decode()

    def open(self, sealed: str, *, remember: bool = True) -> str:
        try:
            secret = self._fernet.decrypt(sealed).decode()
        except InvalidToken:
            raise SetupError(
                "A saved key cannot be decrypted, because it was saved under another secret key. Give every replica "
                f"the original CITEWELL_SECRET_KEY (or the home's {KEY_FILE}), or enter the key again."
            ) from None
        return self._remember(secret) if remember else secret

    def hide(self, text: str) -> str:
        """Without the secrets that have passed through this box, or anything that looks like one."""
        for secret in sorted(self._seen, key=len, reverse=True):
            text = text.replace(secret, HIDDEN)
        return redact(text)

    def _remember(self, secret: str) -> str:
        if len(secret) >= _SHORTEST_SOUGHT:
            self._seen |= {secret}
        return secret

    @property
    def fingerprint(self) -> str:
        """The same for boxes that can open each other's secrets."""
        return hashlib.sha256(b"fingerprint" + self._key).hexdigest()

    @cached_property
    def _fernet(self) -> Fernet:
        return Fernet(base64.urlsafe_b64encode(self._key))

    @cached_property
    def _key(self) -> bytes:
        phrase = self._given.get_secret_value() if self._given else self._from_file()
        # Stretched, because an operator may choose a guessable phrase.
        return hashlib.scrypt(os.fsencode(phrase.strip()), salt=b"citewell", n=2**14, r=8, p=1, dklen=32)

    def _from_file(self) -> str:
        try:
            if not self._file.exists():
                _create_key_file(self._file)
            phrase = os.fsdecode(self._file.read_bytes())
        except OSError as error:
            raise SetupError(f"{self._file} cannot be used: {error.strerror}. Set CITEWELL_SECRET_KEY.") from error
        if not phrase.strip():
            raise SetupError(f"{self._file} is empty. Restore it, or delete it and enter the saved keys again.")
        return phrase


def mask(key: str) -> str:
    return f"{key[:_SHOWN]}****{key[-_SHOWN:]}" if len(key) >= _SHORTEST_SHOWN else "****"


def _create_key_file(path: Path) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.NamedTemporaryFile("w", dir=path.parent) as draft:
        draft.write(secrets.token_urlsafe(32) + "\n")
        draft.flush()
        os.fsync(draft.fileno())
        # A link appears whole and never replaces a file, so processes that start together agree on one key.
        with suppress(FileExistsError):
            os.link(draft.name, path)
    sync_folder(path.parent)
