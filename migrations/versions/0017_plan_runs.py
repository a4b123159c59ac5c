"""Plans' runs, whose steps are runs of their own."""

import sqlalchemy as sa
from alembic import op
from sqlalchemy.dialects.postgresql import JSONB

revision = "0017"
down_revision = "0016"


def upgrade() -> None:
    op.add_column("runs", sa.Column("is_plan", sa.Boolean, server_default="false", nullable=False))
    op.add_column("runs", sa.Column("parent_id", sa.Uuid))
    op.add_column("runs", sa.Column("report", JSONB))
    op.create_foreign_key("fk_runs_parent_id", "runs", "runs", ["parent_id"], ["id"], ondelete="CASCADE")
    op.create_index("ix_runs_parent_id", "runs", ["parent_id"])
    op.create_index("ix_runs_heartbeat_at", "runs", ["heartbeat_at"], postgresql_where=sa.text("status = 'running'"))
    op.alter_column("run_inputs", "fields", type_=sa.JSON)
    op.create_table(
        "plan_runs",
        sa.Column("id", sa.Uuid, nullable=False),
        sa.Column("plan_id", sa.Uuid, nullable=False),
        sa.Column("version", sa.Integer, nullable=False),
        sa.Column("parameters", sa.JSON, nullable=False),
        sa.Column("upload_key", sa.Text),
        sa.Column("caller", JSONB, nullable=False),
        sa.Column("asker", sa.Text),
        sa.Column("holder", sa.Text, nullable=False),
        sa.Column("sealed", sa.Text),
        sa.Column("told_in", sa.Uuid),
        sa.Column("called_by", sa.Uuid),
        sa.Column("depth", sa.Integer, nullable=False),
        sa.Column("budget_seconds", sa.Float, nullable=False),
        sa.Column("created_at", sa.DateTime(timezone=True), server_default=sa.func.now(), nullable=False),
        sa.Column("ended_at", sa.DateTime(timezone=True)),
        sa.Column("deleted_at", sa.DateTime(timezone=True)),
        sa.PrimaryKeyConstraint("id", name="pk_plan_runs"),
        sa.ForeignKeyConstraint(["id"], ["runs.id"], name="fk_plan_runs_id", ondelete="CASCADE"),
        sa.ForeignKeyConstraint(["told_in"], ["conversations.id"], name="fk_plan_runs_told_in", ondelete="SET NULL"),
    )
    op.create_index("ix_plan_runs_holder_ended_at", "plan_runs", ["holder", "ended_at"])
    for column in ("plan_id", "told_in", "called_by"):
        op.create_index(f"ix_plan_runs_{column}", "plan_runs", [column])
    op.create_table(
        "plan_run_steps",
        sa.Column("plan_run_id", sa.Uuid, nullable=False),
        sa.Column("step_id", sa.Text, nullable=False),
        sa.Column("run_id", sa.Uuid, nullable=False),
        sa.Column("attempts", sa.Integer, nullable=False),
        sa.Column("interruptions", sa.Integer, nullable=False),
        sa.Column("input", sa.JSON),
        sa.Column("seconds_before", sa.Float, nullable=False),
        sa.Column("is_void", sa.Boolean, nullable=False),
        sa.PrimaryKeyConstraint("plan_run_id", "step_id", name="pk_plan_run_steps"),
        sa.ForeignKeyConstraint(
            ["plan_run_id"], ["plan_runs.id"], name="fk_plan_run_steps_plan_run_id", ondelete="CASCADE"
        ),
        sa.ForeignKeyConstraint(["run_id"], ["runs.id"], name="fk_plan_run_steps_run_id", ondelete="CASCADE"),
    )
    op.create_index("ix_plan_run_steps_run_id", "plan_run_steps", ["run_id"])
