"""What the service does. A function that takes no connection opens its own transaction."""
