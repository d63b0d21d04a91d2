"""What a door last reported, and the code that pairs a kiosk with it."""

import sqlalchemy as sa
from alembic import op

revision = "0004"
down_revision = "0003"


def upgrade() -> None:
    for name, kind in (
        ("last_seen_at", sa.DateTime()),
        ("fault", sa.Text()),
        ("pairing_digest", sa.LargeBinary()),
        ("pairing_expires_at", sa.DateTime()),
        ("pairing_key_id", sa.BigInteger().with_variant(sa.Integer(), "sqlite")),
    ):
        op.add_column("doors", sa.Column(name, kind))
