import pytest
from typer.testing import CliRunner

from knuckleid.cli.main import app


@pytest.fixture
def variables(service, tmp_path):
    return {
        "KNUCKLEID_URL": service.address,
        "KNUCKLEID_API_KEY": service.admin.key,
        "XDG_CONFIG_HOME": str(tmp_path / "config"),
    }


@pytest.fixture
def command(variables, tmp_path, monkeypatch):
    """Runs in an empty folder, against the service. A traceback fails the test."""
    monkeypatch.chdir(tmp_path)

    def run(*words, stdin=None, **changes):
        return CliRunner().invoke(app, words, stdin, variables | changes, catch_exceptions=False)

    return run
