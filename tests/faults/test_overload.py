import asyncio
import io
import socket
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import aiohttp
import httpx
import pytest
from PIL import Image

from knuckleid.image_limits import MAX_IMAGE_BYTES
from tests.processes import API_ONLY
from tests.service import G, image

pytestmark = [pytest.mark.slow, pytest.mark.parametrize("database_url", ["sqlite"], indirect=True)]

PART = b'--edge\r\nContent-Disposition: form-data; name="image"\r\n\r\n'


def peak_megabytes(replica):
    (process,) = replica.children("api.server.process")
    with open(f"/proc/{process.pid}/status") as status:  # noqa: PTH123
        return next(int(line.split()[1]) for line in status if line.startswith("VmHWM")) / 1000


async def bombard(request, per_second, count):
    """At a fixed pace, however slow the answers."""
    connector = aiohttp.TCPConnector(limit=0)
    async with aiohttp.ClientSession(connector=connector, headers=dict(request.headers)) as session:

        async def send(delay):
            await asyncio.sleep(delay)
            async with session.post(str(request.url), data=request.read()) as reply:
                await reply.read()
                return reply.status, reply.headers.get("Retry-After")

        delays = (position / per_second for position in range(count))
        return Counter(await asyncio.gather(*map(send, delays)))


def test_at_ten_times_its_capacity_it_sheds_and_stays_small(serve):
    replica = serve(*API_ONLY)
    admin = replica.admin
    admin.enrol_all(range(10))
    # Several frames of a stranger cost so much that one client can send ten times too many.
    frames = [("image", image(99, shot)) for shot in range(8)]
    request = admin.build_request("POST", f"{G}/identify", files=frames)
    request.read()
    seconds_each = min(admin.send(request).elapsed.total_seconds() for _ in range(5))
    before = peak_megabytes(replica)
    answers = asyncio.run(bombard(request, 10 / seconds_each, count=600))
    assert answers.keys() == {(200, None), (503, "1")}
    assert answers[503, "1"] > answers[200, None]
    assert peak_megabytes(replica) < before + 100
    assert admin.who(1) == "employee-1"


def test_large_images_are_decoded_one_at_a_time_and_hold_no_door_up(serve):
    replica = serve(*API_ONLY)
    admin = replica.admin
    admin.enrol_all([1])
    Image.new("RGB", (5000, 4000), "grey").save(file := io.BytesIO(), "WEBP", method=0)

    def send(_):
        return replica.using(admin.key).send_images(f"{G}/identify", file.getvalue()).status_code

    idle = peak_megabytes(replica)
    assert send(0) == 200
    for_one = peak_megabytes(replica) - idle
    with ThreadPoolExecutor(5) as pool:
        replies = [pool.submit(send, each) for each in range(5)]
        time.sleep(0.1)
        assert admin.who(1) == "employee-1"
        assert sum(reply.done() for reply in replies) < 2
    assert {reply.result() for reply in replies} == {200}
    assert peak_megabytes(replica) - idle < 1.5 * for_one


def connect(replica):
    address = httpx.URL(replica.address)
    return socket.create_connection((address.host, address.port), timeout=20)


def begin_upload(replica, size):
    link = connect(replica)
    head = (
        f"POST {G}/identify HTTP/1.1\r\nHost: test\r\nAuthorization: Bearer {replica.admin.key}\r\n"
        "Content-Type: multipart/form-data; boundary=edge\r\nContent-Length: 500000000\r\n\r\n"
    )
    link.sendall(head.encode() + PART + bytes(size))
    return link


def trickle_until_cut_off(link, piece=b"x"):
    """Returns whatever was answered."""
    answer = b""
    link.settimeout(0.05)
    with link, suppress(ConnectionError):
        for _ in range(200):
            link.sendall(piece)
            with suppress(TimeoutError):
                if not (received := link.recv(4096)):
                    return answer
                answer += received
        pytest.fail("it was never cut off")
    return answer


def test_slow_and_oversized_requests_are_cut_off(serve):
    replica = serve(*API_ONLY, upload_seconds=1)
    assert trickle_until_cut_off(begin_upload(replica, 100)).startswith(b"HTTP/1.1 408")
    with begin_upload(replica, 5_000_000) as stalled:
        assert stalled.recv(4096).startswith(b"HTTP/1.1 408")
    oversized = begin_upload(replica, MAX_IMAGE_BYTES + 100)
    assert trickle_until_cut_off(oversized).startswith(b"HTTP/1.1 413")
    for piece, answer in ((b"x", b""), (b"x" * 40_000, b"HTTP/1.1 400")):
        link = connect(replica)
        link.sendall(b"GET /healthz HTTP/1.1\r\nEndless: ")
        assert trickle_until_cut_off(link, piece)[:12] == answer
    assert replica.admin.who(1) is None


def test_uploads_together_are_bounded_and_a_door_still_gets_in(serve):
    replica = serve(*API_ONLY, upload_memory_mb=16)
    replica.admin.enrol_all([1])
    with begin_upload(replica, 24_000_000), begin_upload(replica, 24_000_000) as second:
        assert b"retry-after" in second.recv(4096)
        assert replica.admin.who(1) == "employee-1"
    with begin_upload(replica, MAX_IMAGE_BYTES + 100) as later:
        assert later.recv(4096).startswith(b"HTTP/1.1 413")
