import os
import shutil
import ssl
import subprocess
from contextlib import suppress
from pathlib import Path

import httpx
import pytest

from knuckleid import Client
from knuckleid.errors import UnauthenticatedError
from tests.live.sockets import EMPTY, LARGE
from tests.service import G, eventually, free_port, image

CADDYFILE = Path(__file__).parents[2] / "Caddyfile"


def present(site, root, key):
    options = {"verify": ssl.create_default_context(cafile=root), "trust_env": False}
    with Client(f"https://{site}", key, **options) as client, client.live() as live:
        assert [live.send(frame).prompt for frame in (LARGE, EMPTY)] == ["show", "show"]


@pytest.mark.slow
@pytest.mark.skipif(not shutil.which("caddy"), reason="needs Caddy")
def test_the_proxy_serves_a_replica_over_tls_and_logs_no_subject(service, admin, tmp_path):
    admin.enrol(1)
    site, log = f"localhost:{free_port()}", tmp_path / "log"
    variables = os.environ | {
        "SITE": site,
        "REPLICAS": "127.0.0.1",
        "REPLICA_PORT": str(httpx.URL(service.address).port),
        "XDG_DATA_HOME": str(tmp_path),
        "XDG_CONFIG_HOME": str(tmp_path),
    }
    root = tmp_path / "caddy/pki/authorities/local/root.crt"

    def verify():
        trust = ssl.create_default_context(cafile=root)
        options = {"headers": {"Authorization": f"Bearer {admin.key}"}, "trust_env": False}
        url = f"https://{site}{G}/subjects/employee-1/verify"
        with suppress(httpx.ConnectError):
            return httpx.post(
                url, files={"image": image(1, 5)}, verify=trust, timeout=30, **options
            )

    words = ["caddy", "run", "--config", CADDYFILE]
    with log.open("w") as file, subprocess.Popen(words, env=variables, stderr=file) as proxy:
        try:
            eventually(lambda: root.exists() and root.read_text())
            assert eventually(verify).json()["decision"] == "match"
            present(site, root, admin.key)
            for _ in range(20):  # the refusal races with the frame
                with pytest.raises(UnauthenticatedError):
                    present(site, root, "wrong")
            service.stop()
            assert verify().status_code == 502
        finally:
            proxy.terminate()
    assert '"status":502' in log.read_text() and "employee-1" not in log.read_text()
