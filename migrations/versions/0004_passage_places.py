"""Where a passage stands besides its page: the slide, the sheet and rows, or the file inside another."""

import sqlalchemy as sa
from alembic import op
from sqlalchemy.dialects.postgresql import JSONB

revision = "0004"
down_revision = "0003"


def upgrade() -> None:
    op.add_column("chunks", sa.Column("place", JSONB, nullable=False, server_default="{}"))
