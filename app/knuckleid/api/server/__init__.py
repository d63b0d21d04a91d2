"""Processes, connections and thread pools."""
