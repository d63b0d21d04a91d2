import os
import subprocess
import tempfile
from contextlib import contextmanager
from pathlib import Path

import pytest

from tests.deployment.image import Image
from tests.service import Caller, free_port

pytestmark = [
    pytest.mark.slow,
    pytest.mark.skipif(os.geteuid() != 0, reason="taking on the image's user needs root"),
]


def kernels(folder):
    return {path: path.stat().st_mtime_ns for path in folder.rglob("*.nbc")}


@contextmanager
def container(image, port, **variables):
    """As `docker run` starts it, but on loopback and a free port."""
    words = [*image.words("ENTRYPOINT"), *image.words("CMD"), "--host", "127.0.0.1", "--port", port]
    with subprocess.Popen(words, stdout=subprocess.PIPE, **image.options(**variables)) as process:
        try:
            yield process.stdout.readline().split()[-1].decode()
        finally:
            process.terminate()
        assert process.wait(30) == 0


def test_the_dockerfiles_commands_give_a_service_that_starts_on_any_processor():
    with tempfile.TemporaryDirectory() as folder:
        root, port = Path(folder), str(free_port())
        root.chmod(0o755)
        image = Image(root)
        image.build()
        assert image.user["user"] != 0 and image.declared["VOLUME"] == f"{root}/data"
        built = kernels(root)
        assert built and built == kernels(root / "var")
        check = [word.replace("8000", port) for word in image.words("HEALTHCHECK")]
        create_key = ["knuckleid", "keys", "create", "--role", "admin", "--name", "first"]

        assert subprocess.run(check, **image.options()).returncode == 1
        with container(image, port) as address:
            assert subprocess.run(check, **image.options()).returncode == 0
            key = subprocess.check_output(create_key, text=True, **image.options()).strip()
            with Caller(address, key) as admin:
                admin.enrol_all([1, 2])
                assert admin.get("/console", follow_redirects=True).status_code == 200
        assert built.items() <= kernels(root).items() and not kernels(root / "data")

        subprocess.run(["chmod", "-R", "a-w", root / "var"], check=True)
        elsewhere = {"NUMBA_CPU_NAME": "generic", "KNUCKLEID_WORKERS": "1"}
        with container(image, port, **elsewhere) as address, Caller(address, key) as admin:
            assert admin.who(1) == "employee-1"
        assert kernels(root / "data")
