"""A short form of benchmarks/liveness.py: real hands before rooms, against a real server."""

import json
import subprocess
import sys
from pathlib import Path

import pytest

from tests.capture.test_real_images import DATA

pytestmark = pytest.mark.real_images
BENCHMARK = Path(__file__).parents[2] / "benchmarks" / "liveness.py"
ATTACKS = ["one print", "two prints", "helped print", "stranger"]


def test_people_pass_and_pictures_do_not():
    options = ["--hands", "4", "--tries", "2", "--doors", "2", "--only", "people", *ATTACKS]
    printed = subprocess.check_output([sys.executable, BENCHMARK, DATA, *options], text=True)
    let_in = {it["kind"]: it["let_in"] for it in map(json.loads, printed.splitlines())}
    # Of six. The prompts are timed by the real clock, so a busy machine can cost a try.
    assert let_in.pop("people") >= 4
    assert let_in == dict.fromkeys(ATTACKS, 0)
