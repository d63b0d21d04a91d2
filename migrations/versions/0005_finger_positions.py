"""Which hand and finger a sample is. Earlier samples stay unknown, and match as before."""

import sqlalchemy as sa
from alembic import op

revision = "0005"
down_revision = "0004"


def upgrade() -> None:
    for table in ("samples", "vectors"):
        column = sa.Column("position", sa.SmallInteger(), nullable=False, server_default="0")
        op.add_column(table, column)
