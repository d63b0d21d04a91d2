import re
import socket
import subprocess
from contextlib import ExitStack
from pathlib import Path

import httpx
import psutil
import pytest

from knuckleid.api.server.connections import MAX_CONNECTIONS
from tests.processes import API_ONLY, is_alive
from tests.service import COMMAND, Caller, G, environment, eventually, image

pytestmark = pytest.mark.slow

TWO = ("--workers", "2")


def process_that_answers(replica, caller):
    request_id = caller.identify(1).raise_for_status().headers["x-request-id"]

    def logged():
        return [entry for entry in replica.log() if entry.get("request_id") == request_id]

    return eventually(logged)[0]["process"]


def test_both_processes_answer_and_the_metrics_add_up(serve):
    replica = serve(*TWO, "--no-worker")
    admin = replica.admin
    admin.enrol_all([1])
    for process in replica.children("knuckleid-api"):
        process.suspend()
        with Caller(replica.address, admin.key) as caller:
            assert process_that_answers(replica, caller) != process.pid
        process.resume()
    assert 'decision="match",operation="identify"} 2.0' in admin.get("/metrics").text


def test_the_processes_share_no_file_that_a_cleaner_could_remove(serve):
    replica = serve(*TWO, "--no-worker")
    assert replica.admin.get("/readyz").is_success
    for process in replica.children("knuckleid-api"):
        shared = {it.path for it in process.memory_maps(grouped=False) if it.perms == "rw-s"}
        named = {path for path in shared if Path(path).exists()}
        assert {Path(path).parent for path in named} <= {replica.settings.data_dir}


def test_connections_that_end_all_at_once_make_room_for_as_many(serve):
    replica = serve(*API_ONLY)
    address = httpx.URL(replica.address)

    def status(link):
        link.sendall(b"GET /healthz HTTP/1.1\r\nHost: test\r\n\r\n")
        return link.recv(4096).split()[1]

    for _ in range(MAX_CONNECTIONS // 500 + 2):
        with ExitStack() as stack:
            for _ in range(500):
                link = stack.enter_context(socket.create_connection((address.host, address.port)))
                assert status(link) == b"200"


def test_a_dead_process_is_replaced_and_until_then_the_service_answers_but_is_not_ready(serve):
    replica = serve(*TWO)
    admin = replica.admin
    admin.enrol_all([1])
    survivor = process_that_answers(replica, admin)

    def others():
        return [each for each in replica.children("knuckleid-api") if each.pid != survivor]

    def losses():
        return sum("knuckleid-api ended" in entry["message"] for entry in replica.log())

    def kill_the_other_and_hold_the_parent():
        """False if the parent was quicker, and has replaced it already."""
        replica.process.resume()
        (victim,), before = eventually(others), losses()
        eventually(lambda: admin.get("/readyz").is_success)
        victim.kill()
        eventually(lambda: losses() > before)
        replica.process.suspend()
        eventually(lambda: replica.process.status() == psutil.STATUS_STOPPED)
        return len(replica.process.children()) == 2  # the survivor and the worker

    try:
        eventually(kill_the_other_and_hold_the_parent, seconds=60)
        assert admin.get("/readyz").status_code == 503
        with Caller(replica.address, admin.key) as newcomer:
            assert process_that_answers(replica, newcomer) == survivor
    finally:
        replica.process.resume()
    assert replica.process.num_threads() == 1  # or its forks would not be safe
    (worker,) = replica.children("knuckleid-work")
    worker.kill()
    eventually(lambda: admin.get("/readyz").is_success and not is_alive(worker), seconds=60)
    eventually(lambda: replica.children("knuckleid-work"))
    (last := psutil.Process(survivor)).kill()
    eventually(lambda: not is_alive(last))
    with Caller(replica.address, admin.key) as newcomer:
        assert process_that_answers(replica, newcomer) != survivor
        assert 'decision="match",operation="identify"} 3.0' in newcomer.get("/metrics").text
    replica.kill()


def test_a_stop_takes_no_new_connection_and_finishes_the_request_under_way(serve):
    replica = serve(*TWO)
    admin, children = replica.admin, replica.children()
    request = admin.build_request("POST", "/", files={"image": image(1, 0)})
    body = request.read()

    def is_refused():
        address = httpx.URL(replica.address)
        with socket.socket() as probe:
            return probe.connect_ex((address.host, address.port))

    def interrupted_body():
        yield body[:100]
        with Caller(replica.address, admin.key) as other:
            eventually(lambda: "under_way 2.0" in other.get("/metrics").text)
        replica.process.terminate()
        eventually(is_refused)
        yield body[100:]

    path = f"{G}/subjects/employee-1/samples"
    assert admin.post(path, content=interrupted_body(), headers=request.headers).status_code == 201
    assert replica.process.wait(30) == 0
    assert not any(map(is_alive, children))
    assert {entry["level"] for entry in replica.log()} == {"INFO"}


def test_the_first_key_is_shown_once(serve):
    def greeting(replica):
        assert replica.address
        replica.process.terminate()
        return replica.process.stdout.read()

    words = ("--first-key", "--workers", "1", "--no-worker")
    key = re.search(r"kid_\S+", greeting(serve(*words)))[0]
    second = serve(*words)
    assert second.using(key).read("/v1/me")["role"] == "admin"
    assert "kid_" not in greeting(second)


def test_a_start_that_fails_says_why_in_one_line(settings, service):
    port = str(httpx.URL(service.address).port)
    wrong_key = {"KNUCKLEID_ENCRYPTION_KEY": "A" * 43 + "="}
    for words, variables, cause in (
        (["--port", port], {}, "already in use"),
        (["--port", "0"], wrong_key, "is not the one"),
    ):
        options = {"env": environment(settings) | variables, "capture_output": True, "text": True}
        ended = subprocess.run([COMMAND, "serve", *words], timeout=60, **options)
        assert ended.returncode == 1 and cause in ended.stderr
        assert len(ended.stderr.splitlines()) == 1
