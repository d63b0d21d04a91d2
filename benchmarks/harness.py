"""A real `knuckleid serve` to time, and the real images to time it with."""

import os
import re
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

import httpx
import psutil

COMMAND = Path(sys.executable).with_name("knuckleid")
GALLERY = "/v1/galleries/default"


@dataclass(frozen=True)
class Server:
    client: httpx.Client  # an admin's; its paths start inside the default gallery
    process: psutil.Process
    seconds_to_ready: float

    def enrol(self, subject: str, images: list[bytes]) -> None:
        parts = [("image", image) for image in images]
        self.client.post(f"/subjects/{subject}/samples", files=parts).raise_for_status()

    def identify(self, image: bytes) -> tuple[str | None, float]:
        """Who it is, and how many milliseconds that took."""
        reply = self.client.post("/identify", files={"image": image}).raise_for_status()
        return reply.json()["subject_id"], reply.elapsed.total_seconds() * 1000

    def new_key(self, role: str) -> str:
        url = self.client.base_url.join("/v1/keys")
        return self.client.post(url, json={"name": role, "role": role}).json()["key"]

    def training(self) -> Iterator[None]:
        """Starts one, and yields for as long as it runs."""
        job = self.client.post("/trainings").raise_for_status().json()
        while job["status"] in ("queued", "running"):
            yield
            job = self.client.get(f"/trainings/{job['id']}").raise_for_status().json()
        if job["status"] != "succeeded":
            raise RuntimeError(f"The training did not succeed: {job}")

    def megabytes(self) -> float:
        """Of all its processes, with shared pages counted once."""
        total = 0
        for process in [self.process, *self.process.children(recursive=True)]:
            with suppress(psutil.NoSuchProcess):
                total += process.memory_full_info().pss
        return total / 1e6

    def peak_megabytes(self) -> list[int]:
        """The most that each of its descendants has held."""
        statuses = (Path(f"/proc/{it.pid}/status") for it in self.process.children(recursive=True))
        peaks = (re.search(r"VmHWM:\s*(\d+)", status.read_text()) for status in statuses)
        return [int(peak[1]) // 1000 for peak in peaks if peak]


@contextmanager
def serving(command: Path = COMMAND, **settings: object) -> Iterator[Server]:
    """In a new folder unless `data_dir` is given. It trains only when asked."""
    with tempfile.TemporaryDirectory() as folder:
        chosen = {"data_dir": folder, "auto_train": False} | settings
        variables = {k: v for k, v in os.environ.items() if not k.startswith("KNUCKLEID_")}
        variables |= {f"KNUCKLEID_{name.upper()}": str(value) for name, value in chosen.items()}
        words = [command, "keys", "create", "--role", "admin", "--name", "benchmark"]
        key = subprocess.check_output(words, env=variables, text=True).strip()
        started, words = time.monotonic(), [command, "serve", "--port", "0"]
        with psutil.Popen(words, env=variables, stdout=subprocess.PIPE, text=True) as process:
            try:
                address = process.stdout.readline().split()[-1]
                headers = {"Authorization": f"Bearer {key}"}
                options = {"headers": headers, "trust_env": False, "timeout": 120}
                with httpx.Client(base_url=address + GALLERY, **options) as client:
                    while not client.get(f"{address}/readyz").is_success:
                        time.sleep(0.02)
                    yield Server(client, process, time.monotonic() - started)
            finally:
                process.terminate()


def images_by_subject(folder: Path) -> dict[str, list[bytes]]:
    return {
        subject.name.replace(" ", "-"): [image.read_bytes() for image in sorted(subject.iterdir())]
        for subject in sorted(folder.iterdir())
    }
