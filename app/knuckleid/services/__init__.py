"""What the service does. Each function here owns its transaction."""
