import getpass
import json
import os
import shutil
import socket
import subprocess
import time
from contextlib import contextmanager, suppress
from datetime import datetime, timedelta
from pathlib import Path

import jinja2
import pytest
import trustme
import yaml
from paho.mqtt.client import CallbackAPIVersion, Client

from knuckleid.clock import now
from knuckleid.services.events import home_assistant
from knuckleid.storage import tables
from tests.service import BLANK, G, eventually, free_port, from_now

pytestmark = pytest.mark.broker

TOKEN_SECONDS = 6
AUTOMATION = Path(__file__).parents[2] / "examples" / "home-assistant.yaml"


class Broker:
    """Mosquitto, set to keep all that it can for subscribers who are away."""

    def __init__(self, folder):
        self.port, self._config = free_port(), folder / "mosquitto.conf"
        self._config.write_text(
            f"listener {self.port} 127.0.0.1\nallow_anonymous true\nuser {getpass.getuser()}\n"
            f"persistence true\npersistence_location {folder}/\nqueue_qos0_messages true\n"
        )

    def restart(self, more=""):
        self.stop()
        self._config.write_text(self._config.read_text() + more)
        self.start()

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


def template_engine(clock=now):
    """Jinja with the few additions of Home Assistant's that our templates use."""
    jinja = jinja2.Environment()
    jinja.filters["to_json"] = json.dumps
    jinja.globals |= {"as_datetime": datetime.fromisoformat, "now": clock}
    return jinja


def test_a_door_keeps_its_entity_through_a_change_of_key_and_no_match_is_retained(
    broker, service, admin
):
    first = service.caller("door", "front-door").read("/v1/me")
    admin.delete(f"/v1/keys/{first['id']}")
    door = service.caller("door", "front-door")
    with broker.subscription("early") as messages:
        answer = door.identify(1).json()
        eventually(lambda: len(events(messages, "decision.match")) == 2)
    match, copy = events(messages, "decision.match")
    assert (match["subject_id"], match["token"]) == (
        "employee-1",
        answer["token"],
    ) and match == copy
    topic = f"knuckleid/doors/{first['id']}"
    found = {each.topic: each.qos for each in messages if b'"decision.match"' in each.payload}
    assert found == {topic: 1, f"{topic}/match": 0}
    with broker.subscription("late") as retained:
        (config,) = eventually(lambda: [m for m in retained if m.topic.startswith("homeassistant")])
        entity = json.loads(config.payload)
        assert (entity["name"], entity["state_topic"]) == ("front-door", topic)
        admin.delete(f"{G}/doors/front-door")
        eventually(lambda: any(m.topic == config.topic and not m.payload for m in retained))
    assert not events(retained, "decision.match")


def test_the_example_automation_opens_for_a_fresh_match_at_its_door_alone(broker, service, admin):
    door, other = service.caller("door", "front-door"), service.caller("door", "back-door")
    (automation,) = yaml.safe_load(AUTOMATION.read_text())
    (trigger,), (condition,) = automation["triggers"], automation["conditions"]
    assert trigger["topic"] == admin.read(f"{G}/doors/front-door")["mqtt_topic"] + "/match"
    with broker.subscription("home-assistant") as messages:
        door.verify("employee-1", finger=2), door.send_images(f"{G}/identify", BLANK)
        other.who(1, shot=3), admin.who(1, shot=4)
        answer = door.identify(1, shot=5).json()
        eventually(lambda: len(events(messages, "decision.match")) == 5)
    (heard,) = (json.loads(m.payload) for m in messages if m.topic == trigger["topic"])
    assert heard["data"]["token"] == answer["token"] and heard["data"]["live"] is False
    assert not any(b'"key_role": "admin"' in m.payload for m in messages if "/doors/" in m.topic)

    def opens(payload, seconds_later):
        at = datetime.fromisoformat(payload["timestamp"]) + timedelta(seconds=seconds_later)
        template = template_engine(lambda: at).from_string(condition["value_template"])
        return template.render(trigger={"payload_json": payload}).strip() == "True"

    assert opens(heard, 1) and not opens(heard, TOKEN_SECONDS)
    # Even if it were given a wider topic:
    everything = (json.loads(m.payload) for m in messages if b'"timestamp"' in m.payload)
    assert {each["id"] for each in everything if opens(each, 1)} == {heard["id"]}


def test_what_the_broker_refuses_is_not_delivered_and_is_sent_again(
    broker, start, tmp_path, caplog
):
    rights = tmp_path / "rights"
    rights.write_text("topic read #\ntopic write knuckleid/status\n")
    broker.restart(f"acl_file {rights}\n")
    service = start(mqtt_url=f"mqtt://127.0.0.1:{broker.port}", token_seconds=60)
    service.admin.enrol(1)
    service.caller("door").who(1)
    service.start_worker()

    def results():
        return {(row.status, row.last_result) for row in service.rows(tables.deliveries)}

    eventually(lambda: results() == {("pending", "Refused by the broker: Not authorized.")})
    assert "refuses messages to knuckleid/events" in caplog.text
    rights.write_text("topic #\n")
    broker.restart()
    eventually(lambda: results() == {("delivered", "Published.")}, seconds=40)


def test_mqtts_needs_a_trusted_authority_and_the_right_name(broker, start, tmp_path, caplog):
    authority, port, both = trustme.CA(), free_port(), tmp_path / "broker.pem"
    authority.cert_pem.write_to_path(tmp_path / "ca.pem")
    authority.issue_cert("localhost").private_key_and_cert_chain_pem.write_to_path(both)
    broker.restart(f"listener {port} 127.0.0.1\ncertfile {both}\nkeyfile {both}\n")
    for host, ca_file, cause in (
        ("localhost", None, "unable to get local issuer"),
        ("127.0.0.1", tmp_path / "ca.pem", "mismatch"),
    ):
        wary = start(mqtt_url=f"mqtts://{host}:{port}", ca_file=ca_file)
        wary.start_worker()
        eventually(lambda cause=cause: cause in caplog.text)
        wary.stop()
    service = start(mqtt_url=f"mqtts://localhost:{port}", ca_file=tmp_path / "ca.pem")
    service.start_worker()
    with broker.subscription("controller") as messages:
        service.admin.enrol(1)
        eventually(lambda: events(messages, "samples.added"))


def test_the_entitys_template_passes_a_fresh_match_only(settings):
    entity = json.loads(home_assistant.discovery(settings, 1, "front-door")[1])
    jinja = template_engine()

    def render(expires_at):
        data = {"subject_id": '"', "gallery": "default", "operation": "verify", "reason": None}
        payload = {
            "type": "decision.match",
            "data": data | {"expires_at": expires_at, "live": True},
        }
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
    assert {match["id"] for match in events(messages, "decision.match")} == {fresh["event_id"]}


def test_a_door_that_reports_has_a_sensor_for_being_online(broker, service, admin):
    door = service.caller("door", "front-door")
    with broker.subscription("watcher") as messages:
        door.post("/v1/galleries/default/heartbeat", json={})
        config = eventually(lambda: [m for m in messages if "binary_sensor" in m.topic])[0]
        sensor = json.loads(config.payload)

        def last(topic):
            return next((m.payload.decode() for m in messages[::-1] if m.topic == topic), None)

        def state():
            return jinja2.Template(sensor["value_template"]).render(
                value=last(sensor["state_topic"])
            )

        eventually(lambda: state() == "ON")
        service.change(tables.doors.update().values(last_seen_at=now().replace(year=2020)))
        eventually(lambda: state() == "OFF")
        admin.delete("/v1/galleries/default/doors/front-door")
        eventually(lambda: last(config.topic) == last(sensor["state_topic"]) == "")
