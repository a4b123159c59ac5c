"""What runs and summaries took from data sources."""

import sqlalchemy as sa
from alembic import op
from sqlalchemy.dialects.postgresql import JSONB

revision = "0009"
down_revision = "0008"


def upgrade() -> None:
    op.add_column("runs", sa.Column("data", JSONB, nullable=False, server_default="{}"))
    op.add_column("summaries", sa.Column("data", sa.ARRAY(sa.Text), nullable=False, server_default="{}"))
