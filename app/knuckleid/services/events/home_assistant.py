"""MQTT topics, and the discovery messages that make each door an event entity."""

import json

from knuckleid.schemas import Decision
from knuckleid.settings import Settings

_ATTRIBUTES = ("subject_id", "gallery", "operation", "reason")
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
    """A topic and its message. For a door with no name that is empty, which removes the entity."""
    node = settings.mqtt_topic.replace("/", "_")
    topic = f"{settings.mqtt_discovery_topic}/event/{node}/door_{number}/config"
    entity = {
        "name": name,
        "unique_id": f"{node}_door_{number}",
        "state_topic": door_topic(settings, number),
        "availability_topic": status_topic(settings),
        "event_types": list(Decision),
        "value_template": _TO_EVENT,
        "device": {"identifiers": [node], "name": "knuckleid"},
    }
    return topic, json.dumps(entity) if name else ""
