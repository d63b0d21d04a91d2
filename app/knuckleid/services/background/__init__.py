"""The work that no request waits for: training, deliveries and housekeeping."""
