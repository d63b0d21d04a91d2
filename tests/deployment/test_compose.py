from pathlib import Path

import yaml

from knuckleid.storage.database import IDLE_FOR_DURABLE_WRITES, IDLE_FOR_THE_REST

COMPOSE = yaml.safe_load((Path(__file__).parents[2] / "docker-compose.yml").read_text())["services"]


def test_postgresql_has_connections_for_twice_the_four_replicas_of_the_manual():
    processes = 2 * 4 * 2 + 2  # two in each replica, the worker and its trainer
    allowed = int(COMPOSE["database"]["command"][-1].removeprefix("max_connections="))
    assert allowed >= processes * (IDLE_FOR_DURABLE_WRITES + IDLE_FOR_THE_REST + 4)


def test_the_container_that_trains_gives_way_to_those_that_answer_doors():
    assert COMPOSE["worker"]["cpu_shares"] * 8 <= COMPOSE["api"]["cpu_shares"]
