"""Named, scoped API keys. Only their hashes are stored."""

import hashlib
import re
import secrets
from collections.abc import Collection
from typing import Literal, NamedTuple, get_args

from sqlalchemy import Engine, exc, func, select

from staffcast.errors import InputError, NotFoundError
from staffcast.ledger.database import transaction
from staffcast.ledger.tables import api_keys, now, timestamp

Scope = Literal["score", "forecast", "audit", "admin", "metrics"]
SCOPES: tuple[Scope, ...] = get_args(Scope)

# The names under which the log shows callers that have no stored key.
ENVIRONMENT = "environment"
DEMO = "demo"
COMMAND_LINE = "command-line"


class Caller(NamedTuple):
    name: str
    scopes: frozenset[Scope]


class Key(NamedTuple):
    name: str
    scopes: list[Scope]
    created: str
    revoked: str | None


def hash_key(secret: str) -> str:
    """A fast hash is enough: a key has 256 random bits, so there is nothing to guess."""
    return hashlib.sha256(secret.encode(errors="surrogatepass")).hexdigest()


class KeyStore:
    def __init__(self, engine: Engine) -> None:
        self.engine = engine

    def create(self, name: str, scopes: Collection[str]) -> str:
        """Store a new key and return its secret, which cannot be shown again."""
        _check_name(name)
        if not scopes or not set(scopes) <= set(SCOPES):
            raise InputError(f"A key needs one or more of these scopes: {', '.join(SCOPES)}.")
        secret = f"staffcast_{secrets.token_hex(32)}"
        row = {"name": name, "hash": hash_key(secret), "scopes": " ".join(scopes)}
        with transaction(self.engine) as connection:
            try:
                connection.execute(api_keys.insert().values(**row, created_at=now()))
            except exc.IntegrityError:
                raise InputError(
                    f"A key has been named {name} before. Choose another name, "
                    "so that each name in the log means one key."
                ) from None
        return secret

    def revoke(self, name: str) -> None:
        _check_name(name)
        revoked_at = func.coalesce(api_keys.c.revoked_at, now())
        change = api_keys.update().where(api_keys.c.name == name).values(revoked_at=revoked_at)
        with transaction(self.engine) as connection:
            if not connection.execute(change).rowcount:
                raise NotFoundError(f"No key is named {name}. See `staffcast keys list`.")

    def all(self) -> list[Key]:
        with transaction(self.engine) as connection:
            rows = connection.execute(select(api_keys).order_by(api_keys.c.created_at)).all()
        return [
            Key(name, _known(scopes), timestamp(created), timestamp(revoked) if revoked else None)
            for name, _, scopes, created, revoked in rows
        ]

    def active(self) -> dict[str, Caller]:
        """The keys that are not revoked, by hash."""
        query = select(api_keys).where(api_keys.c.revoked_at.is_(None))
        with transaction(self.engine) as connection:
            rows = connection.execute(query).all()
        return {row.hash: Caller(row.name, frozenset(_known(row.scopes))) for row in rows}


def _known(scopes: str) -> list[Scope]:
    return [scope for scope in SCOPES if scope in scopes.split()]


def _check_name(name: str) -> None:
    if not re.fullmatch(r"\w[\w.@ -]{0,63}", name):
        raise InputError("A key's name has up to 64 letters, digits, spaces or any of . _ @ -")
    if name.strip().lower() in (ENVIRONMENT, DEMO, COMMAND_LINE):
        raise InputError(f"The name {name} is reserved for callers that have no stored key.")
