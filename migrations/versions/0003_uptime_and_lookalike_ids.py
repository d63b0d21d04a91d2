"""Uptime, earlier consents, suspension by a list, and what finds an id however it is typed."""

from datetime import UTC, datetime

import sqlalchemy as sa
from alembic import op

from knuckleid.text import canonical, searchable

revision = "0003"
down_revision = "0002"

ID = sa.BigInteger().with_variant(sa.Integer(), "sqlite")


def upgrade() -> None:
    for name, kind, default in (
        ("missing_from_list", sa.Boolean(), sa.false()),
        ("canonical_id", sa.Text(), ""),
        ("earlier_consents", sa.JSON(), "[]"),
    ):
        op.add_column("subjects", sa.Column(name, kind, nullable=False, server_default=default))
    _respell_subjects(op.get_bind())
    op.create_index(None, "subjects", ["gallery_id", "canonical_id"])
    op.add_column("erasures", sa.Column("id_digest", sa.LargeBinary()))
    op.create_index(None, "erasures", ["id_digest"])
    uptime = op.create_table(
        "uptime",
        sa.Column("id", ID, primary_key=True),
        sa.Column("began_at", sa.DateTime(), nullable=False),
        sa.Column("ended_at", sa.DateTime(), nullable=False),
        sqlite_autoincrement=True,
    )
    # Nothing tells when the service was down before, so all counts up to its last event.
    now = datetime.now(UTC).replace(tzinfo=None)
    at = sa.table("events", sa.column("at", sa.DateTime())).c.at
    last = op.get_bind().scalar(sa.select(sa.func.max(at)).where(at <= now))
    op.bulk_insert(uptime, [{"began_at": datetime(1800, 1, 1), "ended_at": last or now}])


def _respell_subjects(db: sa.Connection) -> None:
    change = "UPDATE subjects SET canonical_id = :canonical, search_text = :words WHERE id = :key"
    values = [
        {"key": key, "canonical": canonical(given), "words": searchable(f"{given} {name or ''}")}
        for key, given, name in db.execute(sa.text("SELECT id, external_id, name FROM subjects"))
    ]
    if values:
        db.execute(sa.text(change), values)
