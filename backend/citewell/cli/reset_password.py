"""`citewell reset-password`."""

from citewell.accounts.passwords import generate_password
from citewell.accounts.usernames import normal_username
from citewell.api.backend import Backend


async def reset_password(backend: Backend, *, username: str) -> str:
    password = generate_password()
    user = await backend.users.let_back_in(username, password)
    await backend.audit.record(
        "(operator)", "resetPassword", target=user.username, target_id=user.id, outcome="ok", detail={}
    )
    await backend.sign_in_limits.forgive(normal_username(user.username))
    return password
