import pytest

from tests.faults.machine import running_postgres


@pytest.fixture
def disk():
    """Where the database lies. None is the usual temporary folder."""


@pytest.fixture
def postgres(disk):
    with running_postgres(disk) as server:
        yield server


@pytest.fixture(params=["sqlite", pytest.param("postgres", marks=pytest.mark.postgres)])
def database_url(request, disk, tmp_path):
    if request.param == "postgres":
        return request.getfixturevalue("postgres").url
    return f"sqlite:///{(disk or tmp_path) / 'data' / 'knuckleid.db'}"
