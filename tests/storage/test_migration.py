from concurrent.futures import ThreadPoolExecutor

import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext

from knuckleid.errors import SetupError
from knuckleid.services.installation import open_installation
from knuckleid.storage import galleries, tables


def test_the_migrations_build_the_declared_tables(settings):
    with open_installation(settings) as installation, installation.database.read() as db:
        assert compare_metadata(MigrationContext.configure(db), tables.metadata) == []


def test_starts_that_race_agree_on_one_schema_and_one_key(settings):
    def start(_):
        with open_installation(settings) as installation, installation.database.read() as db:
            return installation.digest_key, len(galleries.every(db))

    with ThreadPoolExecutor(4) as pool:
        ((_, count),) = set(pool.map(start, range(4)))
    assert count == 1


def test_a_newer_versions_database_is_refused(settings):
    with open_installation(settings) as installation, installation.database.write() as db:
        db.exec_driver_sql("UPDATE alembic_version SET version_num = '9999'")
    with pytest.raises(SetupError, match="newer version"), open_installation(settings):
        pass
