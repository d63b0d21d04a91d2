"""What the audit log and a webhook add to the time of an identify over HTTP.

    python benchmarks/events.py

Each set-up is a real `knuckleid serve`. They are timed in turns, so that they share the machine's
ups and downs. The images are synthetic. The gallery is small and requests come back to back,
which both make the ratio as bad as it gets.
"""

import asyncio
import json
import multiprocessing
import os
import socket
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

import httpx

from knuckleid.recognition.synthetic import synthetic_image

COMMAND = Path(sys.executable).with_name("knuckleid")
SUBJECTS = 50
ROUNDS = 20


@contextmanager
def service(**settings: str) -> Iterator[httpx.Client]:
    with tempfile.TemporaryDirectory() as folder:
        chosen = {"data_dir": folder, "auto_train": "0", "webhook_allow": "127.0.0.1"} | settings
        variables = {k: v for k, v in os.environ.items() if not k.startswith("KNUCKLEID_")}
        variables |= {f"KNUCKLEID_{name.upper()}": value for name, value in chosen.items()}
        words = [COMMAND, "serve", "--port", "0", "--first-key"]
        with subprocess.Popen(words, env=variables, stdout=subprocess.PIPE, text=True) as process:
            try:
                address, key = (process.stdout.readline().split()[-1] for _ in range(2))
                with httpx.Client(
                    base_url=f"{address}/v1/galleries/default",
                    headers={"Authorization": f"Bearer {key}"},
                    trust_env=False,
                ) as client:
                    yield client
            finally:
                process.terminate()


def receive(listener: socket.socket) -> None:
    """A receiver that costs little, since a real one would be on another machine."""

    async def answer(reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        with suppress(OSError, asyncio.IncompleteReadError):
            while await reader.readuntil(b"}}"):  # a payload's end
                writer.write(b"HTTP/1.1 204 No Content\r\n\r\n")

    async def serve() -> None:
        await (await asyncio.start_server(answer, sock=listener)).serve_forever()

    asyncio.run(serve())


def prepare(client: httpx.Client, receiver: socket.socket | None) -> None:
    for finger in range(SUBJECTS):
        parts = [("image", synthetic_image(finger, shot)) for shot in range(3)]
        client.post(f"/subjects/employee-{finger}/samples", files=parts).raise_for_status()
    if receiver:
        url = f"http://127.0.0.1:{receiver.getsockname()[1]}"
        client.post("/webhooks", json={"url": url}).raise_for_status()


def time_identifies(client: httpx.Client, probes: list[bytes]) -> list[float]:
    replies = [client.post("/identify", files={"image": probe}) for probe in probes]
    time.sleep(0.2)  # so that its deliveries do not slow the next set-up
    return [reply.raise_for_status().elapsed.total_seconds() * 1000 for reply in replies]


def main() -> None:
    probes = [synthetic_image(finger, 4) for finger in range(SUBJECTS)]
    live, dead = (socket.create_server(("127.0.0.1", 0)) for _ in range(2))
    multiprocessing.Process(target=receive, args=[live], daemon=True).start()
    receivers = {"log_off": None, "log": None, "log_and_webhook": live, "dead_receiver": dead}
    times: dict[str, list[float]] = {name: [] for name in receivers}
    with ExitStack() as stack:
        clients = {
            name: stack.enter_context(service(log_decisions=str(name != "log_off")))
            for name in receivers
        }
        for name, client in clients.items():
            prepare(client, receivers[name])
        for _ in range(ROUNDS):
            for name, client in clients.items():
                times[name] += time_identifies(client, probes)
        log = clients["log_and_webhook"].get("/webhooks/1/deliveries", params={"limit": 1000})
    medians = {name: statistics.median(each) for name, each in times.items()}
    figures = {f"{name}_ratio": round(ms / medians["log_off"], 3) for name, ms in medians.items()}
    delivered = statistics.mean(each["status"] == "delivered" for each in log.json()["items"])
    print(json.dumps({"log_off_ms": medians["log_off"], "delivered": delivered} | figures))


if __name__ == "__main__":
    main()
