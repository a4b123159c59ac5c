"""Passwords, hashed with Argon2."""

import asyncio
import secrets

from pwdlib import PasswordHash

from citewell.core.errors import InvalidInputError

MIN_PASSWORD_LENGTH = 8
MAX_PASSWORD_LENGTH = 1000


def generate_password() -> str:
    return "-".join("".join(secrets.choice("abcdefghjkmnpqrstuvwxyz23456789") for _ in range(5)) for _ in range(4))


def check_new_password(password: str) -> None:
    if not MIN_PASSWORD_LENGTH <= len(password) <= MAX_PASSWORD_LENGTH:
        raise InvalidInputError(f"Choose a password of {MIN_PASSWORD_LENGTH} to {MAX_PASSWORD_LENGTH:,} characters.")


class Passwords:
    def __init__(self) -> None:
        self._hasher = PasswordHash.recommended()
        # Each Argon2 hash takes 64 MB.
        self._hashing = asyncio.Semaphore(2)

    async def hash(self, password: str) -> str:
        async with self._hashing:
            return await asyncio.to_thread(self._hasher.hash, password)

    async def verify(self, password: str, hashed: str | None) -> bool:
        if hashed is None:
            # As slow as a real check, so that the time taken does not tell which names exist.
            await self.hash(password)
            return False
        async with self._hashing:
            return await asyncio.to_thread(self._hasher.verify, password, hashed)
