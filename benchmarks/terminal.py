"""The terminal's delay, its processor time before an empty room, and its memory.

    python -m benchmarks.terminal [delay | rest | memory]

It needs what the terminal's tests need, whose cameras it uses.
"""

import asyncio
import json
import os
import statistics
import subprocess
import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing, contextmanager
from dataclasses import replace
from datetime import timedelta
from multiprocessing import Process

import cv2
import numpy as np
import psutil
from aiohttp import web

import knuckleid
from benchmarks.harness import COMMAND, Server, serving
from knuckleid.clock import now
from knuckleid.recognition.synthetic import synthetic_hand
from knuckleid.services.tokens import Match, TokenSigner
from knuckleid.terminal import camera, door
from knuckleid.terminal.assembly import Parts, assembled
from knuckleid.terminal.outputs.command import Command
from knuckleid.terminal.sources import Source
from tests.service import eventually, free_port
from tests.terminal.doorway import Doorway
from tests.terminal.streams import MjpegCamera, rtsp_relay

ARRIVALS, REST_SECONDS, MANY = 10, 20, 1000
DECODING = """
import sys
from knuckleid.terminal.sources import Source
with Source(sys.argv[1]).opened() as capture:
    while capture.{}:
        pass
"""


def address_of(server: Server) -> str:
    return str(server.client.base_url.join("/"))


@contextmanager
def running(url: str, key: str, parts: Parts, write: Callable) -> Iterator[door.Terminal]:
    with knuckleid.Client(url, key) as client:
        with assembled(client, parts, write) as terminal:
            (thread := threading.Thread(target=terminal.run)).start()
            yield terminal
        thread.join()


def delay() -> Iterator[dict[str, object]]:
    """From when the camera gave the last frame until the command has been started."""
    doorway, frames, delays, identifies = Doorway(), [], [], []
    encode = camera.Frame.jpeg
    camera.Frame.jpeg = lambda frame: frames.append(frame) or encode(frame)

    class Timed(Command):
        def open(self, claims: object) -> None:
            super().open(claims)
            delays.append((1000 * (time.monotonic() - frames[-1].at), encode(frames[-1])))

    with serving(log_requests=False) as server, closing(MjpegCamera(doorway.scene)) as mjpeg:
        server.enrol("ana", [synthetic_hand(1)])
        parts = Parts(Source(mjpeg.url), lambda: Timed("true"))
        with running(address_of(server), server.new_key("door"), parts, doorway.read):
            while len(delays) < ARRIVALS:
                time.sleep(1.5)
                is_open = doorway.arrive(1)["opened"]
                doorway.person = None
                time.sleep(1)
                identifies += [server.identify(delays[-1][1])[1]] if is_open else []
    last, identify = statistics.median(ms for ms, _ in delays), statistics.median(identifies)
    yield {"to_output_ms": last, "identify_ms": identify, "ratio": last / identify}


def rest() -> Iterator[dict[str, object]]:
    """Beside two programs that only decode the same stream: to pixels, and not even to those."""
    room = cv2.resize(
        np.random.default_rng(0).integers(40, 220, (45, 80, 3), np.uint8), (1280, 720)
    )
    with serving(workers=1) as server, closing(MjpegCamera(lambda: room)) as mjpeg:
        variables = {
            "KNUCKLEID_URL": address_of(server),
            "KNUCKLEID_API_KEY": server.new_key("door"),
        }

        def requests() -> set[str]:
            lines = server.client.get(address_of(server) + "metrics").text.splitlines()
            return {it for it in lines if "requests_total{" in it and "read_metrics" not in it}

        with rtsp_relay(mjpeg) as (rtsp, _):
            for kind, url in (("mjpeg", mjpeg.url), ("rtsp", rtsp)):
                programs = [[COMMAND, "door", "--camera", url]] + [
                    [sys.executable, "-c", DECODING.format(call), url]
                    for call in ("read()[0]", "grab()")
                ]
                with ExitStack() as stack:
                    started = [
                        stack.enter_context(
                            psutil.Popen(it, env=os.environ | variables, stdout=subprocess.DEVNULL)
                        )
                        for it in programs
                    ]
                    time.sleep(6)
                    sent, before = requests(), [sum(it.cpu_times()[:2]) for it in started]
                    time.sleep(REST_SECONDS)
                    used = np.subtract([sum(it.cpu_times()[:2]) for it in started], before)
                    sent = requests() - sent
                    for process in started:
                        process.terminate()
                ratios = {"to_pixels": used[0] / used[1], "to_bare_decoding": used[0] / used[2]}
                yield {"stream": kind, "core": used[0] / REST_SECONDS, **ratios, "sent": len(sent)}


def stand_in(port: int) -> None:
    """A service that matches at the third frame. A real one would take over an hour."""
    signer = TokenSigner(bytes(32))
    match = Match(
        1, now(), now(), "default", "ana", "identify", 1, "front", "door", live=True, exempt=False
    )
    key = {"id": 1, "name": "front", "role": "door", "galleries": ["default"], "expires_at": None}
    nothing = {"usable": False, "reason": "no_hand", "advice": "", "width": 1, "height": 1}
    answers = {
        "me": key,
        "jwks.json": signer.public_keys.model_dump(),
        "inspect": nothing | {"knuckles": []},
    }

    async def answer(request: web.Request) -> web.StreamResponse:
        if request.url.name != "live":
            await request.read()
            return web.json_response(answers.get(request.url.name))
        await (socket := web.WebSocketResponse()).prepare(request)
        await socket.receive()
        token = signer.sign(replace(match, at=now(), expires_at=now() + timedelta(seconds=3)))
        last = {"answer": {"decision": "match", "subject_id": "ana", "token": token}}
        for reply in ({"prompt": "together"}, {"prompt": "spread"}, last):
            await socket.receive()
            await socket.send_json(reply)
        await socket.close()
        return socket

    app = web.Application()
    app.router.add_route("*", "/{path:.*}", answer)
    web.run_app(app, host="127.0.0.1", port=port, print=None, loop=asyncio.new_event_loop())


def memory() -> Iterator[dict[str, object]]:
    """With the waits between arrivals cut out, on a camera that always sees motion."""
    camera._RESTING_INTERVAL = door._ABSENT_SECONDS = 0
    port, rng, results = free_port(), np.random.default_rng(0), []
    (service := Process(target=stand_in, args=[port], daemon=True)).start()

    def scene() -> np.ndarray:
        return cv2.resize(rng.integers(0, 250, (3, 4, 3), np.uint8), (640, 480))

    def note(line: dict[str, object]) -> None:
        if line.get("opened"):
            me = psutil.Process()
            results.append((round(me.memory_info().rss / 1e6, 1), me.num_fds(), me.num_threads()))

    with closing(MjpegCamera(scene, rate=100)) as mjpeg:
        parts = Parts(Source(mjpeg.url), lambda: Command("true"))
        with running(f"http://127.0.0.1:{port}", "kid_any", parts, note):
            eventually(lambda: len(results) >= MANY, seconds=240)
    service.terminate()
    yield {"mb_descriptors_threads": {at: results[at - 1] for at in (100, 250, 500, 750, MANY)}}


if __name__ == "__main__":
    for part in (delay, rest, memory):
        if part.__name__ in (sys.argv[1:] or [part.__name__]):
            for figures in part():
                print(
                    json.dumps(
                        {k: round(v, 2) if isinstance(v, float) else v for k, v in figures.items()}
                    )
                )
