"""The memory and the load of an idle service, empty and with 200 small galleries.

    python benchmarks/idle.py [COMMAND...]

Each COMMAND is another version's `knuckleid`, to measure beside this one. A small gallery has one
subject with one synthetic crop. The service is measured after enrolling, and after a restart.
"""

import sys
import tempfile
import time
from pathlib import Path

from harness import COMMAND, Server, serving

from knuckleid.recognition.capture.images import encode_crop
from knuckleid.recognition.synthetic import synthetic_crop

GALLERIES = 200
SECONDS = 5


def report(label: str, server: Server) -> None:
    def used() -> float:
        processes = [server.process, *server.process.children()]
        return sum(sum(process.cpu_times()[:2]) for process in processes)

    time.sleep(1)
    before = used()
    time.sleep(SECONDS)
    load = (used() - before) / SECONDS
    ready = server.seconds_to_ready
    print(f"  {label}: {server.megabytes():.0f} MB, {load:.1%} of a core, ready in {ready:.1f} s")


def measure(command: Path) -> None:
    image = {"image": encode_crop(synthetic_crop(0))}
    with tempfile.TemporaryDirectory() as folder:
        with serving(command, data_dir=folder) as server:
            report("empty", server)
            client, url = server.client, server.client.base_url.join("/v1/galleries")
            for name in (f"site-{number}" for number in range(GALLERIES)):
                client.post(url, json={"name": name}).raise_for_status()
                client.post(f"{url}/{name}/subjects/ann/samples", files=image).raise_for_status()
            report("all just used", server)
        with serving(command, data_dir=folder) as server:
            report("restarted", server)


if __name__ == "__main__":
    for each in (COMMAND, *map(Path, sys.argv[1:])):
        print(each)
        measure(each)
