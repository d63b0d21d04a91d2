"""Short ways to hold a live presentation."""

import json
from contextlib import contextmanager

import cv2
import numpy as np
from websockets.exceptions import ConnectionClosed
from websockets.sync.client import connect

from knuckleid.image_limits import MAX_FRAME_BYTES
from tests.service import G


def empty_frame(width=320, height=240):
    return cv2.imencode(".jpg", np.full((height, width, 3), 128, np.uint8))[1].tobytes()


EMPTY = empty_frame()
LARGE = EMPTY.ljust(MAX_FRAME_BYTES, b"\0")


@contextmanager
def bare_socket(service, first, path=f"{G}/live"):
    with connect(service.address.replace("http", "ws") + path, proxy=None) as socket:
        socket.send(json.dumps(first) if isinstance(first, dict) else first)
        yield socket


def ending(socket):
    """The close code and the error's code, once every reply has been read."""
    error = None
    try:
        while True:
            error = json.loads(socket.recv(20))["error"]
    except ConnectionClosed as closed:
        return closed.rcvd and closed.rcvd.code, error and error["code"]
