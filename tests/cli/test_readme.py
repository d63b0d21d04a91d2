import json
import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

from tests.service import COMMAND

ROOT = Path(__file__).parents[2]


@pytest.mark.slow
def test_the_readmes_examples_work(service, tmp_path):
    text = (ROOT / "README.md").read_text().replace("http://127.0.0.1:8000", service.address)
    _, shell, python = re.findall(r"```\w+\n(.*?)```", text, re.DOTALL)
    variables = os.environ | {"KEY": service.admin.key, "no_proxy": "127.0.0.1"}

    def output_of(*words):
        return subprocess.check_output(words, cwd=tmp_path, env=variables, text=True)

    printed = output_of("bash", "-ec", shell.replace(".venv/bin/knuckleid", COMMAND))
    answer = json.loads(printed[printed.index('{"decision"') :])
    assert (answer["decision"], answer["subject_id"]) == ("match", "employee-1")
    assert output_of(sys.executable, "-c", python) == "employee-1\n"


@pytest.mark.parametrize(
    "page", ["README.md", *sorted(ROOT.glob("docs/*.md"))], ids=os.path.basename
)
def test_links_between_pages_lead_somewhere(page):
    page = ROOT / page
    for target, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text()):
        linked = page.parent / target if target else page
        assert linked.exists()
        if anchor:
            headings = re.findall(r"^#+ (.*)", linked.read_text(), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", h).lower().replace(" ", "-") for h in headings]
