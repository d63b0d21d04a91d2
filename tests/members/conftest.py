import pytest

from tests.cli.conftest import command, variables  # noqa: F401
from tests.service import G


@pytest.fixture
def upload(admin):
    """Imports a list, and returns the report."""

    def send(content, **options):
        return admin.post(f"{G}/members", content=content, params=options).raise_for_status().json()

    return send
