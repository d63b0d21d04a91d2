"""A door controller, from an image to a checked token.

    DOOR_KEY=kid_... python examples/door.py http://127.0.0.1:8000 jwks.json employee-17 image.png

Take the subject's id from a card or a PIN. Fetch jwks.json once, when the door is installed,
from /.well-known/jwks.json: then nobody on the network can forge an answer.
"""

import os
import sys
from pathlib import Path

import jwt

import knuckleid

DOOR = "front-door"  # the name of this door's key


def main(server: str, jwks_file: str, subject_id: str, image_file: str) -> None:
    try:
        with knuckleid.Client(server, os.environ["DOOR_KEY"], timeout=5) as client:
            answer = client.verify(subject_id, image_file)
    except knuckleid.KnuckleidError as error:
        sys.exit(f"Stay shut: {error}")
    if answer.decision != "match":
        sys.exit(f"Stay shut: {answer.advice or 'no match'}")
    public_key = jwt.PyJWKSet.from_json(Path(jwks_file).read_text()).keys[0]
    claims = jwt.decode(answer.token, public_key, ["EdDSA"], issuer="knuckleid", leeway=1)
    if (claims["sub"], claims["door"], claims["role"]) != (subject_id, DOOR, "door"):
        sys.exit("Stay shut: the token is for another person or door")
    print(f"Open for {claims['sub']}")  # drive the lock here


if __name__ == "__main__":
    main(*sys.argv[1:])
