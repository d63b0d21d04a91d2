import os
import uuid
from contextlib import ExitStack

import pytest
from sqlalchemy import create_engine, make_url

from knuckleid.settings import PREFIX, Settings
from tests.processes import serving
from tests.service import start_service


def pytest_addoption(parser):
    parser.addoption("--postgres", metavar="URL", help="use this PostgreSQL server, not SQLite")
    parser.addoption("--no-skips", action="store_true", help="fail a test that is skipped")


def pytest_configure():
    # A developer's own settings could name a real database.
    for name in [name for name in os.environ if name.startswith(PREFIX)]:
        del os.environ[name]


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item):
    return _skip_as_failure((yield), item.config)


@pytest.hookimpl(wrapper=True)
def pytest_make_collect_report(collector):
    return _skip_as_failure((yield), collector.config)


def _skip_as_failure(report, config):
    if report.skipped and config.getoption("--no-skips"):
        report.outcome = "failed"
    return report


@pytest.fixture
def database_url(request, tmp_path):
    """An empty database. Every test that needs one gets it here."""
    server = request.config.getoption("--postgres")
    if server is None:
        yield f"sqlite:///{tmp_path / 'data' / 'knuckleid.db'}"
        return
    url, name = make_url(server).set(drivername="postgresql+psycopg"), f"test_{uuid.uuid4().hex}"
    engine = create_engine(url, isolation_level="AUTOCOMMIT")
    with engine.connect() as db:
        db.exec_driver_sql(f"CREATE DATABASE {name}")
    yield url.set(database=name).render_as_string(hide_password=False)
    with engine.connect() as db:
        db.exec_driver_sql(f"DROP DATABASE {name} WITH (FORCE)")
    engine.dispose()


@pytest.fixture
def settings(database_url, tmp_path):
    return Settings(
        data_dir=tmp_path / "data",
        database_url=database_url,
        auto_train=False,
        training_delay_seconds=0,
        training_niceness=0,  # else it starves while other tests run
    )


@pytest.fixture
def start(settings):
    """Starts a service. A second call starts a replica, on the same database."""
    with ExitStack() as stack:
        yield lambda **changes: stack.enter_context(
            start_service(Settings(**settings.model_dump() | changes))
        )


@pytest.fixture
def serve(settings, tmp_path):
    """Like `start`, but a real `knuckleid serve`. It returns at once; its `admin` waits."""
    with ExitStack() as stack:
        yield lambda *words, **changes: stack.enter_context(
            serving(Settings(**settings.model_dump() | changes), tmp_path, *words)
        )


@pytest.fixture
def service(start):
    return start()


@pytest.fixture
def admin(service):
    return service.admin
