import signal
import time
from contextlib import ExitStack, closing

import cv2
import httpx
import numpy as np
import pytest

from knuckleid.terminal import camera as camera_module
from knuckleid.terminal.camera import Camera
from knuckleid.terminal.motion import MotionDetector, sample
from knuckleid.terminal.sources import CameraError, Source
from tests.service import eventually
from tests.terminal.streams import PASSWORD, MjpegCamera, rtsp_relay

ROOM = cv2.resize(np.random.default_rng(1).integers(60, 200, (6, 8, 3), np.uint8), (320, 240))


def with_patch(level):
    pixels = ROOM.copy()
    pixels[60:180, 100:220] = level
    return pixels


class Watched:
    def __init__(self, stack, address):
        self.faults = [None]
        self.camera = stack.enter_context(Camera(Source(address), self.faults.append))

    def sees(self, level):
        frame = self.camera.frame()
        return frame and abs(int(frame.pixels[120, 160, 0]) - level) < 10

    def reports(self, words):
        return eventually(lambda: words in (self.faults[-1] or ""), seconds=40)


@pytest.fixture
def mjpeg(stack):
    return stack.enter_context(closing(MjpegCamera(lambda: with_patch(20))))


def test_motion_is_a_thing_that_moves_however_slowly_and_not_noise_or_light():
    detector, noise = MotionDetector(), np.random.default_rng(0)
    for gain in (1, 1, 0.9, 1.2, 0.6):
        noisy = (ROOM * gain + noise.normal(0, 8, ROOM.shape)).clip(0, 255).astype(np.uint8)
        assert not detector.sees_motion(sample(noisy))
    creeping = (np.roll(with_patch(250), pixels, axis=1) for pixels in range(12))
    assert detector.sees_motion(sample(next(creeping)))
    assert any(detector.sees_motion(sample(pixels)) for pixels in creeping)


@pytest.mark.parametrize(
    "address",
    [
        "rtsp://admin:s3cret@cam:554/live",
        "rtsp://admin:a@s3cret@cam/live",
        "rtsp://admin:s3cret/#?@cam/live",
        "rtsp://cam/user=admin_password=s3cret_channel=1",
        "http://cam/video.cgi?user=admin&pwd=a@s3cret",
        "admin:s3cret@cam/live",
    ],
)
def test_an_address_prints_without_its_password(address):
    assert "s3cret" not in f"{Source(address)} {Source(address)!r}"


def test_what_can_be_no_camera_is_refused_at_once():
    with pytest.raises(CameraError, match="no device, no URL and no file"):
        Camera(Source("vidoe.mp4"), print)


def test_a_file_plays_at_its_own_pace_and_ends(stack, tmp_path):
    video = cv2.VideoWriter(tmp_path / "a.avi", cv2.VideoWriter.fourcc(*"MJPG"), 10, (320, 240))
    for level in [20] * 4 + [250] * 4:
        video.write(with_patch(level))
    video.release()
    started, watched = time.monotonic(), Watched(stack, str(tmp_path / "a.avi"))
    eventually(lambda: watched.camera.has_ended)
    assert time.monotonic() - started >= 0.7 and not any(watched.faults)


@pytest.mark.slow
def test_an_mjpeg_camera_that_is_cut_stalled_or_frozen_is_reported_and_gives_no_old_frame(
    stack, mjpeg, monkeypatch, capfd
):
    monkeypatch.setattr(camera_module, "_REPEATED_SECONDS", 0.5)
    monkeypatch.setattr(camera_module, "_FROZEN_SECONDS", 1)
    watched = Watched(stack, mjpeg.url)
    eventually(lambda: watched.sees(20))
    for level, state, words in (
        (80, "cut", "cannot be opened"),
        (160, "stalled", "stopped sending"),
        (240, "frozen", "frozen"),
    ):
        mjpeg.state = state
        watched.reports(words)
        assert watched.camera.frame(seconds=0.3) is None
        mjpeg.scene, mjpeg.state = lambda level=level: with_patch(level), "live"
        eventually(lambda level=level: watched.sees(level) and not watched.faults[-1])
    assert PASSWORD not in str([watched.faults, capfd.readouterr()])


@pytest.mark.rtsp
def test_an_rtsp_camera_that_is_cut_or_hangs_is_reported_and_found_again(stack, mjpeg, capfd):
    with rtsp_relay(mjpeg) as (url, server):
        with ExitStack() as briefly:
            Watched(briefly, url.replace(PASSWORD, f"not-{PASSWORD}")).reports("password")
        watched = Watched(stack, url)
        eventually(lambda: watched.sees(20))
        server.send_signal(signal.SIGSTOP)
        watched.reports("stopped sending")
        assert watched.camera.frame(seconds=0.3) is None
        mjpeg.scene = lambda: with_patch(120)
        server.send_signal(signal.SIGCONT)
        eventually(lambda: watched.sees(120))
    watched.reports("cannot be opened")
    mjpeg.scene = lambda: with_patch(240)
    with rtsp_relay(mjpeg, httpx.URL(url).port):
        eventually(lambda: watched.sees(240) and not watched.faults[-1])
    assert PASSWORD not in str([watched.faults, capfd.readouterr()])
