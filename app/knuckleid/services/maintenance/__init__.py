"""Backups, key rotation and housekeeping."""
