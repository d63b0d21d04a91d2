import getpass
import json
import os
import shutil
import socket
import subprocess
import time
from contextlib import contextmanager, suppress
from datetime import datetime

import jinja2
import pytest
from paho.mqtt.client import CallbackAPIVersion, Client

from knuckleid.clock import now
from knuckleid.schemas import Key
from knuckleid.services.events import home_assistant
from knuckleid.storage import tables
from tests.service import eventually, free_port, from_now

pytestmark = pytest.mark.broker

TOKEN_SECONDS = 6


class Broker:
    """Mosquitto, set to keep all that it can for subscribers who are away."""

    def __init__(self, folder):
        self.port, self._config = free_port(), folder / "mosquitto.conf"
        self._config.write_text(
            f"listener {self.port} 127.0.0.1\nallow_anonymous true\nuser {getpass.getuser()}\n"
            f"persistence true\npersistence_location {folder}/\nqueue_qos0_messages true\n"
        )

    def start(self):
        program = shutil.which("mosquitto", path=f"{os.environ['PATH']}:/usr/sbin")
        self._process = subprocess.Popen([program, "-c", self._config])
        eventually(self._listens)

    def stop(self):
        self._process.terminate()
        self._process.wait()

    def _listens(self):
        with suppress(OSError), socket.create_connection(("127.0.0.1", self.port)):
            return True

    @contextmanager
    def subscription(self, name):
        """Yields the messages so far. The same name takes up the same session again."""
        messages = []
        client = Client(CallbackAPIVersion.VERSION2, name, clean_session=False)
        client.on_message = lambda _client, _data, message: messages.append(message)
        client.connect("127.0.0.1", self.port)
        client.subscribe("#", qos=1)
        client.loop_start()
        try:
            eventually(lambda: any(each.payload == b"online" for each in messages))
            yield messages
        finally:
            client.disconnect()
            client.loop_stop()


@pytest.fixture
def broker(tmp_path):
    broker = Broker(tmp_path)
    broker.start()
    yield broker
    broker.stop()


@pytest.fixture
def service(broker, start):
    service = start(mqtt_url=f"mqtt://127.0.0.1:{broker.port}", token_seconds=TOKEN_SECONDS)
    service.admin.enrol(1)
    service.start_worker()
    return service


def events(messages, kind):
    payloads = [json.loads(m.payload) for m in messages if m.payload.startswith(b"{")]
    return [payload["data"] for payload in payloads if payload.get("type") == kind]


def test_a_door_is_discovered_and_its_match_is_not_retained(broker, service, admin):
    door = service.caller("door", "front-door")
    with broker.subscription("early") as messages:
        answer = door.identify(1).json()
        (match,) = eventually(lambda: events(messages, "decision.match"))
    assert (match["subject_id"], match["token"]) == ("employee-1", answer["token"])
    (topic,) = {each.topic for each in messages if b'"decision.match"' in each.payload}
    with broker.subscription("late") as retained:
        (config,) = eventually(lambda: [m for m in retained if m.topic.startswith("homeassistant")])
        entity = json.loads(config.payload)
        assert (entity["name"], entity["state_topic"]) == ("front-door", topic)
        admin.delete(f"/v1/keys/{match['key_id']}")
        eventually(lambda: any(m.topic == config.topic and not m.payload for m in retained))
    assert not events(retained, "decision.match")


def test_the_entitys_template_passes_a_fresh_match_only(settings):
    key = Key.model_construct(id=1, name="front-door", revoked_at=None)
    entity = json.loads(home_assistant.discovery(settings, key)[1])
    jinja = jinja2.Environment()
    jinja.filters["to_json"] = json.dumps
    jinja.globals |= {"as_datetime": datetime.fromisoformat, "now": now}

    def render(expires_at):
        data = {"subject_id": '"', "gallery": "default", "operation": "verify", "reason": None}
        payload = {"type": "decision.match", "data": data | {"expires_at": expires_at}}
        return jinja.from_string(entity["value_template"]).render(value_json=payload)

    assert json.loads(render(from_now(seconds=5)))["event_type"] == "match"
    assert render(from_now(seconds=-1)) == ""


def test_after_a_reconnect_changes_arrive_but_old_matches_do_not(broker, service, admin):
    door = service.caller("door")
    with broker.subscription("controller"):
        pass
    door.who(1, shot=3)  # the broker queues this one for the subscriber
    eventually(lambda: all(row.status == "delivered" for row in service.rows(tables.deliveries)))
    broker.stop()
    door.who(1, shot=4)  # and this one waits in the outbox
    admin.enrol(2)
    time.sleep(TOKEN_SECONDS)
    broker.start()
    with broker.subscription("controller") as messages:
        eventually(lambda: "employee-2" in str(events(messages, "samples.added")))
        fresh = door.identify(1, shot=5).json()
        eventually(lambda: events(messages, "decision.match"))
    assert [match["id"] for match in events(messages, "decision.match")] == [fresh["event_id"]]
