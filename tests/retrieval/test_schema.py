import importlib
import pkgutil

from alembic.autogenerate import compare_metadata
from alembic.runtime.migration import MigrationContext

import citewell.db
from citewell.db.base import Table


def differences(connection):
    def ours(name, kind, _parents):
        # The job queue's library defines its own tables.
        return kind != "table" or not name.startswith("pgqueuer")

    options = {"include_name": ours, "compare_type": True}
    return compare_metadata(MigrationContext.configure(connection, opts=options), Table.metadata)


async def test_the_tables_equal_the_migrations(database):
    for module in pkgutil.iter_modules(citewell.db.__path__, "citewell.db."):
        importlib.import_module(module.name)
    async with database.engine.connect() as connection:
        assert await connection.run_sync(differences) == []
