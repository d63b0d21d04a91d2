import json
import os
import subprocess
import sys
from pathlib import Path

from knuckleid.services.tokens import TokenSigner
from tests.service import image

EXAMPLE = Path(__file__).parents[2] / "examples" / "door.py"


def test_the_example_opens_only_for_a_checked_token(service, admin, tmp_path):
    admin.enrol(1)
    door, other_door = service.caller("door", "front-door"), service.caller("door", "back-door")
    genuine = admin.read("/.well-known/jwks.json")

    def outcome(caller, finger, shot, public_keys=genuine):
        (tmp_path / "jwks.json").write_text(json.dumps(public_keys))
        (tmp_path / "image.png").write_bytes(image(finger, shot))
        words = [sys.executable, EXAMPLE, service.address, "jwks.json", "employee-1", "image.png"]
        variables = os.environ | {"DOOR_KEY": caller.key, "NO_PROXY": "127.0.0.1"}
        done = subprocess.run(words, cwd=tmp_path, env=variables, capture_output=True, text=True)
        return done.returncode, (done.stdout + done.stderr).splitlines()[-1]

    assert outcome(door, 1, 3) == (0, "Open for employee-1")
    assert outcome(door, 2, 3) == (1, "Stay shut: no match")
    assert outcome(other_door, 1, 4) == (1, "Stay shut: The token is not of this door.")
    forged = outcome(door, 1, 5, TokenSigner(bytes(32)).public_keys.model_dump())
    assert forged == (1, "Stay shut: The token is not signed by this service.")
