"""The signed token by which a host vouches for one of its users."""

import time
from typing import Annotated
from uuid import UUID

import msgspec

from citewell.core.errors import NotSignedInError
from citewell.core.text import storable

LONGEST_LIFE_SECONDS = 3600
_CLOCK_SKEW_SECONDS = 60
_LONGEST_TOKEN = 8000

Words = Annotated[str, msgspec.Meta(max_length=200)]


class Claims(msgspec.Struct, frozen=True):
    sub: Annotated[str, msgspec.Meta(min_length=1, max_length=200)]
    exp: float
    name: Words | None = None
    groups: tuple[Words, ...] = ()


def vouched_claims(token: str, secret: str, widget_id: UUID) -> Claims:
    from joserfc import jwt
    from joserfc.errors import ExpiredTokenError, JoseError
    from joserfc.jwk import OctKey

    if len(token) > _LONGEST_TOKEN:
        raise _refused(f"it has more than {_LONGEST_TOKEN:,} characters. Name fewer groups")
    try:
        signed = jwt.decode(token, OctKey.import_key(secret), algorithms=["HS256"]).claims
    except (JoseError, ValueError, TypeError):
        raise _refused("it is not a JWT signed with HS256 and this widget's current secret") from None
    try:
        claims = msgspec.convert(signed, Claims)
        audience: jwt.ClaimsOption = {"essential": True, "value": str(widget_id)}
        jwt.JWTClaimsRegistry(leeway=_CLOCK_SKEW_SECONDS, aud=audience).validate(signed)
    except ExpiredTokenError:
        raise _refused("it has expired. Sign a new one") from None
    except (JoseError, ValueError) as error:
        raise _refused(f"{error}. It needs a text as `sub`, the widget's id as `aud`, and `exp`") from None
    if not claims.exp <= time.time() + LONGEST_LIFE_SECONDS + _CLOCK_SKEW_SECONDS:
        raise _refused("it lasts more than an hour. Give `exp` in seconds, a few minutes from now")
    if any(storable(text) != text for text in (claims.sub, claims.name or "", *claims.groups)):
        raise _refused("it holds a character that is not text")
    return claims


def _refused(reason: str) -> NotSignedInError:
    return NotSignedInError(f"The site's token was refused: {reason}.")
