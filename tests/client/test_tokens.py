import time

import jwt
import pytest
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey

from knuckleid import TokenChecker
from knuckleid.errors import InvalidTokenError, SetupError
from knuckleid.services.tokens import TokenSigner

ANNEX = "/v1/galleries/annex"


def test_only_this_doors_own_match_passes_and_only_once(service, admin):
    admin.post("/v1/galleries", json={"name": "annex"})
    admin.enrol(1)
    admin.enrol(1, gallery=ANNEX)
    public_keys = admin.get("/.well-known/jwks.json").text
    checker = TokenChecker(public_keys, door="gate", accept_stills=True)
    door, namesake = service.caller("door", "gate"), service.caller("admin", "gate")
    elsewhere = service.caller("door", "gate", galleries=["annex"])

    token = door.identify(1, 3).json()["token"]
    with pytest.raises(InvalidTokenError, match="another person"):
        checker.check(token, "employee-2")
    with pytest.raises(InvalidTokenError, match="another key"):
        TokenChecker(public_keys, door="gate", key_id=99).check(token)
    with pytest.raises(InvalidTokenError, match="still picture"):
        TokenChecker(public_keys, door="gate").check(token)
    assert checker.check(token, "employee-1").sub == "employee-1"
    with pytest.raises(InvalidTokenError, match="been used"):
        checker.check(token)
    for answer in (namesake.identify(1, 4), elsewhere.identify(1, 5, gallery=ANNEX)):
        with pytest.raises(InvalidTokenError, match="not of this door"):
            checker.check(answer.json()["token"])


def test_a_token_that_is_missing_forged_or_late_is_refused():
    public_keys = TokenSigner(bytes(32)).public_keys
    checker = TokenChecker(public_keys, door="gate")
    own, other = (Ed25519PrivateKey.from_private_bytes(bytes([n]) * 32) for n in (0, 1))

    def token(key, algorithm="EdDSA"):
        claims = {"iss": "knuckleid", "exp": int(time.time()) - 5}
        return jwt.encode(claims, key, algorithm, {"kid": public_keys.keys[0]["kid"]})

    for forged in (None, "", "a.b.c", token(other), token(None, "none")):
        with pytest.raises(InvalidTokenError, match="not signed"):
            checker.check(forged)
    with pytest.raises(InvalidTokenError, match="expired"):
        checker.check(token(own))
    with pytest.raises(SetupError):
        TokenChecker("<html>", door="gate")
