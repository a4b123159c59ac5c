"""Question sets, their runs and each question's result."""

import sqlalchemy as sa
from alembic import op
from sqlalchemy.dialects.postgresql import JSONB

revision = "0020"
down_revision = "0019"


def upgrade() -> None:
    op.create_table(
        "question_sets",
        sa.Column("id", sa.Uuid, nullable=False),
        sa.Column("name", sa.Text, nullable=False),
        sa.Column("description", sa.Text, nullable=False),
        sa.Column("created_at", sa.DateTime(timezone=True), server_default=sa.func.now(), nullable=False),
        sa.PrimaryKeyConstraint("id", name="pk_question_sets"),
        sa.UniqueConstraint("name", name="uq_question_sets_name"),
    )
    op.create_table(
        "set_questions",
        sa.Column("id", sa.Uuid, nullable=False),
        sa.Column("set_id", sa.Uuid, nullable=False),
        sa.Column("position", sa.BigInteger, sa.Identity(), nullable=False),
        sa.Column("form", JSONB, nullable=False),
        sa.PrimaryKeyConstraint("id", name="pk_set_questions"),
        sa.ForeignKeyConstraint(["set_id"], ["question_sets.id"], name="fk_set_questions_set_id", ondelete="CASCADE"),
    )
    op.create_index("ix_set_questions_set_id", "set_questions", ["set_id"])
    op.create_table(
        "set_runs",
        sa.Column("id", sa.Uuid, nullable=False),
        sa.Column("set_id", sa.Uuid, nullable=False),
        sa.Column("status", sa.Text, nullable=False),
        sa.Column("account_id", sa.Uuid),
        sa.Column("username", sa.Text),
        sa.Column("collections", sa.ARRAY(sa.Text)),
        sa.Column("settings", JSONB, nullable=False),
        sa.Column("proposal", JSONB),
        sa.Column("done", sa.Integer, nullable=False),
        sa.Column("total", sa.Integer, nullable=False),
        sa.Column("summary", JSONB),
        sa.Column("error", sa.Text),
        sa.Column("created_at", sa.DateTime(timezone=True), server_default=sa.func.now(), nullable=False),
        sa.Column("ended_at", sa.DateTime(timezone=True)),
        sa.PrimaryKeyConstraint("id", name="pk_set_runs"),
        sa.ForeignKeyConstraint(["set_id"], ["question_sets.id"], name="fk_set_runs_set_id", ondelete="CASCADE"),
    )
    op.create_index("ix_set_runs_set_id", "set_runs", ["set_id"])
    op.create_table(
        "set_results",
        sa.Column("run_id", sa.Uuid, nullable=False),
        sa.Column("position", sa.Integer, nullable=False),
        sa.Column("question", JSONB, nullable=False),
        sa.Column("result", JSONB),
        sa.PrimaryKeyConstraint("run_id", "position", name="pk_set_results"),
        sa.ForeignKeyConstraint(["run_id"], ["set_runs.id"], name="fk_set_results_run_id", ondelete="CASCADE"),
    )
