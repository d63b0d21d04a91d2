"""MQTT topics, and the discovery messages that give each door its entities."""

import json
from collections.abc import Mapping

from knuckleid.schemas import Decision, DoorStatus
from knuckleid.settings import Settings

_ATTRIBUTES = ("subject_id", "gallery", "operation", "reason", "live")
# Home Assistant fires an event for the JSON that this gives, and nothing for an empty result.
_TO_EVENT = (
    "{% set data = value_json.data %}"
    "{% if 'expires_at' not in data or as_datetime(data.expires_at) > now() %}"
    "{{ {'event_type': value_json.type.split('.')[1], "
    + ", ".join(f"'{name}': data.{name}" for name in _ATTRIBUTES)
    + "} | to_json }}{% endif %}"
)


def status_topic(settings: Settings) -> str:
    return f"{settings.mqtt_topic}/status"


def door_topic(settings: Settings, number: int) -> str:
    return f"{settings.mqtt_topic}/doors/{number}"


def discovery(settings: Settings, number: int, name: str | None) -> tuple[str, str]:
    """The topic and message of a door's event entity. With no name, it removes the entity."""
    fields = {
        "state_topic": door_topic(settings, number),
        "event_types": list(Decision),
        "value_template": _TO_EVENT,
    }
    return _entity(settings, "event", f"door_{number}", name, fields)


def online_sensor(
    settings: Settings, number: int, name: str | None, status: DoorStatus | None
) -> dict[str, str]:
    """The messages, by topic, of the sensor that says whether a door is online."""
    topic = f"{door_topic(settings, number)}/status"
    fields = {
        "state_topic": topic,
        "device_class": "connectivity",
        "value_template": f"{{{{ 'ON' if value == '{DoorStatus.ONLINE}' else 'OFF' }}}}",
    }
    label = f"{name} online" if name else None
    config = _entity(settings, "binary_sensor", f"door_{number}_online", label, fields)
    return dict([config, (topic, status or "")])


def _entity(
    settings: Settings, kind: str, key: str, name: str | None, fields: Mapping[str, object]
) -> tuple[str, str]:
    node = settings.mqtt_topic.replace("/", "_")
    entity = {
        "name": name,
        "unique_id": f"{node}_{key}",
        "availability_topic": status_topic(settings),
        "device": {"identifiers": [node], "name": "knuckleid"},
        **fields,
    }
    topic = f"{settings.mqtt_discovery_topic}/{kind}/{node}/{key}/config"
    return topic, json.dumps(entity) if name else ""
