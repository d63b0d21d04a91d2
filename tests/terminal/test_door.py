"""The whole terminal, between a real stream and a real service."""

import json
import os
import shlex
import signal
import subprocess
import sys
import threading
import time
from contextlib import ExitStack, closing
from functools import partial
from types import SimpleNamespace

import cv2
import numpy as np
import pytest
from prometheus_client.parser import text_string_to_metric_families

import knuckleid
from knuckleid.api.routes import live as route
from knuckleid.recognition.synthetic import synthetic_hand
from knuckleid.services.tokens import TokenSigner
from knuckleid.terminal.assembly import Parts, assembled
from knuckleid.terminal.outputs.relay import Relay
from knuckleid.terminal.signals import Cue
from knuckleid.terminal.sources import Source
from tests.service import COMMAND, G, eventually, free_port
from tests.terminal.doorway import Doorway
from tests.terminal.hardware import bits_of, panel_on
from tests.terminal.streams import PASSWORD, MjpegCamera, rtsp_relay

pytestmark = pytest.mark.slow


@pytest.fixture
def stack(service, pins, line):
    """What is on it ends before these do."""
    with ExitStack() as stack:
        yield stack


@pytest.fixture
def doorway(monkeypatch):
    """The person and the challenge go by a clock that each frame moves on, and no load can."""
    clock = SimpleNamespace(now=time.monotonic(), monotonic=lambda: clock.now)

    async def tick():
        clock.now += 0.1

    monkeypatch.setattr(route, "time", clock)
    monkeypatch.setattr(route, "Pace", lambda: SimpleNamespace(wait=tick))
    return Doorway(clock.monotonic)


@pytest.fixture
def mjpeg(stack, doorway):
    return stack.enter_context(closing(MjpegCamera(doorway.scene, rate=10)))


@pytest.fixture
def key(service, admin):
    for hand, name, card in ((1, "ana", "90:324"), (2, "bo", "77")):
        admin.send_images(f"{G}/subjects/{name}/samples", synthetic_hand(hand)).raise_for_status()
        admin.patch(f"{G}/subjects/{name}", json={"cards": [card]}).raise_for_status()
    return service.caller("door", "front", accept_stills=False).key


@pytest.fixture
def variables(service, key):
    return os.environ | {"KNUCKLEID_URL": service.address, "KNUCKLEID_API_KEY": key}


@pytest.fixture
def run_door(stack, variables, doorway, tmp_path):
    def run(*words):
        log = stack.enter_context((tmp_path / "log").open("w"))
        pipes = {"stdout": subprocess.PIPE, "stderr": log}
        process = subprocess.Popen([COMMAND, "door", "--json", *words], env=variables, **pipes)
        reading = threading.Thread(
            target=lambda: [doorway.read(json.loads(it)) for it in process.stdout]
        )
        reading.start()
        stack.enter_context(process)
        stack.callback(reading.join)
        stack.callback(process.terminate)
        return process

    return run


def wait_for_status(admin, status, fault=None):
    def has_it():
        door = admin.read(f"{G}/doors/front")
        return (door["status"], door["fault"]) == (status, fault)

    eventually(has_it, seconds=60)


def inspections(admin):
    families = text_string_to_metric_families(admin.get("/metrics").text)
    samples = (
        it for family in families if family.name == "knuckleid_requests" for it in family.samples
    )
    return sum(it.value for it in samples if it.labels["operation"] == "inspect")


def linger_and_leave(admin, doorway):
    """The terminal has looked at the hand again, and then at the empty room."""
    before = inspections(admin)
    eventually(lambda: inspections(admin) > before)
    doorway.person, before = None, inspections(admin)
    eventually(lambda: inspections(admin) >= before + 3)
    counts = []
    eventually(lambda: counts.append(inspections(admin)) or counts[-20:] == counts[-1:] * 20)


def three_arrivals(admin, doorway, interruptions):
    """Each interruption is a way to break the stream and a way to mend it."""
    for interruption in (*interruptions, None):
        wait_for_status(admin, "online")
        result = doorway.arrive(1)
        assert result.items() >= {"decision": "match", "subject_id": "ana", "opened": True}.items()
        linger_and_leave(admin, doorway)
        if interruption:
            interruption[0]()
            wait_for_status(admin, "faulty", "camera")
            interruption[1]()
    assert len(doorway.results) == len(admin.items(f"{G}/events", type="decision.match")) == 3
    assert {line.get("prompt") for line in doorway.lines} >= {"together", "spread"}


def test_three_arrivals_on_mjpeg_run_a_command_three_times(
    admin, doorway, mjpeg, run_door, tmp_path
):
    script = f'echo "$KNUCKLEID_SUBJECT_ID" >> {tmp_path}/opened; echo noise'
    door = run_door("--camera", mjpeg.url, "--command", shlex.join(["sh", "-c", script]))
    cut, frozen, live = (partial(setattr, mjpeg, "state", it) for it in ("cut", "frozen", "live"))
    three_arrivals(admin, doorway, [(cut, live), (frozen, live)])
    door.terminate()
    assert door.wait(30) == 0 and (tmp_path / "opened").read_text() == "ana\n" * 3
    wait_for_status(admin, "offline", "stopped")
    log = (tmp_path / "log").read_text()
    assert "is frozen" in log and PASSWORD not in log


@pytest.mark.rtsp
def test_three_arrivals_on_rtsp_give_the_panel_three_cards(
    stack, admin, doorway, mjpeg, run_door, line, key_file, tmp_path
):
    port, servers = free_port(), []

    def start():
        url, server = stack.enter_context(rtsp_relay(mjpeg, port))
        servers.append(server)
        return url

    def send(number):
        return lambda: servers[-1].send_signal(number)

    panel = stack.enter_context(panel_on(line))
    run_door("--camera", start(), "--osdp", line.port, "--osdp-key-file", key_file)
    cut, hung = (send(signal.SIGKILL), start), (send(signal.SIGSTOP), send(signal.SIGCONT))
    three_arrivals(admin, doorway, [cut, hung])
    cards = [bits_of(event) for event in iter(lambda: panel.get_event(0, 0.1), None)]
    assert cards == ["00101101000000001010001000"] * 3
    assert PASSWORD not in (tmp_path / "log").read_text()


@pytest.fixture
def run_here(stack, service, key, doorway, mjpeg, pins):
    """In this process, where the mock pins are. Returns the relay's pin."""

    def run(**more):
        client = stack.enter_context(knuckleid.Client(service.address, key))
        parts = Parts(Source(mjpeg.url), partial(Relay, "17", 0.05), **more)
        terminal = assembled(client, parts, doorway.read)
        thread = threading.Thread(target=terminal.__enter__().run)
        stack.callback(thread.join)
        stack.push(terminal)
        thread.start()
        wait_for_status(service.admin, "online")
        return pins.pin(17)

    return run


def pulses(pin):
    return sum(bool(change.state) for change in pin.states)


def test_with_a_reader_only_the_cards_holder_pulses_the_relay(
    admin, doorway, run_here, pins, tmp_path
):
    os.mkfifo(reader := tmp_path / "reader")
    relay = run_here(card_reader=str(reader), lamps={Cue.REFUSED: "5", Cue.SPREAD: "6"})
    with reader.open("w", buffering=1) as typing:
        typing.write("77\n")
        assert doorway.arrive(1)["decision"] == "no_match"
        assert (pulses(relay), pulses(pins.pin(5))) == (0, 1) and pulses(pins.pin(6))
        linger_and_leave(admin, doorway)
        typing.write(f"000{90 << 16 | 324}\n")
        assert doorway.arrive(1)["subject_id"] == "ana"
    eventually(lambda: pulses(relay) == 1 and not relay.state)
    assert not admin.items(f"{G}/events", operation="identify")


def test_a_match_that_another_key_has_signed_opens_nothing(doorway, run_here, tmp_path):
    (kept := tmp_path / "jwks.json").write_text(
        TokenSigner(bytes(32)).public_keys.model_dump_json()
    )
    relay = run_here(public_keys=kept)
    assert doorway.arrive(1) == {
        "error": "invalid_token",
        "detail": "The token is not signed by this service.",
    }
    assert not pulses(relay)


def test_it_waits_for_a_service_that_is_down_and_loads_nothing_of_it(mjpeg):
    program = (
        "import atexit, sys; from knuckleid.cli.main import app;"
        "atexit.register(lambda: print(*sys.modules)); app()"
    )
    variables = os.environ | {
        "KNUCKLEID_URL": f"http://127.0.0.1:{free_port()}",
        "KNUCKLEID_API_KEY": "kid_x",
        "KNUCKLEID_CAMERA": mjpeg.url,
    }
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    with subprocess.Popen([sys.executable, "-c", program, "door"], env=variables, **pipes) as door:
        assert "No answer from" in door.stderr.readline()
        door.terminate()
        loaded = set(door.stdout.read().split())
    service = {"fastapi", "numba", "sqlalchemy", "knuckleid.recognition", "knuckleid.services"}
    assert door.returncode == 0 and "knuckleid.terminal.door" in loaded and not service & loaded


def test_the_check_says_what_works_and_what_to_mend(admin, variables, mjpeg, tmp_path):
    def check(*words, **changed):
        words = [COMMAND, "door", "--json", "--camera", mjpeg.url, *words]
        done = subprocess.run(words, env=variables | changed, capture_output=True, text=True)
        assert PASSWORD not in done.stdout + done.stderr
        found = [json.loads(line) for line in done.stdout.splitlines()]
        assert [it["part"] for it in found] == ["camera", "key", "clock", "live", "output"]
        assert done.returncode == (not all(it["works"] for it in found))
        return {it["part"]: it["detail"] for it in found if not it["works"]}

    touch = ["--command", f"touch {tmp_path}/opened"]
    faults = check("--open", *touch)
    assert "frames a second" in faults.pop("camera", "frames a second")  # on a busy machine
    assert not faults and (tmp_path / "opened").exists()
    (tmp_path / "opened").unlink()
    mjpeg.state = "cut"
    assert (
        check("--check", *touch).keys() == {"camera", "live"} and not (tmp_path / "opened").exists()
    )
    faults = check(
        "--check", "--relay", "17", KNUCKLEID_API_KEY=admin.key, GPIOZERO_PIN_FACTORY="none"
    )
    assert "--role door" in faults["key"] and "lgpio" in faults["output"]


def test_a_file_ends_the_terminal_and_what_is_set_up_wrongly_says_so(variables, tmp_path):
    video = cv2.VideoWriter(tmp_path / "a.avi", cv2.VideoWriter.fourcc(*"MJPG"), 10, (64, 48))
    for _ in range(10):
        video.write(np.zeros((48, 64, 3), np.uint8))
    video.release()
    (tmp_path / "notes").write_text("no video")
    for words, changed, status, message in (
        (["a.avi"], {}, 0, ""),
        (["notes"], {}, 1, "cannot be opened"),
        (["a.avi", "--relay", "17", "--command", "true"], {}, 1, "only one"),
        (["a.avi", "--lamp", "green=4"], {}, 1, "NAME=PIN"),
        (["a.avi"], {"KNUCKLEID_API_KEY": "kid_wrong"}, 1, "key is unknown"),
    ):
        options = {"env": variables | changed, "cwd": tmp_path, "capture_output": True}
        done = subprocess.run([COMMAND, "door", "--camera", *words], text=True, **options)
        assert (done.returncode, done.stdout) == (status, "") and message in done.stderr
