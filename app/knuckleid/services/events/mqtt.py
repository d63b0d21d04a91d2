"""Publishing events to an MQTT broker.

A match must never arrive late. So it is not retained and carries an expiry, and on the topic that
drives a lock it goes at QoS 0, which nobody stores or sends again. A client is used for one
connection only, so that it has nothing left over to send on the next.

All else goes at QoS 1, since only then does the broker say whether it took a message.
"""

import logging
import socket
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from urllib.parse import unquote

from paho.mqtt.client import Client, MQTTMessageInfo, MQTTv5
from paho.mqtt.enums import CallbackAPIVersion
from paho.mqtt.packettypes import PacketTypes
from paho.mqtt.properties import Properties
from paho.mqtt.reasoncodes import ReasonCode

from knuckleid.errors import UnavailableError
from knuckleid.schemas import EventType, Role
from knuckleid.services.events import home_assistant, outbox
from knuckleid.services.events.outbox import Message, SendResult
from knuckleid.services.heartbeats import status_of
from knuckleid.services.installation import Installation
from knuckleid.settings import Settings
from knuckleid.storage import doors, galleries, keys

logger = logging.getLogger(__name__)

_BATCH = 100
_HEARTBEAT_SECONDS, _STATUS_SECONDS = 10, 1
_CHANGING_DOORS = (EventType.KEY_CREATED, EventType.DOOR_DELETED, EventType.GALLERY_DELETED)
_DECISIONS = (EventType.MATCH, EventType.NO_MATCH, EventType.RETAKE)

DoorNumbers = dict[tuple[str | None, str | None], int]  # by the gallery's and the door's name


def publish(installation: Installation, stop: threading.Event) -> None:
    """Connect, and publish until told to stop or until the connection fails."""
    with _connection(installation.settings) as client:
        logger.info("Connected to the MQTT broker.")
        publisher = _Publisher(installation, client)
        publisher.announce_doors()
        next_heartbeat = next_statuses = 0.0
        while not stop.is_set():
            if not client.is_connected():
                raise UnavailableError("The connection to the MQTT broker was lost.")
            if time.monotonic() >= next_heartbeat:
                publisher.retain({home_assistant.status_topic(installation.settings): "online"})
                next_heartbeat = time.monotonic() + _HEARTBEAT_SECONDS
            if time.monotonic() >= next_statuses:
                publisher.announce_statuses()
                next_statuses = time.monotonic() + _STATUS_SECONDS
            if None in outbox.due_targets(installation):
                publisher.send_batch()
            stop.wait(outbox.POLL_SECONDS)


@contextmanager
def _connection(settings: Settings) -> Iterator[Client]:
    url = settings.mqtt_url
    assert url and url.host
    client = Client(CallbackAPIVersion.VERSION2, protocol=MQTTv5, reconnect_on_failure=False)
    if url.scheme == "mqtts":
        client.tls_set_context(outbox.tls_context(settings.ca_file))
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


class _Publisher:
    """Publishes on one connection, and reads the broker's answer to each message."""

    def __init__(self, installation: Installation, client: Client) -> None:
        self._installation, self._settings = installation, installation.settings
        self._client = client
        self._refusals: dict[int, str] = {}
        self._reported_topics: set[str] = set()
        self._statuses: dict[str, str] = {}  # as last published, by topic
        client.on_publish = self._note_answer

    def send_batch(self) -> None:
        claimed = outbox.claim(self._installation, None, _BATCH)
        outcomes = {message.delivery.id: SendResult(message) for message in claimed}
        try:
            if any(message.event.type in _CHANGING_DOORS for message in claimed):
                self.announce_doors()
            numbers, sent = self._door_numbers(), []
            # The broker counts a message's life in whole seconds.
            fresh = [message for message in claimed if message.seconds_left >= 1]
            seconds = min([outbox.SEND_SECONDS, *(message.seconds_left for message in fresh)])
            deadline = time.monotonic() + seconds
            for message in fresh:
                outcomes[message.delivery.id] = SendResult(message, "Not confirmed by the broker.")
                sent.append((message, *self._send(message, numbers)))
            for message, topic, receipt in sent:
                refusal = self._refusal(topic, receipt, deadline)
                result = f"Refused by the broker: {refusal}." if refusal else "Published."
                outcomes[message.delivery.id] = SendResult(message, result, not refusal)
        finally:
            outbox.settle(self._installation, list(outcomes.values()))

    def announce_doors(self) -> None:
        """Describe each door to Home Assistant, and remove those that are gone."""
        with self._installation.database.read() as db:
            names: dict[int, str | None] = {
                k.id: None for k in keys.every(db) if k.role == Role.DOOR
            }
        names |= {number: name for (_, name), number in self._door_numbers().items()}
        self.retain(dict(home_assistant.discovery(self._settings, *door) for door in names.items()))
        for number in [number for number, name in names.items() if name is None]:
            self.retain(home_assistant.online_sensor(self._settings, number, None, None))

    def announce_statuses(self) -> None:
        """Say of each door that has ever reported whether it is online, where that has changed."""
        with self._installation.database.read() as db:
            found = [door for door in doors.every(db) if door.last_seen_at]
        statuses: dict[str, str] = {}
        for door in found:
            if number := door.first_key_id:
                statuses |= home_assistant.online_sensor(
                    self._settings, number, door.name, status_of(door)
                )
        self.retain({it: text for it, text in statuses.items() if text != self._statuses.get(it)})
        self._statuses = statuses

    def retain(self, payloads: dict[str, str]) -> None:
        deadline = time.monotonic() + outbox.SEND_SECONDS
        receipts = {it: self._client.publish(it, payloads[it], 1, retain=True) for it in payloads}
        for topic, receipt in receipts.items():
            self._refusal(topic, receipt, deadline)

    def _door_numbers(self) -> DoorNumbers:
        with self._installation.database.read() as db:
            names = {gallery.id: gallery.name for gallery in galleries.every(db)}
            found = doors.every(db)
        return {(names.get(d.gallery_id), d.name): d.first_key_id for d in found if d.first_key_id}

    def _send(self, message: Message, numbers: DoorNumbers) -> tuple[str, MQTTMessageInfo]:
        event, body = message.event, message.body(id=message.id)
        lifetime = Properties(PacketTypes.PUBLISH)  # type: ignore[no-untyped-call]
        lifetime.MessageExpiryInterval = max(1, int(message.seconds_left))
        topic = f"{self._settings.mqtt_topic}/events"
        if event.type in _DECISIONS and (number := numbers.get((event.gallery, event.door))):
            topic = home_assistant.door_topic(self._settings, number)
            if event.type is EventType.MATCH:
                self._client.publish(f"{topic}/match", body, qos=0, properties=lifetime)
        return topic, self._client.publish(topic, body, qos=1, properties=lifetime)

    def _note_answer(
        self, _c: Client, _d: object, number: int, code: ReasonCode, _: object
    ) -> None:
        if code.is_failure:
            self._refusals[number] = str(code)

    def _refusal(self, topic: str, receipt: MQTTMessageInfo, deadline: float) -> str | None:
        """Wait for the broker's answer, and return its reason if it refused the message."""
        is_answered = False
        with suppress(RuntimeError):  # paho's word for a connection that is down
            receipt.wait_for_publish(max(0, deadline - time.monotonic()))
            is_answered = receipt.is_published()
        if not is_answered:
            raise UnavailableError("The MQTT broker does not answer.")
        refusal = self._refusals.pop(receipt.mid, None)
        if refusal and topic not in self._reported_topics:
            self._reported_topics.add(topic)
            logger.warning("The MQTT broker refuses messages to %s: %s.", topic, refusal)
        return refusal
