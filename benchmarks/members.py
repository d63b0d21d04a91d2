"""How the time of `knuckleid import` grows with a member list, and what it costs a door.

    python benchmarks/members.py [--rows N] [--database-url URL]

It imports N rows and ten times as many, each into an empty gallery of one `knuckleid serve`. The
time is the whole command's. A door is timed alone, and beside a further import.
"""

import argparse
import json
import os
import statistics
import subprocess
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from harness import COMMAND, Server, serving

from knuckleid.recognition.synthetic import synthetic_image


def write_list(path: Path, rows: int) -> Path:
    lines = (
        f"{n:06},Member {n},{n % 200}:{n // 200},members;team {n % 9},"
        f"{2020 + n % 7}-{1 + n % 12:02}-{1 + n % 25:02},{13 + n % 16}.{1 + n % 11}.{2030 + n % 5}"
        for n in range(rows)
    )
    path.write_text("\n".join(["id,name,card,groups,valid_from,valid_until", *lines]))
    return path


def seconds(server: Server, gallery: str, *words: object) -> float:
    base = server.client.base_url
    server.client.post(base.join("/v1/galleries"), json={"name": gallery})
    variables = {
        "KNUCKLEID_URL": str(base.copy_with(path="/")),
        "KNUCKLEID_API_KEY": server.new_key("admin"),
        "KNUCKLEID_GALLERY": gallery,
    }
    start = time.perf_counter()
    command = [COMMAND, *map(str, words)]
    subprocess.run(command, env=os.environ | variables, check=True, stdout=subprocess.DEVNULL)
    return round(time.perf_counter() - start, 2)


def door_beside(server: Server, members: Path) -> dict[str, float]:
    """The milliseconds of an identify."""
    server.enrol("employee-1", [synthetic_image(1, 0)])
    probe, beside = synthetic_image(1, 1), []
    alone = [server.identify(probe)[1] for _ in range(300)]
    with ThreadPoolExecutor(1) as pool:
        importing = pool.submit(seconds, server, "default", "import", members)
        while not importing.done():
            beside.append(server.identify(probe)[1])
            time.sleep(0.02)
        importing.result()
    return {
        f"door_{name}_p{rank}_ms": round(statistics.quantiles(times, n=100)[rank - 1], 1)
        for name, times in (("alone", alone), ("beside", beside))
        for rank in (50, 99)
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, default=2000)
    parser.add_argument("--database-url", default="", help="of an empty PostgreSQL database")
    arguments = parser.parse_args()
    with (
        tempfile.TemporaryDirectory() as folder,
        serving(log_requests=False, database_url=arguments.database_url) as server,
    ):
        small = write_list(Path(folder, "small.csv"), arguments.rows)
        large = write_list(Path(folder, "large.csv"), 10 * arguments.rows)
        workbook = Path(folder, "large.xlsx")
        figures = {
            "small_seconds": seconds(server, "small", "import", small),
            "large_seconds": seconds(server, "large", "import", large),
            "large_again_seconds": seconds(server, "large", "import", large),
            "export_xlsx_seconds": seconds(server, "large", "export", workbook),
            "xlsx_again_seconds": seconds(server, "large", "import", workbook),
        }
        figures["times_as_long"] = round(figures["large_seconds"] / figures["small_seconds"], 1)
        print(json.dumps(figures | door_beside(server, large)))


if __name__ == "__main__":
    main()
