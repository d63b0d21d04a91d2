"""A controller for a door with a closed scanner, from an image to a checked token.

    DOOR_KEY=kid_... python examples/door.py http://127.0.0.1:8000 jwks.json employee-17 image.png

Take the subject's id from a card or a PIN. Fetch jwks.json once, when the door is installed,
from /.well-known/jwks.json: then nobody on the network can forge an answer. The door must
accept stills: `knuckleid doors set front-door --accept-stills`.
"""

import os
import sys
from pathlib import Path

import knuckleid

GALLERY, DOOR = "default", "front-door"


def main(server: str, jwks_file: str, subject_id: str, image_file: str) -> None:
    try:
        public_keys = Path(jwks_file).read_text()
        checker = knuckleid.TokenChecker(
            public_keys, gallery=GALLERY, door=DOOR, accept_stills=True
        )
        with knuckleid.Client(server, os.environ["DOOR_KEY"], gallery=GALLERY, timeout=5) as client:
            answer = client.verify(subject_id, image_file)
        if not answer:
            sys.exit(f"Stay shut: {answer.advice or 'no match'}")
        claims = checker.check(answer.token, subject_id)
    except knuckleid.KnuckleidError as error:
        sys.exit(f"Stay shut: {error}")
    print(f"Open for {claims.sub}")  # drive the lock here


if __name__ == "__main__":
    main(*sys.argv[1:])
