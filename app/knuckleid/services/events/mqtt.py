"""Publishing events to an MQTT broker.

A match must never arrive late. So it is not retained, carries an expiry, and goes at QoS 0, which
nobody stores or sends again. A client is used for one connection only, so that it has nothing
left over to send on the next. To learn that a batch arrived, a status message follows it at
QoS 1: the broker reads a connection in order.
"""

import logging
import socket
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from urllib.parse import unquote

from paho.mqtt.client import Client, MQTTv5
from paho.mqtt.enums import CallbackAPIVersion
from paho.mqtt.packettypes import PacketTypes
from paho.mqtt.properties import Properties

from knuckleid.errors import UnavailableError
from knuckleid.schemas import EventType, Role
from knuckleid.services import keys
from knuckleid.services.events import home_assistant, outbox
from knuckleid.services.events.outbox import Message, SendResult
from knuckleid.services.installation import Installation
from knuckleid.settings import Settings

logger = logging.getLogger(__name__)

_BATCH = 100
_HEARTBEAT_SECONDS = 10
_KEY_EVENTS = (EventType.KEY_CREATED, EventType.KEY_REVOKED)


def publish(installation: Installation, stop: threading.Event) -> None:
    """Connect, and publish until told to stop or until the connection fails."""
    with _connection(installation.settings) as client:
        logger.info("Connected to the MQTT broker.")
        _announce_doors(installation, client)
        confirmed_at = 0.0
        while not stop.wait(outbox.POLL_SECONDS):
            if not client.is_connected():
                raise UnavailableError("The connection to the MQTT broker was lost.")
            if None in outbox.due_targets(installation):
                _send_batch(installation, client)
            elif time.monotonic() - confirmed_at > _HEARTBEAT_SECONDS:
                _confirm(installation.settings, client, outbox.SEND_SECONDS)
                confirmed_at = time.monotonic()


@contextmanager
def _connection(settings: Settings) -> Iterator[Client]:
    url = settings.mqtt_url
    assert url and url.host
    client = Client(CallbackAPIVersion.VERSION2, protocol=MQTTv5, reconnect_on_failure=False)
    if url.scheme == "mqtts":
        client.tls_set()
    if url.username:
        client.username_pw_set(unquote(url.username), unquote(url.password or ""))
    client.will_set(home_assistant.status_topic(settings), "offline", qos=1, retain=True)
    answers: list[str] = []
    answered = threading.Event()

    def on_connect(_client: Client, _data: object, _flags: object, code: object, _: object) -> None:
        answers.append(str(code))
        answered.set()

    client.on_connect = on_connect
    try:
        client.connect(url.host.strip("[]"), url.port or (8883 if url.scheme == "mqtts" else 1883))
    except OSError as error:
        raise UnavailableError(f"The MQTT broker cannot be reached: {error}") from None
    link = client.socket()
    assert isinstance(link, socket.socket)
    link.setsockopt(*outbox.ABORT_ON_CLOSE)
    client.loop_start()
    try:
        if not answered.wait(outbox.SEND_SECONDS) or answers != ["Success"]:
            raise UnavailableError(f"The MQTT broker did not accept us: {answers or 'no answer'}")
        yield client
    finally:
        # No farewell: it would wait behind unsent messages, and cancel the will.
        with suppress(OSError):
            link.shutdown(socket.SHUT_RD)
        client.loop_stop()
        link.close()


def _send_batch(installation: Installation, client: Client) -> None:
    settings = installation.settings
    claimed = outbox.claim(installation, None, _BATCH)
    if any(message.event.type in _KEY_EVENTS for message in claimed):
        _announce_doors(installation, client)
    # The broker counts a message's life in whole seconds.
    fresh = [message for message in claimed if message.seconds_left >= 1]
    outcomes = {message.delivery.id: SendResult(message) for message in claimed}
    try:
        for message in fresh:
            outcomes[message.delivery.id] = SendResult(message, "Not confirmed by the broker.")
            _send(settings, client, message)
        _confirm(settings, client, min([outbox.SEND_SECONDS, *(m.seconds_left for m in fresh)]))
        outcomes |= {each.delivery.id: SendResult(each, "Published.", True) for each in fresh}
    finally:
        outbox.settle(installation, list(outcomes.values()))


def _send(settings: Settings, client: Client, message: Message) -> None:
    event = message.event
    topic = f"{settings.mqtt_topic}/events"
    if event.operation and event.key_id and event.key_role is Role.DOOR:
        topic = home_assistant.door_topic(settings, event.key_id)
    lifetime = Properties(PacketTypes.PUBLISH)  # type: ignore[no-untyped-call]
    lifetime.MessageExpiryInterval = max(1, int(message.seconds_left))
    qos = 0 if event.type is EventType.MATCH else 1
    client.publish(topic, message.body(id=message.id), qos, retain=False, properties=lifetime)


def _confirm(settings: Settings, client: Client, seconds: float) -> None:
    status = client.publish(home_assistant.status_topic(settings), "online", qos=1, retain=True)
    with suppress(RuntimeError):  # paho's word for a connection that is down
        status.wait_for_publish(seconds)
        if status.is_published():
            return
    raise UnavailableError("The MQTT broker does not answer.")


def _announce_doors(installation: Installation, client: Client) -> None:
    for key in keys.every(installation, None):
        if key.role is Role.DOOR:
            topic, description = home_assistant.discovery(installation.settings, key)
            client.publish(topic, description, qos=1, retain=True)
