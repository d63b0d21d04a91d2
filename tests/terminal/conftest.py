from contextlib import ExitStack, closing

import pytest
from gpiozero import Device
from gpiozero.pins.mock import MockFactory, MockPWMPin

from tests.terminal.hardware import KEY, Line


@pytest.fixture
def stack():
    with ExitStack() as stack:
        yield stack


@pytest.fixture
def pins(monkeypatch):
    with closing(MockFactory(pin_class=MockPWMPin)) as factory:
        factory.reset()
        monkeypatch.setattr(Device, "pin_factory", factory)
        yield factory


@pytest.fixture
def line():
    with closing(Line()) as line:
        yield line


@pytest.fixture
def key_file(tmp_path):
    (tmp_path / "osdp.key").write_text(KEY.hex() + "\n")
    return tmp_path / "osdp.key"
