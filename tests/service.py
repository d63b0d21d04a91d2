"""A real service on loopback, and short ways to call it."""

import os
import socket
import ssl
import sys
import threading
import time
from contextlib import ExitStack, contextmanager
from datetime import UTC, datetime, timedelta
from functools import cache
from pathlib import Path

import httpx
import numpy as np

from knuckleid.api.server.serving import serving_on_loopback
from knuckleid.recognition.capture.images import encode_crop
from knuckleid.recognition.synthetic import synthetic_image
from knuckleid.schemas import NewKey
from knuckleid.services import keys
from knuckleid.services.background.worker import working
from knuckleid.services.installation import open_installation
from knuckleid.settings import PREFIX
from knuckleid.storage.tables import doors

G = "/v1/galleries/default"
COMMAND = str(Path(sys.executable).with_name("knuckleid"))

BLANK = encode_crop(np.full((110, 220), 128, np.uint8))

image = cache(synthetic_image)


class Caller(httpx.Client):
    def __init__(self, address, key=None):
        super().__init__(
            base_url=address,
            headers={"Authorization": f"Bearer {key}"} if key else {},
            timeout=60,
            trust_env=False,
            verify=ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT),  # loading the roots takes 20 ms
        )
        self.key = key

    def send_images(self, path, *images, **options):
        return self.post(path, files=[("image", each) for each in images], **options)

    def enrol(self, finger, shots=(0, 1), subject=None, gallery=G):
        path = f"{gallery}/subjects/{subject or f'employee-{finger}'}/samples"
        return self.send_images(path, *(image(finger, shot) for shot in shots))

    def enrol_all(self, fingers, shots=(0, 1)):
        for finger in fingers:
            self.enrol(finger, shots).raise_for_status()

    def identify(self, finger, shot=5, gallery=G, **options):
        return self.send_images(f"{gallery}/identify", image(finger, shot), **options)

    def verify(self, subject, finger, shot=5, **options):
        return self.send_images(f"{G}/subjects/{subject}/verify", image(finger, shot), **options)

    def who(self, finger, shot=5, gallery=G):
        return self.identify(finger, shot, gallery).raise_for_status().json()["subject_id"]

    def read(self, path, **params):
        return self.get(path, params=params).raise_for_status().json()

    def items(self, path, **params):
        return self.read(path, **params)["items"]

    def train(self):
        return self.wait_for_training(self.post(f"{G}/trainings").raise_for_status().json())

    def wait_for_training(self, job):
        path = f"{G}/trainings/{job['id']}"
        eventually(lambda: self.read(path)["finished_at"], seconds=180)
        return self.read(path)


class Service:
    def __init__(self, installation, address, stack):
        self.installation, self.address, self._stack = installation, address, stack
        self.admin = self.caller("admin")

    def caller(self, role, name=None, *, accept_stills=True, **options):
        """Most tests send stills, so a door takes them unless it is told to keep its default."""
        key = keys.create(self.installation, None, NewKey(name=name or role, role=role, **options))
        if role == "door" and accept_stills:
            self.change(doors.update().where(doors.c.name == key.name).values(accept_stills=True))
        return self.using(key.key)

    def using(self, key):
        return self._stack.enter_context(Caller(self.address, key))

    def start_worker(self):
        self._stack.enter_context(working(self.installation, threading.Event()))

    def change(self, statement):
        """Change the database behind the service's back."""
        with self.installation.database.write() as db:
            db.execute(statement)

    def rows(self, table):
        with self.installation.database.read() as db:
            return db.execute(table.select()).all()

    def stop(self):
        self._stack.close()


@contextmanager
def start_service(settings):
    with ExitStack() as stack:
        installation = stack.enter_context(open_installation(settings))
        yield Service(installation, stack.enter_context(serving_on_loopback(settings)), stack)


def environment(settings):
    """For a process that is to use these settings."""
    chosen = settings.model_dump(exclude_defaults=True)
    return os.environ | {PREFIX + name.upper(): str(value) for name, value in chosen.items()}


def eventually(condition, seconds=20):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, "it never came true"
        time.sleep(0.05)
    return result


def problem(response):
    assert response.headers["content-type"] == "application/problem+json"
    assert response.json()["status"] == response.status_code
    return response.status_code, response.json()["code"]


def from_now(**offset):
    return (datetime.now(UTC) + timedelta(**offset)).isoformat()


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]
