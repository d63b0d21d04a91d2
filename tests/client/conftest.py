import pytest

from knuckleid import Client


@pytest.fixture
def client(service):
    with Client(service.address, api_key=service.admin.key) as client:
        yield client
