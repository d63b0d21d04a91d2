"""The signed token that a match carries."""

import hashlib
from dataclasses import dataclass
from datetime import datetime

import jwt
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey
from jwt.algorithms import OKPAlgorithm

from knuckleid.schemas import PublicKeys

ISSUER = "knuckleid"


@dataclass(frozen=True)
class Match:
    event_id: int | None
    at: datetime
    expires_at: datetime
    gallery: str
    subject_id: str
    operation: str
    key_id: int
    key_name: str
    key_role: str
    live: bool
    exempt: bool  # from the live check
    card: str | None = None  # only in the token that a door is given


class TokenSigner:
    def __init__(self, seed: bytes) -> None:
        self._key = Ed25519PrivateKey.from_private_bytes(seed)
        public = self._key.public_key()
        self._key_id = hashlib.sha256(public.public_bytes_raw()).hexdigest()[:16]
        usage = {"kid": self._key_id, "alg": "EdDSA", "use": "sig"}
        self.public_keys = PublicKeys(keys=[OKPAlgorithm.to_jwk(public, as_dict=True) | usage])

    def sign(self, match: Match) -> str:
        """Ed25519 is deterministic, so the answer, a webhook and MQTT carry the same token.

        Only the card sets the answer's apart.
        """
        claims = {
            "iss": ISSUER,
            "sub": match.subject_id,
            "iat": int(match.at.timestamp()),
            "exp": int(match.expires_at.timestamp()),
            "jti": unique_event_id(match.event_id, match.at),
            "event": match.event_id,
            "gallery": match.gallery,
            "operation": match.operation,
            "door": match.key_name,
            "key_id": match.key_id,
            "role": match.key_role,
            "live": match.live,
        }
        if match.exempt:
            claims["exempt"] = True
        if match.card:
            claims["card"] = match.card
        return jwt.encode(claims, self._key, "EdDSA", headers={"kid": self._key_id})


def unique_event_id(event_id: int | None, at: datetime) -> str:
    """The time keeps it unique where a restored backup hands out the same ids again."""
    return f"evt_{event_id or 0}_{round(at.timestamp() * 1e6)}"
