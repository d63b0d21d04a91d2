"""Serving with uvicorn: the processes and their connections."""
