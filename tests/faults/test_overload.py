import asyncio
import select
import socket
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from signal import SIGKILL, SIGPROF, SIGSEGV

import aiohttp
import httpx
import psutil
import pytest

from knuckleid.image_limits import MAX_IMAGE_BYTES
from tests.costly import blank
from tests.processes import API_ONLY, is_alive
from tests.service import G, eventually, image

pytestmark = [pytest.mark.slow, pytest.mark.parametrize("database_url", ["sqlite"], indirect=True)]

PART = b'--edge\r\nContent-Disposition: form-data; name="image"\r\n\r\n'


def peak_megabytes(replica):
    (process,) = replica.children("knuckleid-api")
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


def test_costly_images_are_decoded_apart_and_hold_no_other_key_up(serve):
    replica = serve(*API_ONLY)
    admin = replica.admin
    admin.enrol_all([1])
    other, idle = replica.new_caller("enroller"), peak_megabytes(replica)
    costly = blank(5000, "WEBP", method=0)

    def send():
        return replica.using(admin.key).send_images(f"{G}/identify", costly).status_code

    with ThreadPoolExecutor(3) as pool:
        replies = [pool.submit(send) for _ in range(3)]
        (decoder,) = eventually(lambda: replica.children("decoder_process"))
        decoder.suspend()
        assert other.who(1) == "employee-1"
        assert other.send_images(f"{G}/identify", blank(99, "GIF")).status_code == 200
        assert not any(reply.done() for reply in replies)
        decoder.resume()
    assert 200 in {reply.result() for reply in replies} <= {200, 503}
    assert peak_megabytes(replica) < idle + 150  # decoding one takes 450 MB


@pytest.mark.parametrize(
    ("signal", "status"), [(None, None), (SIGPROF, 413), (SIGSEGV, 422), (SIGKILL, 503)]
)
def test_a_decoder_ends_when_its_caller_leaves_and_its_own_end_is_explained(admin, signal, status):
    def send(**options):
        return admin.send_images(f"{G}/inspect", blank(99, "GIF"), **options)

    assert send().status_code == 200
    children = filter(is_alive, psutil.Process().children())
    (decoder,) = [it for it in children if "decoder_process" in str(it.cmdline())]
    decoder.suspend()
    with ThreadPoolExecutor(1) as pool:
        reply = pool.submit(send, timeout=60 if signal else 1)
        if signal:
            eventually(lambda: has_input(decoder))
            decoder.send_signal(signal)
            with suppress(psutil.NoSuchProcess):
                decoder.resume()
            assert reply.result().status_code == status
    eventually(lambda: not is_alive(decoder))
    assert send().status_code == 200


def has_input(process):
    with open(f"/proc/{process.pid}/fd/0", "rb") as pipe:  # noqa: PTH123
        return select.select([pipe], [], [], 0)[0]


def test_a_key_that_fills_the_queue_leaves_room_for_another(serve):
    replica = serve(*API_ONLY, max_queued_requests=4)
    admin, other = replica.admin, replica.new_caller("enroller")
    admin.enrol_all([1])
    frames = [("image", image(99, shot)) for shot in range(8)]
    request = admin.build_request("POST", f"{G}/identify", files=frames)
    with ThreadPoolExecutor(1) as pool:
        flood = pool.submit(asyncio.run, bombard(request, per_second=300, count=300))
        while not flood.done():
            assert other.who(1) == "employee-1"
    assert flood.result()[503, "1"]


def connect(replica):
    address = httpx.URL(replica.address)
    return socket.create_connection((address.host, address.port), timeout=20)


def begin_upload(replica, size):
    link = connect(replica)
    head = (
        f"POST {G}/identify HTTP/1.1\r\nHost: test\r\nAuthorization: Bearer {replica.admin.key}\r\n"
        "Content-Type: multipart/form-data; boundary=edge\r\nContent-Length: 60000000\r\n\r\n"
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


def test_a_slow_upload_leaves_room_for_other_keys_and_ends_when_its_key_is_revoked(serve):
    replica = serve(*API_ONLY, upload_memory_mb=24)
    other = replica.new_caller("admin")
    with begin_upload(replica, 24_000_000) as slow, begin_upload(replica, 24_000_000) as second:
        (refused,), _, _ = select.select([slow, second], [], [], 20)
        assert refused.recv(4096).startswith(b"HTTP/1.1 503")
        slow = second if refused is slow else slow
        photo = image(1, 0).ljust(1_000_000)
        assert other.send_images(f"{G}/inspect", photo).status_code == 200
        other.delete(f"/v1/keys/{replica.admin.read('/v1/me')['id']}").raise_for_status()
        while not select.select([slow], [], [], 0.05)[0]:
            slow.sendall(bytes(10_000))
        assert slow.recv(4096).startswith(b"HTTP/1.1 401")
