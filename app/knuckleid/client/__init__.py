"""The Python client. It needs httpx and pydantic alone."""
