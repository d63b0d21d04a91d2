# Unlocks a door for a match. Put it in automations.yaml, with your own topic, door and lock.
# `knuckleid doors` shows a door's topic; add /match to it.
- alias: Open the front door for a known hand
  triggers:
    - trigger: mqtt
      topic: knuckleid/doors/2/match
      qos: 0
  conditions:
    # The topic has matches only. This also holds if it is mistyped, or the message is held up.
    - condition: template
      value_template: >-
        {% set event = trigger.payload_json %}
        {{ event.type == 'decision.match'
           and event.data.gallery == 'default'
           and event.data.door == 'front-door'
           and as_datetime(event.data.expires_at) > now() }}
  actions:
    - action: lock.unlock
      target:
        entity_id: lock.front_door
  mode: single
