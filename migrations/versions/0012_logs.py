"""The audit and system logs, what the dashboard counts, and the logo."""

import sqlalchemy as sa
from alembic import op

revision = "0012"
down_revision = "0011"


def _created_at() -> sa.Column[object]:
    return sa.Column("created_at", sa.DateTime(timezone=True), server_default=sa.func.now(), nullable=False)


def upgrade() -> None:
    op.add_column("audit", sa.Column("address", sa.Text))
    op.create_index("ix_audit_created_at", "audit", ["created_at"])
    op.create_table(
        "system_log",
        sa.Column("id", sa.BigInteger, sa.Identity(), nullable=False),
        _created_at(),
        sa.Column("level", sa.Text, nullable=False),
        sa.Column("source", sa.Text, nullable=False),
        sa.Column("message", sa.Text, nullable=False),
        sa.Column("trace", sa.Text),
        sa.Column("count", sa.Integer, nullable=False),
        sa.PrimaryKeyConstraint("id", name="pk_system_log"),
    )
    op.create_table(
        "run_figures",
        sa.Column("run_id", sa.Uuid, nullable=False),
        _created_at(),
        sa.Column("outcome", sa.Text, nullable=False),
        sa.Column("duration_ms", sa.Integer),
        sa.Column("input_tokens", sa.BigInteger, server_default="0", nullable=False),
        sa.Column("output_tokens", sa.BigInteger, server_default="0", nullable=False),
        sa.PrimaryKeyConstraint("run_id", name="pk_run_figures"),
    )
    op.create_index("ix_run_figures_created_at", "run_figures", ["created_at"])
    op.execute(
        "INSERT INTO run_figures (run_id, created_at, outcome) "
        "SELECT id, created_at, result ->> 'outcome' FROM runs WHERE result ->> 'outcome' IS NOT NULL"
    )
    op.create_table(
        "logos",
        sa.Column("place", sa.Text, nullable=False),
        sa.Column("digest", sa.Text, nullable=False),
        sa.Column("data", sa.LargeBinary, nullable=False),
        sa.PrimaryKeyConstraint("place", name="pk_logos"),
    )
