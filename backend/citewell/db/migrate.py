"""Bring the database up to this release."""

from pathlib import Path

from alembic import command
from alembic.config import Config as AlembicConfig
from alembic.runtime.migration import MigrationContext
from alembic.script import ScriptDirectory
from sqlalchemy import Connection, func, select, text

from citewell.core.errors import SetupError
from citewell.db.connection import Database

MIGRATION_LOCK = 0x436974_01


def alembic_config() -> AlembicConfig:
    packaged = Path(__file__).with_name("migrations")
    folder = packaged if packaged.is_dir() else Path(__file__).parents[3] / "migrations"
    config = AlembicConfig()
    config.set_main_option("script_location", str(folder).replace("%", "%%"))
    return config


async def migrate(database: Database) -> str:
    """All pending steps or none. Gives the revision that the database is then at."""
    async with database.engine.begin() as connection:
        await connection.execute(select(func.pg_advisory_xact_lock(MIGRATION_LOCK)))
        return await connection.run_sync(_upgrade)


def _upgrade(connection: Connection) -> str:
    config = alembic_config()
    current = MigrationContext.configure(connection).get_current_revision()
    known = [script.revision for script in ScriptDirectory.from_config(config).walk_revisions()]
    head = known[0]
    if current == head:
        return head
    if current is not None:
        if current not in known:
            raise SetupError(
                f"The database is at revision {current}, which a newer Citewell wrote; this one ends at {head}. "
                "Nothing was changed. Upgrade Citewell to open it, or restore a backup from before the upgrade."
            )
        # Running replicas read this table before each transaction, so they begin none beside the migration.
        connection.execute(text("LOCK TABLE alembic_version"))
    config.attributes["connection"] = connection
    command.upgrade(config, "head")
    return head
