"""Reaching a bucket of any S3-compatible service, with keys that were given and no others."""

import re
from dataclasses import dataclass, field
from datetime import timedelta
from typing import TYPE_CHECKING, Self
from urllib.parse import parse_qsl, unquote, urlsplit

from obstore.exceptions import PermissionDeniedError, UnauthenticatedError
from obstore.store import S3Store

from citewell.core.errors import InvalidInputError

if TYPE_CHECKING:
    from obstore.store import S3Credential

_OPTIONS = ("endpoint", "region", "style")
_NAME = re.compile(r"[A-Za-z0-9][A-Za-z0-9._-]{0,254}")
_ENDPOINT = re.compile(r"https?://([A-Za-z0-9._-]+|\[[0-9A-Fa-f:]+\])(:[0-9]{1,5})?(/[A-Za-z0-9._~/-]*)?")
_HEADER_TEXT = re.compile(r"[!-~]+")


@dataclass(frozen=True)
class Keys:
    access_key_id: str
    secret_access_key: str = field(repr=False)
    session_token: str | None = field(default=None, repr=False)

    def __post_init__(self) -> None:
        if not (_HEADER_TEXT.fullmatch(self.access_key_id) and self.secret_access_key):
            raise InvalidInputError("Give both the access key ID and the secret key, as the service issued them.")

    def credential(self) -> "S3Credential":
        return {
            "access_key_id": self.access_key_id,
            "secret_access_key": self.secret_access_key,
            "token": self.session_token,
            "expires_at": None,
        }


@dataclass(frozen=True)
class Bucket:
    name: str
    prefix: str
    endpoint: str
    region: str
    virtual_hosted: bool

    @classmethod
    def parse(cls, url: str, *, endpoint: str | None = None, region: str | None = None) -> Self:
        """`s3://BUCKET/PREFIX?endpoint=URL&region=NAME&style=path|virtual`. The keywords are defaults."""
        path, _, query = url.partition("?")
        name, _, prefix = path[len("s3://") :].partition("/")
        if not path.lower().startswith("s3://") or not _NAME.fullmatch(name):
            raise InvalidInputError("Write the address as s3://BUCKET/PREFIX.")
        options = dict(parse_qsl(query))
        if options.keys() - _OPTIONS:
            raise InvalidInputError(f"The address takes only these options: {', '.join(_OPTIONS)}.")
        region = options.get("region") or region or "us-east-1"
        if not _NAME.fullmatch(region):
            raise InvalidInputError("Write the region as the service names it, such as eu-west-1.")
        endpoint = options.get("endpoint") or endpoint or f"https://s3.{region}.amazonaws.com"
        if not _ENDPOINT.fullmatch(endpoint):
            raise InvalidInputError("Write the endpoint as https://HOST or http://HOST:PORT.")
        style = options.get("style", "path")
        if style not in {"path", "virtual"}:
            raise InvalidInputError("The style is either path or virtual.")
        return cls(name, unquote(prefix).strip("/"), endpoint.rstrip("/"), region, style == "virtual")

    def open(self, keys: Keys) -> S3Store:
        endpoint = urlsplit(self.endpoint)
        if self.virtual_hosted and not endpoint.netloc.startswith(f"{self.name}."):
            # obstore expects the bucket to be in the host name already.
            endpoint = endpoint._replace(netloc=f"{self.name}.{endpoint.netloc}")
        try:
            return S3Store(
                self.name,
                prefix=self.prefix or None,
                # Of the two endpoint options this one wins, also over AWS_* variables.
                aws_endpoint_url_s3=endpoint.geturl(),
                region=self.region,
                virtual_hosted_style_request=self.virtual_hosted,
                # Alibaba OSS lacks the bulk request, which obstore would use even for one object.
                disable_bulk_delete=True,
                # With a provider, obstore looks for no keys in the environment or at an instance metadata address.
                credential_provider=keys.credential,
                client_options={"allow_http": endpoint.scheme == "http", "timeout": timedelta(minutes=2)},
                retry_config={"max_retries": 2},
            )
        except ValueError as error:
            raise InvalidInputError("The prefix may not hold //, . or .. as a part, or a control character.") from error


def failure_cause(error: Exception) -> str:
    """In our own words: obstore's hold whatever the endpoint answered."""
    said = str(error)
    if "NoSuchBucket" in said:
        return "The bucket does not exist. Check its name."
    if isinstance(error, PermissionDeniedError | UnauthenticatedError) or "403 Forbidden" in said:
        return "The service refused access. Check the keys, their rights and the region."
    if "invalid path" in said.lower():
        return "An object's name holds //, . or .. as a part, or a control character. Rename that object."
    return "The service cannot be reached, or did not answer as S3. Check the endpoint, the region and the style."
