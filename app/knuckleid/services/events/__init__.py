"""Reading the audit log, and sending its events to webhooks and MQTT."""
