"""The check of a match's token, for whatever drives a lock."""

import threading
import time

import jwt

from knuckleid.errors import InvalidTokenError, SetupError
from knuckleid.schemas import Output, PublicKeys, Role

_LEEWAY_SECONDS = 1  # for two clocks that are in step, but not exactly


class Claims(Output):
    """What a token states."""

    sub: str
    gallery: str
    door: str
    key_id: int
    role: str
    operation: str
    event: int | None
    jti: str
    exp: int
    live: bool = False
    exempt: bool = False  # from the live check, by an admin
    card: str | None = None


class TokenChecker:
    """Accepts each match of one door once, and nothing else. Threads may share it.

    `public_keys` is the answer of /.well-known/jwks.json, or its text. With `key_id`, only that
    one of the door's keys counts. A match by a still picture counts only with `accept_stills`.
    """

    def __init__(
        self,
        public_keys: PublicKeys | str,
        *,
        door: str,
        gallery: str = "default",
        key_id: int | None = None,
        accept_stills: bool = False,
    ) -> None:
        text = public_keys if isinstance(public_keys, str) else public_keys.model_dump_json()
        try:
            self._keys = jwt.PyJWKSet.from_dict(PublicKeys.model_validate_json(text).model_dump())
        except (ValueError, jwt.PyJWTError):
            raise SetupError("The public keys must be those of /.well-known/jwks.json.") from None
        self._door, self._key_id = (Role.DOOR, gallery, door), key_id
        self._accept_stills = accept_stills
        self._used: dict[str, int] = {}
        self._lock = threading.Lock()

    def check(self, token: str | None, subject_id: str | None = None) -> Claims:
        """Raise InvalidTokenError unless the door may open. After a verify by id, give that id."""
        claims = self._read(token or "")
        if (claims.role, claims.gallery, claims.door) != self._door:
            raise InvalidTokenError("The token is not of this door.")
        if self._key_id not in (None, claims.key_id):
            raise InvalidTokenError("The token is of another key.")
        if subject_id not in (None, claims.sub):
            raise InvalidTokenError("The token is for another person.")
        if not (claims.live or claims.exempt or self._accept_stills):
            raise InvalidTokenError("The token is for a still picture, not a live hand.")
        self._use_up(claims)
        return claims

    def _read(self, token: str) -> Claims:
        try:
            key = self._keys[jwt.get_unverified_header(token)["kid"]]
            return Claims.model_validate(
                jwt.decode(token, key, ["EdDSA"], issuer="knuckleid", leeway=_LEEWAY_SECONDS)
            )
        except (jwt.ExpiredSignatureError, jwt.ImmatureSignatureError):
            raise InvalidTokenError("The token has expired, or the clocks differ.") from None
        except (jwt.PyJWTError, KeyError, ValueError):
            raise InvalidTokenError("The token is not signed by this service.") from None

    def _use_up(self, claims: Claims) -> None:
        with self._lock:
            if claims.jti in self._used:
                raise InvalidTokenError("The token has been used.")
            long_expired = time.time() - 60
            self._used = {jti: exp for jti, exp in self._used.items() if exp > long_expired}
            self._used[claims.jti] = claims.exp
