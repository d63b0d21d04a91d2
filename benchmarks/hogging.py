"""A door's slowest answers while another key does its worst, against those on a quiet service.

    python benchmarks/hogging.py [WORDS OF A LOAD'S NAME]

The door sends a synthetic hand about ten times a second. Quiet and loaded spells alternate, so that
they share the machine's ups and downs. The other key repeats its request while a spell lasts.
"""

import io
import json
import sys
import time
from collections import Counter
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from multiprocessing import Event, Process, Queue
from threading import Event as Flag

import httpx
import numpy as np
from harness import Server, serving
from PIL import Image

from knuckleid.recognition.synthetic import synthetic_hand

SPELLS, REQUESTS, PAUSE = 4, 50, 0.06
Load = Callable[[httpx.Client, Flag], object]


def as_file(image: Image.Image, kind: str, **options: object) -> bytes:
    image.save(file := io.BytesIO(), kind, **options)
    return file.getvalue()


def sending(path: str, files: list[bytes], timeout: float = 60) -> Load:
    def send(client: httpx.Client, _: Flag) -> object:
        parts = [("image", io.BytesIO(file)) for file in files]
        with suppress(httpx.TransportError):
            return client.post(path, files=parts, timeout=timeout).status_code
        return "left"

    return send


def uploading_slowly(client: httpx.Client, stop: Flag) -> object:
    """Most of the largest request that there can be, and then a trickle."""
    part = b'--edge\r\nContent-Disposition: form-data; name="image"\r\n\r\n' + bytes(21 << 20)

    def pieces() -> Iterator[bytes]:
        yield from [part, b"\r\n", part, b"\r\n", part]
        while not stop.wait(0.5):
            yield bytes(10_000)

    headers = {"content-type": "multipart/form-data; boundary=edge"}
    return client.post("/identify", content=pieces(), headers=headers).status_code


def loads() -> Iterator[tuple[str, int, Load]]:
    """Each with its name, and how many connections send it at once."""
    scans = as_file(Image.new("L", (8000, 8000)), "JPEG", progressive=True)
    scans = scans[:-2] + scans[scans.rindex(b"\xff\xda") : -2] * 500 + scans[-2:]
    yield "JPEGs with a repeated scan", 4, sending("/inspect", [scans])
    yield "a slow upload of 63 MB", 1, uploading_slowly
    yield "32 images of 25 MB", 1, sending("/identify", [bytes(25_000_000)] * 32)
    webp = as_file(Image.new("RGB", (8000, 8000), "tan"), "WEBP", method=0)
    yield "six 64-megapixel WebPs in a verify", 1, sending("/subjects/ana/verify", [webp] * 6)
    yield "64-megapixel WebPs, one a request", 6, sending("/inspect", [webp], timeout=4)


def repeat(load: Load, connections: int, url: str, key: str, stop: Flag, answers: Queue) -> None:
    def loop(_: int) -> Counter[object]:
        seen = Counter[object]()
        with httpx.Client(base_url=url, headers={"Authorization": f"Bearer {key}"}) as client:
            while not stop.wait(0.1):
                seen[load(client, stop)] += 1
        return seen

    with ThreadPoolExecutor(connections) as pool:
        answers.put(sum(pool.map(loop, range(connections)), Counter()))


@contextmanager
def under(load: Load, connections: int, server: Server, seen: Counter[object]) -> Iterator[None]:
    stop, answers = Event(), Queue()
    target = str(server.client.base_url), server.new_key("enroller")
    sender = Process(target=repeat, args=(load, connections, *target, stop, answers))
    sender.start()
    yield
    stop.set()
    seen.update(answers.get())
    sender.join()


def main(wanted: str = "") -> None:
    enrolled, photo = synthetic_hand(1, 0), synthetic_hand(1, 1)
    # One process, since with two the door might have its own.
    with serving(workers=1, log_requests=False) as server:
        server.enrol("ana", [enrolled])

        def spell() -> Iterator[float]:
            for _ in range(REQUESTS):
                time.sleep(PAUSE)
                subject, milliseconds = server.identify(photo)
                assert subject == "ana"
                yield milliseconds

        for name, connections, load in loads():
            if wanted not in name:
                continue
            quiet, loaded, seen = [], [], Counter[object]()
            for _ in range(SPELLS):
                quiet += spell()
                with under(load, connections, server, seen):
                    loaded += spell()
            p99 = [round(float(np.percentile(times, 99)), 1) for times in (quiet, loaded)]
            figures = {"p99_ms": p99, "ratio": round(p99[1] / p99[0], 2), "its_answers": seen}
            print(name, json.dumps(figures | {"peak_mb": server.peak_megabytes()}), flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
