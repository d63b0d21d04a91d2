"""Carries out the Dockerfile with no container engine: its folders lie under one of the test's."""

import json
import os
import re
import shlex
import shutil
import subprocess
from pathlib import Path

CHECKOUT = Path(__file__).parents[2]
BASE_PYTHON = "/usr/bin/python3"  # Debian's stands in for the base image's; any user can run it
_FOLDERS = re.compile(r"(?<![\w/])(?=/(?:src|opt/knuckleid|data|var/cache/knuckleid)\b)")


class Image:
    def __init__(self, root):
        self.root, self.folder, self.user, self.declared = root, root, {}, {}
        (root / "bin").mkdir()
        (root / "bin" / "python").symlink_to(BASE_PYTHON)
        self.variables = os.environ | {"PATH": f"{root}/bin:/usr/bin:/bin"}

    def build(self):
        text = (CHECKOUT / "Dockerfile").read_text().replace("\\\n", " ")
        for line in _FOLDERS.sub(str(self.root), text).splitlines():
            if line and not line.startswith("#"):
                self._carry_out(*line.split(maxsplit=1))

    def words(self, instruction):
        return json.loads(re.search(r"\[.*", self.declared[instruction])[0])

    def options(self, **variables):
        """For a subprocess that runs in the image."""
        return {"cwd": self.folder, "env": self.variables | variables, **self.user}

    def _carry_out(self, instruction, rest):
        match instruction:
            case "FROM":  # a stage's sources do not reach the next
                shutil.rmtree(self.root / "src", ignore_errors=True)
                self.folder = self.root
            case "WORKDIR":
                self.folder = Path(rest)
                self.folder.mkdir(exist_ok=True)
            case "COPY" if rest == ". .":
                self._copy_context()
            case "COPY":
                _, source, target = rest.split()
                assert source == target and Path(source).exists()
            case "RUN":
                subprocess.run(rest, shell=True, check=True, **self.options())
            case "ENV":
                pairs = shlex.split(rest.replace("$PATH", self.variables["PATH"]))
                self.variables |= dict(pair.split("=", 1) for pair in pairs)
            case "USER":
                user, group = map(int, rest.split(":"))
                self.user = {"user": user, "group": group, "extra_groups": []}
            case _:
                self.declared[instruction] = rest

    def _copy_context(self):
        for pattern in re.findall(r"^!(.*)", (CHECKOUT / ".dockerignore").read_text(), re.M):
            for path in CHECKOUT.glob(pattern):
                if path.is_dir():
                    ignore = shutil.ignore_patterns("__pycache__")
                    shutil.copytree(path, self.folder / path.name, ignore=ignore)
                else:
                    shutil.copy(path, self.folder)
