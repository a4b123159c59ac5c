"""Summaries, automatic titles, images in questions, and answers made again."""

import sqlalchemy as sa
from alembic import op

revision = "0007"
down_revision = "0006"


def upgrade() -> None:
    # A title from before may be one that a person gave.
    op.add_column("conversations", sa.Column("is_titled", sa.Boolean, nullable=False, server_default="true"))
    op.add_column("runs", sa.Column("replaces_id", sa.Uuid))
    op.add_column("runs", sa.Column("image_count", sa.Integer, nullable=False, server_default="0"))
    op.add_column("runs", sa.Column("image_text", sa.Text))
    op.add_column("runs", sa.Column("documents", sa.ARRAY(sa.Uuid), nullable=False, server_default="{}"))
    op.create_foreign_key("fk_runs_replaces_id", "runs", "runs", ["replaces_id"], ["id"], ondelete="CASCADE")
    op.create_index("ix_runs_replaces_id", "runs", ["replaces_id"])
    op.create_table(
        "run_images",
        sa.Column("run_id", sa.Uuid),
        sa.Column("number", sa.Integer),
        sa.Column("media_type", sa.Text, nullable=False),
        sa.Column("data", sa.LargeBinary, nullable=False),
        sa.PrimaryKeyConstraint("run_id", "number", name="pk_run_images"),
        sa.ForeignKeyConstraint(["run_id"], ["runs.id"], name="fk_run_images_run_id", ondelete="CASCADE"),
    )
    op.create_table(
        "summaries",
        sa.Column("conversation_id", sa.Uuid),
        sa.Column("last_run_id", sa.Uuid, nullable=False),
        sa.Column("text", sa.Text, nullable=False),
        sa.Column("documents", sa.ARRAY(sa.Uuid), nullable=False),
        sa.PrimaryKeyConstraint("conversation_id", name="pk_summaries"),
        sa.ForeignKeyConstraint(
            ["conversation_id"], ["conversations.id"], name="fk_summaries_conversation_id", ondelete="CASCADE"
        ),
        sa.ForeignKeyConstraint(["last_run_id"], ["runs.id"], name="fk_summaries_last_run_id", ondelete="CASCADE"),
    )
    op.create_index("ix_summaries_last_run_id", "summaries", ["last_run_id"])
