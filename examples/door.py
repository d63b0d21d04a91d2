"""A door controller, from an image to a checked token.

    DOOR_KEY=kid_... python examples/door.py http://127.0.0.1:8000 jwks.json employee-17 image.png

Take the subject's id from a card or a PIN. Fetch jwks.json once, when the door is installed,
from /.well-known/jwks.json: then nobody on the network can forge an answer.
"""

import os
import sys
import uuid
from pathlib import Path
from urllib.parse import quote

import httpx
import jwt

DOOR = "front-door"  # the name of this door's key


def ask(server: str, subject_id: str, image: bytes) -> dict[str, str]:
    url = f"{server}/v1/galleries/default/subjects/{quote(subject_id, safe='')}/verify"
    key = os.environ["DOOR_KEY"]
    headers = {"Authorization": f"Bearer {key}", "Idempotency-Key": str(uuid.uuid4())}
    try:
        reply = httpx.post(url, headers=headers, files={"image": image})
    except httpx.TransportError:  # with the same Idempotency-Key, a retry is not a replay
        reply = httpx.post(url, headers=headers, files={"image": image})
    return dict(reply.json())


def main(server: str, jwks_file: str, subject_id: str, image_file: str) -> None:
    answer = ask(server, subject_id, Path(image_file).read_bytes())
    if answer.get("decision") != "match":
        sys.exit(f"Stay shut: {answer.get('advice') or answer.get('detail') or 'no match'}")
    public_key = jwt.PyJWKSet.from_json(Path(jwks_file).read_text()).keys[0]
    claims = jwt.decode(answer["token"], public_key, ["EdDSA"], issuer="knuckleid", leeway=1)
    if (claims["sub"], claims["door"], claims["role"]) != (subject_id, DOOR, "door"):
        sys.exit("Stay shut: the token is for another person or door")
    print(f"Open for {claims['sub']}")  # drive the lock here


if __name__ == "__main__":
    main(*sys.argv[1:])
