"""Who is calling. Keys are held in memory and refreshed from the database every second."""

from functools import lru_cache

from pydantic import SecretStr
from starlette.exceptions import HTTPException

from staffcast.errors import StaffcastError
from staffcast.ledger.keys import DEMO, ENVIRONMENT, SCOPES, Caller, KeyStore, Scope, hash_key

OPEN_TO_ANY_KEY = (None, "metrics")

_EVERY_SCOPE = frozenset(SCOPES)


class Keyring:
    def __init__(self, store: KeyStore, api_key: SecretStr | None, *, demo: bool) -> None:
        self._store = store
        self._anyone = Caller(DEMO, _EVERY_SCOPE) if demo else None
        secret = api_key.get_secret_value().strip() if api_key else ""
        self._fixed = {hash_key(secret): Caller(ENVIRONMENT, _EVERY_SCOPE)} if secret else {}
        self.refresh()
        if not self._callers and not demo:
            raise StaffcastError(
                "The service needs a key. Set STAFFCAST_API_KEY to a long random secret, or run "
                "`staffcast keys create`. To try Staffcast without one, run `staffcast demo`."
            )

    def refresh(self) -> None:
        self._callers = self._store.active() | self._fixed

    def admit(self, authorization: bytes, scope: Scope | None) -> Caller:
        """The caller, if the Authorization header holds a key with the scope.

        None takes any key but a scraper's. Any key at all may read the metrics.
        """
        caller = self._anyone or self._callers.get(_hash_of(authorization))
        if caller is None:
            detail = "Send a valid key, as `Authorization: Bearer KEY`."
            raise HTTPException(401, detail, {"WWW-Authenticate": "Bearer"})
        if scope is None and caller.scopes == {"metrics"}:
            raise HTTPException(403, "This key may only read /metrics.")
        if scope not in caller.scopes and scope not in OPEN_TO_ANY_KEY:
            raise HTTPException(403, f"This needs a key with the {scope} scope.")
        return caller


def bearer_secret(authorization: bytes) -> str:
    scheme, _, secret = authorization.decode(errors="replace").partition(" ")
    return secret.strip() if scheme.lower() == "bearer" else ""


@lru_cache(256)
def _hash_of(authorization: bytes) -> str:
    return hash_key(bearer_secret(authorization))
