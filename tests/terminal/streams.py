"""Real MJPEG and RTSP servers on loopback, whose streams can be cut, stalled and frozen."""

import subprocess
import threading
import time
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from itertools import cycle
from pathlib import Path

import cv2
import numpy as np

from tests.service import free_port

PASSWORD = "s3cret"


class MjpegCamera:
    """Films `scene()`, which gives BGR pixels, with a sensor's noise."""

    def __init__(self, scene, rate=12):
        self.scene, self._rate = scene, rate
        self.state = "live"  # or "cut", "stalled" or "frozen"
        self._noise = np.random.default_rng(0).integers(0, 4, (5, *scene().shape), np.uint8)
        camera = self

        class Handler(BaseHTTPRequestHandler):
            def do_GET(self):
                if camera.state != "cut":
                    self.wfile.write(
                        b"HTTP/1.0 200 OK\r\n"
                        b"Content-Type: multipart/x-mixed-replace; boundary=frame\r\n\r\n"
                    )
                    with suppress(ConnectionError):
                        camera._stream(self.wfile)

        self._server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
        self.url = f"http://viewer:{PASSWORD}@127.0.0.1:{self._server.server_port}/door"
        threading.Thread(target=self._server.serve_forever, args=[0.05]).start()

    def close(self):
        self.state = "cut"
        self._server.shutdown()
        self._server.server_close()

    def _stream(self, file):
        jpeg, due = None, time.monotonic()
        for noise in cycle(self._noise):
            if self.state == "cut":
                return
            if self.state != "frozen" or not jpeg:
                noisy = cv2.add(self.scene(), noise)
                jpeg = cv2.imencode(".jpg", noisy, [cv2.IMWRITE_JPEG_QUALITY, 92])[1].tobytes()
            if self.state != "stalled":
                head = b"--frame\r\nContent-Type: image/jpeg\r\nContent-Length: %d\r\n\r\n"
                file.write(head % len(jpeg) + jpeg + b"\r\n")
            due = max(due + 1 / self._rate, time.monotonic())
            time.sleep(max(0, due - time.monotonic()))


@contextmanager
def rtsp_relay(mjpeg, port=None):
    """Yields the URL at which GStreamer serves that camera as H.264, and the process."""
    port, script = port or free_port(), Path(__file__).with_name("rtsp_server.py")
    words = ["/usr/bin/python3", "-I", script, mjpeg.url, str(port), PASSWORD]
    with subprocess.Popen(words, stdout=subprocess.PIPE, env={"no_proxy": "*"}) as process:
        try:
            assert process.stdout.readline()
            yield f"rtsp://viewer:{PASSWORD}@127.0.0.1:{port}/door", process
        finally:
            process.kill()
