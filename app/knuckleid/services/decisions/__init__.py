"""Identify and verify, and the rules and limits of a door."""
