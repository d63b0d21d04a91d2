"""Who is exempt from the live check, and whether a decision's hand was live."""

import sqlalchemy as sa
from alembic import op

revision = "0006"
down_revision = "0005"


def upgrade() -> None:
    exempt = sa.Column("liveness_exempt", sa.Boolean(), nullable=False, server_default=sa.false())
    op.add_column("subjects", exempt)
    op.add_column("events", sa.Column("live", sa.Boolean()))
