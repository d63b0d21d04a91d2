"""What the tests of backups and of key rotation share."""

import base64

from typer.testing import CliRunner

from knuckleid.cli.main import app
from knuckleid.services.installation import open_installation
from knuckleid.storage import tables
from tests.service import G, environment

KEY = base64.b64encode(bytes(range(32))).decode()
OTHER_KEY = base64.b64encode(bytes(range(32, 64))).decode()
METADATA = {"floor": None, "badge": 2**70, "note": 'Zoë said "hi"\n', "ratio": 0.1}


def changed(settings, **changes):
    return settings.model_copy(update=changes)


def run(settings, *words):
    return CliRunner().invoke(app, list(map(str, words)), env=environment(settings))


def succeed(settings, *words):
    result = run(settings, *words)
    assert result.exit_code == 0, (result.output, result.exception)
    return result.output


def refusal(settings, *words):
    result = run(settings, *words)
    assert (result.exit_code, result.stderr[:7]) == (1, "Error: "), result.exception
    return result.stderr


def populate(service):
    """Something in every table that a door's traffic fills."""
    admin = service.admin
    admin.enrol_all([1, 2, 3])
    details = {"name": "Night shift lead", "metadata": METADATA}
    admin.patch(f"{G}/subjects/employee-1", json=details).raise_for_status()
    admin.post(f"{G}/webhooks", json={"url": "http://127.0.0.1:9/unused"}).raise_for_status()
    door = service.caller("door")
    door.identify(1, 6, headers={"Idempotency-Key": "once"}).raise_for_status()
    door.verify("employee-2", 9).raise_for_status()


def decisions(admin):
    """With scores, for three who are enrolled and a stranger."""
    answers = (admin.identify(finger).raise_for_status().json() for finger in (1, 2, 3, 9))
    return [(a["decision"], a["subject_id"], a["score"], a["candidates"]) for a in answers]


def contents(settings):
    """Every row, decrypted, but for what a restore, a rotation or a running server adds."""
    added = {"generation", "backup.restored", "encryption.rotated"}
    with open_installation(settings) as installation, installation.database.read() as db:

        def plain(table, row):
            key = tuple(row[column] for column in table.primary_key)
            return {
                column.name: installation.cipher.open(column, key, row[column])
                if isinstance(column.type, tables.Sealed)
                else row[column]
                for column in table.c
            }

        return {
            table.name: [
                plain(table, row)
                for row in db.execute(table.select().order_by(*table.primary_key)).mappings()
                if row.get("type", row.get("name")) not in added
            ]
            for table in tables.metadata.sorted_tables
            if table is not tables.uptime
        }
