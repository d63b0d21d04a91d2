"""Doors, groups and cards. Each door key becomes a door that admits everyone in good standing."""

from datetime import UTC, datetime

import sqlalchemy as sa
from alembic import op

revision = "0002"
down_revision = "0001"

ID = sa.BigInteger().with_variant(sa.Integer(), "sqlite")


def upgrade() -> None:
    for name in ("groups", "cards"):
        op.add_column("subjects", sa.Column(name, sa.JSON(), nullable=False, server_default="[]"))
    op.add_column("events", sa.Column("deleted_gallery", sa.Text()))
    op.create_table(
        "cards",
        sa.Column("digest", sa.LargeBinary(), primary_key=True),
        sa.Column("subject_key", ID, _part_of("subjects"), nullable=False, index=True),
    )
    # The counters were by claimed id, and held for 30 seconds. They begin again, by subject.
    op.drop_table("attempts")
    op.create_table(
        "attempts",
        sa.Column("digest", sa.LargeBinary(), primary_key=True),
        sa.Column("subject_key", ID, _part_of("subjects"), index=True),
        sa.Column("failures", sa.Integer(), nullable=False),
        sa.Column("until", sa.DateTime(), nullable=False),
    )
    doors = op.create_table(
        "doors",
        sa.Column("id", ID, primary_key=True),
        sa.Column("gallery_id", ID, _part_of("galleries"), nullable=False),
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("time_zone", sa.Text()),
        sa.Column("rules", sa.JSON()),
        sa.Column("accept_stills", sa.Boolean(), nullable=False, server_default=sa.false()),
        sa.Column("tell_name_and_card", sa.Boolean(), nullable=False, server_default=sa.true()),
        sa.Column("first_key_id", ID),
        sa.Column("created_at", sa.DateTime(), nullable=False),
        sa.UniqueConstraint("gallery_id", "name"),
        sqlite_autoincrement=True,
    )
    _make_doors(op.get_bind(), doors)


def _part_of(table: str) -> sa.ForeignKey:
    return sa.ForeignKey(f"{table}.id", ondelete="CASCADE")


def _make_doors(db: sa.Connection, doors: sa.Table) -> None:
    """Of two valid keys with one name, the older is renamed and becomes a door of its own.

    They may be at different doors, and each has had its own MQTT topic. As one door, a match at
    either would open both.
    """
    keys = sa.Table("api_keys", sa.MetaData(), autoload_with=db)
    gallery_ids = dict(db.execute(sa.text("SELECT name, id FROM galleries")).all())
    now = datetime.now(UTC).replace(tzinfo=None)
    unrevoked = db.execute(keys.select().where(keys.c.revoked_at.is_(None))).all()
    names, taken = {key.name for key in unrevoked}, set()

    def is_valid(key: sa.Row) -> bool:
        return key.expires_at is None or key.expires_at > now

    for key in sorted(unrevoked, key=lambda key: (is_valid(key), key.id), reverse=True):
        change, name = keys.update().where(keys.c.id == key.id), key.name
        if key.galleries == []:  # its galleries have been deleted
            db.execute(change.values(revoked_at=now))
        if key.role != "door":
            continue
        if is_valid(key) and any((gallery, name) in taken for gallery in key.galleries):
            while name in names:
                name = f"{name}-{key.id}"[-200:]
            names.add(name)
            db.execute(change.values(name=name))
        for gallery in key.galleries:
            if gallery in gallery_ids and (gallery, name) not in taken:
                taken.add((gallery, name))
                door = {"name": name, "first_key_id": key.id, "created_at": key.created_at}
                db.execute(doors.insert().values(gallery_id=gallery_ids[gallery], **door))
