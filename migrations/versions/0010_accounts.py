"""Roles, profiles, API keys and outside identities."""

import sqlalchemy as sa
from alembic import op

revision = "0010"
down_revision = "0009"


def upgrade() -> None:
    op.alter_column("users", "password_hash", nullable=True)
    op.add_column("users", sa.Column("is_active", sa.Boolean, nullable=False, server_default=sa.true()))
    op.add_column("users", sa.Column("nickname", sa.Text))
    op.add_column("users", sa.Column("language", sa.Text))
    op.add_column("users", sa.Column("last_sign_in_at", sa.DateTime(timezone=True)))
    op.add_column("memberships", sa.Column("from_provider", sa.Boolean, nullable=False, server_default=sa.false()))
    op.create_table(
        "avatars",
        sa.Column("user_id", sa.Uuid),
        sa.Column("image", sa.LargeBinary, nullable=False),
        sa.PrimaryKeyConstraint("user_id", name="pk_avatars"),
        sa.ForeignKeyConstraint(["user_id"], ["users.id"], name="fk_avatars_user_id", ondelete="CASCADE"),
    )
    op.create_table(
        "editorships",
        sa.Column("user_id", sa.Uuid),
        sa.Column("collection_id", sa.Uuid),
        sa.PrimaryKeyConstraint("user_id", "collection_id", name="pk_editorships"),
        sa.ForeignKeyConstraint(["user_id"], ["users.id"], name="fk_editorships_user_id", ondelete="CASCADE"),
        sa.ForeignKeyConstraint(
            ["collection_id"], ["collections.id"], name="fk_editorships_collection_id", ondelete="CASCADE"
        ),
    )
    op.create_index("ix_editorships_collection_id", "editorships", ["collection_id"])
    op.create_table(
        "identities",
        sa.Column("issuer", sa.Text),
        sa.Column("subject", sa.Text),
        sa.Column("user_id", sa.Uuid, nullable=False),
        sa.Column("made_admin", sa.Boolean, nullable=False, server_default=sa.false()),
        sa.PrimaryKeyConstraint("issuer", "subject", name="pk_identities"),
        sa.ForeignKeyConstraint(["user_id"], ["users.id"], name="fk_identities_user_id", ondelete="CASCADE"),
    )
    op.create_index("ix_identities_user_id", "identities", ["user_id"])
    op.create_table(
        "api_keys",
        sa.Column("id", sa.Uuid),
        sa.Column("user_id", sa.Uuid, nullable=False),
        sa.Column("name", sa.Text, nullable=False),
        sa.Column("prefix", sa.Text, nullable=False),
        sa.Column("sha256", sa.Text, nullable=False),
        sa.Column("scopes", sa.ARRAY(sa.Text), nullable=False),
        sa.Column("created_at", sa.DateTime(timezone=True), nullable=False, server_default=sa.func.now()),
        sa.Column("expires_at", sa.DateTime(timezone=True)),
        sa.Column("last_used_at", sa.DateTime(timezone=True)),
        sa.PrimaryKeyConstraint("id", name="pk_api_keys"),
        sa.UniqueConstraint("sha256", name="uq_api_keys_sha256"),
        sa.ForeignKeyConstraint(["user_id"], ["users.id"], name="fk_api_keys_user_id", ondelete="CASCADE"),
    )
    op.create_index("ix_api_keys_user_id", "api_keys", ["user_id"])
