"""Installed outside the checkout, where only what was packaged is at hand."""

import subprocess
import sys
import sysconfig
import venv
from pathlib import Path

import pytest

CHECKOUT = Path(__file__).parents[2]


def built_wheel(folder):
    subprocess.run([sys.executable, "-m", "build", "--outdir", folder, CHECKOUT], check=True)
    return next(folder.glob("*.whl"))


def git_url(_):
    return f"git+{CHECKOUT.as_uri()}"


@pytest.mark.slow
@pytest.mark.parametrize("source", [built_wheel, git_url])
def test_it_migrates_and_runs_the_demo(source, tmp_path):
    home = tmp_path / "venv"
    venv.create(home)
    pip = [sys.executable, "-m", "pip", "--python", home / "bin" / "python"]
    subprocess.run([*pip, "install", "--no-deps", source(tmp_path)], check=True)
    # The libraries are borrowed, to save minutes. The image's test installs them afresh.
    (packages,) = home.glob("lib/*/site-packages")
    (packages / "libraries.pth").write_text(sysconfig.get_path("purelib"))

    def run(program, *words):
        return subprocess.check_output([home / "bin" / program, *words], cwd=tmp_path, text=True)

    assert str(packages) in run("python", "-c", "import knuckleid; print(knuckleid.__file__)")
    (notices,) = packages.glob("knuckleid-*.dist-info/licenses/NOTICES.md")
    version = notices.parents[1].stem.removeprefix("knuckleid-")
    assert run("knuckleid", "--version") == f"knuckleid {version}\n"
    assert run("knuckleid", "keys", "create", "--role", "door", "--name", "gate").startswith("kid_")
    assert (tmp_path / "knuckleid-data" / "knuckleid.db").exists()
    assert "employee-3: match, employee-3" in run("knuckleid", "demo")
