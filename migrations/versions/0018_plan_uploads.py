"""The files that are handed in for a run of a plan."""

import sqlalchemy as sa
from alembic import op
from sqlalchemy.dialects.postgresql import JSONB

revision = "0018"
down_revision = "0017"


def upgrade() -> None:
    op.create_table(
        "plan_uploads",
        sa.Column("id", sa.Uuid, nullable=False),
        sa.Column("uploader", sa.Text),
        sa.Column("counted_for", sa.Text, nullable=False),
        sa.Column("run_id", sa.Uuid),
        sa.Column("expires_at", sa.DateTime(timezone=True)),
        sa.PrimaryKeyConstraint("id", name="pk_plan_uploads"),
        sa.ForeignKeyConstraint(["run_id"], ["runs.id"], name="fk_plan_uploads_run_id", ondelete="CASCADE"),
    )
    for column in ("counted_for", "run_id", "expires_at"):
        op.create_index(f"ix_plan_uploads_{column}", "plan_uploads", [column])
    op.create_table(
        "plan_upload_passages",
        sa.Column("id", sa.BigInteger, sa.Identity(), nullable=False),
        sa.Column("upload_id", sa.Uuid, nullable=False),
        sa.Column("file", sa.Text, nullable=False),
        sa.Column("heading", sa.ARRAY(sa.Text), nullable=False),
        sa.Column("page", sa.Integer),
        sa.Column("place", JSONB, nullable=False),
        sa.Column("text", sa.Text, nullable=False),
        sa.Column("terms", sa.Text, nullable=False),
        sa.PrimaryKeyConstraint("id", name="pk_plan_upload_passages"),
        sa.ForeignKeyConstraint(
            ["upload_id"], ["plan_uploads.id"], name="fk_plan_upload_passages_upload_id", ondelete="CASCADE"
        ),
    )
    op.create_index("ix_plan_upload_passages_upload_id", "plan_upload_passages", ["upload_id"])
