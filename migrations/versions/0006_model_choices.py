"""The models that an admin has chosen."""

import sqlalchemy as sa
from alembic import op

revision = "0006"
down_revision = "0005"


def upgrade() -> None:
    op.create_table(
        "model_choices",
        sa.Column("role", sa.Text, primary_key=True),
        sa.Column("provider", sa.Text, nullable=False, server_default="local"),
        sa.Column("model", sa.Text, nullable=False),
        sa.Column("base_url", sa.Text),
        sa.Column("sealed_key", sa.Text),
        sa.Column("context_tokens", sa.Integer, nullable=False),
        sa.Column("calls_tools", sa.Boolean, nullable=False),
    )
    op.add_column("index_generations", sa.Column("provider", sa.Text, nullable=False, server_default="local"))
    for name in ("base_url", "sealed_key", "error"):
        op.add_column("index_generations", sa.Column(name, sa.Text))
