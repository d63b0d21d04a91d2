"""What the audit log and a webhook add to the time of an identify over HTTP.

    python benchmarks/events.py

Each set-up is a real `knuckleid serve`. They are timed in turns, so that they share the machine's
ups and downs. The images are synthetic. The gallery is small and requests come back to back,
which both make the ratio as bad as it gets.
"""

import asyncio
import json
import multiprocessing
import socket
import statistics
import time
from contextlib import ExitStack, suppress

from harness import Server, serving

from knuckleid.recognition.synthetic import synthetic_image

SUBJECTS = 50
ROUNDS = 20


def receive(listener: socket.socket) -> None:
    """A receiver that costs little, since a real one would be on another machine."""

    async def answer(reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        with suppress(OSError, asyncio.IncompleteReadError):
            while await reader.readuntil(b"}}"):  # a payload's end
                writer.write(b"HTTP/1.1 204 No Content\r\n\r\n")

    async def serve() -> None:
        await (await asyncio.start_server(answer, sock=listener)).serve_forever()

    asyncio.run(serve())


def prepare(server: Server, receiver: socket.socket | None) -> None:
    for finger in range(SUBJECTS):
        server.enrol(f"employee-{finger}", [synthetic_image(finger, shot) for shot in range(3)])
    if receiver:
        url = f"http://127.0.0.1:{receiver.getsockname()[1]}"
        server.client.post("/webhooks", json={"url": url}).raise_for_status()


def time_identifies(server: Server, probes: list[bytes]) -> list[float]:
    times = [server.identify(probe)[1] for probe in probes]
    time.sleep(0.2)  # so that its deliveries do not slow the next set-up
    return times


def main() -> None:
    probes = [synthetic_image(finger, 4) for finger in range(SUBJECTS)]
    live, dead = (socket.create_server(("127.0.0.1", 0)) for _ in range(2))
    multiprocessing.Process(target=receive, args=[live], daemon=True).start()
    receivers = {"log_off": None, "log": None, "log_and_webhook": live, "dead_receiver": dead}
    times: dict[str, list[float]] = {name: [] for name in receivers}
    with ExitStack() as stack:
        servers = {
            name: stack.enter_context(
                serving(log_decisions=name != "log_off", webhook_allow="127.0.0.1")
            )
            for name in receivers
        }
        for name, server in servers.items():
            prepare(server, receivers[name])
        for _ in range(ROUNDS):
            for name, server in servers.items():
                times[name] += time_identifies(server, probes)
        log = servers["log_and_webhook"].client.get(
            "/webhooks/1/deliveries", params={"limit": 1000}
        )
    medians = {name: statistics.median(each) for name, each in times.items()}
    figures = {f"{name}_ratio": round(ms / medians["log_off"], 3) for name, ms in medians.items()}
    delivered = statistics.mean(each["status"] == "delivered" for each in log.json()["items"])
    print(json.dumps({"log_off_ms": medians["log_off"], "delivered": delivered} | figures))


if __name__ == "__main__":
    main()
