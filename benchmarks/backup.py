"""Backup, restore and key rotation, against a plain copy of as many bytes.

    python benchmarks/backup.py 100 100000 [--postgres URL]

One synthetic sample is stored that many times, each as a subject of its own: none of the commands
looks inside a sample. With --postgres, the URL of an empty database, the backup of the one size
given is restored there, and that database is then backed up and rotated. 100,000 samples need
about 25 GB of disk.
"""

import argparse
import json
import os
import shutil
import subprocess
import tempfile
import time
from contextlib import suppress
from pathlib import Path

import psutil
from harness import COMMAND, serving

from knuckleid.recognition.synthetic import synthetic_image
from knuckleid.services.installation import open_installation
from knuckleid.settings import Settings
from knuckleid.storage import samples, subjects, tables, vectors

GALLERY_ID = 1
BATCH = 1000


def fill(folder: Path, size: int) -> None:
    with serving(data_dir=folder) as server:
        server.enrol("employee-0", [synthetic_image(0, 0)])
    with open_installation(Settings(data_dir=folder, database_url=None)) as installation:
        database, cipher = installation.database, installation.cipher
        with database.read() as db:
            data, row = (db.execute(t.select()).one() for t in (tables.sample_data, tables.vectors))
        crop = cipher.open(samples.CROP, (1,), data.crop)
        template = cipher.open(samples.TEMPLATE, (1,), data.template)
        vector = cipher.open(vectors.CONTENT, (row.model_id, 1), row.content)
        for start in range(1, size, BATCH):
            with database.write(durable=False) as db:
                for number in range(start, min(start + BATCH, size)):
                    subject = subjects.create(db, GALLERY_ID, f"employee-{number}")
                    facts = {"image_digest": number.to_bytes(32), "quality": {}}
                    sample = samples.add(db, cipher, subject, crop, template, **facts)
                    vectors.add(db, cipher, row.model_id, [(sample.id, subject.id, vector)])


def timed(variables: dict[str, str], *words: str | Path) -> dict[str, float]:
    started, peak = time.monotonic(), 0
    with psutil.Popen([COMMAND, *words], env=variables, stdout=subprocess.DEVNULL) as process:
        while process.poll() is None:
            with suppress(psutil.NoSuchProcess):
                peak = max(peak, process.memory_info().rss)
            time.sleep(0.05)
    if process.returncode:
        raise RuntimeError(f"{words[0]} failed.")
    return {"seconds": round(time.monotonic() - started, 1), "peak_mb": round(peak / 1e6)}


def seconds_to_copy(file: Path) -> float:
    started = time.monotonic()
    with Path(shutil.copy(file, file.with_name("copy"))).open("rb") as copy:
        os.fsync(copy.fileno())
    seconds = time.monotonic() - started
    Path(copy.name).unlink()
    return round(seconds, 2)


def measure(folder: Path, size: int, postgres: str | None) -> dict[str, object]:
    fill(folder, size)
    file = folder / "backup"
    source = {"KNUCKLEID_DATA_DIR": str(folder)}
    target = source | {"KNUCKLEID_DATABASE_URL": postgres or f"sqlite:///{folder}/restored.db"}
    figures: dict[str, object] = {"samples": size, "backup": timed(source, "backup", file)}
    (folder / "knuckleid.db").unlink()
    figures["file_mb"] = round(file.stat().st_size / 1e6)
    figures["copy_seconds"] = seconds_to_copy(file)
    figures["restore"] = timed(target, "restore", file)
    if postgres:
        file.unlink()
        figures["backup"] = timed(target, "backup", file)
    return figures | {"rotate": timed(target, "rotate-key")}


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sizes", type=int, nargs="+")
    parser.add_argument("--postgres", metavar="URL")
    arguments = parser.parse_args()
    for size in arguments.sizes:
        with tempfile.TemporaryDirectory() as folder:
            print(json.dumps(measure(Path(folder), size, arguments.postgres)), flush=True)
