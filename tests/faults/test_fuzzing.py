import os
import subprocess
import sys
from pathlib import Path

import pytest

from tests.processes import API_ONLY

CHECKS = (
    "not_a_server_error,status_code_conformance,content_type_conformance,"
    "response_headers_conformance,response_schema_conformance"
)


@pytest.mark.slow
def test_schemathesis_finds_no_server_error_and_no_answer_outside_the_schema(serve, tmp_path):
    # With no worker, the webhooks that it creates are never called.
    replica = serve(*API_ONLY, webhook_allow="127.0.0.1")
    replica.admin.enrol_all([0, 17])
    words = [
        *(Path(sys.executable).with_name("schemathesis"), "run", f"{replica.address}/openapi.json"),
        *("--header", f"Authorization: Bearer {replica.admin.key}", "--checks", CHECKS),
        *("--phases", "examples,coverage,fuzzing", "--max-examples", "10", "--seed", "1"),
        *("--suppress-health-check", "all", "--no-shrink"),
    ]
    hooks = {"SCHEMATHESIS_HOOKS": str(Path(__file__).with_name("fuzzing_hooks.py"))}
    assert subprocess.run(words, cwd=tmp_path, env=os.environ | hooks).returncode == 0
    statuses = [entry["status"] for entry in replica.log() if "status" in entry]
    assert len(statuses) > 1000 and max(statuses) < 500
    assert replica.admin.get("/v1/galleries/default").status_code == 200
