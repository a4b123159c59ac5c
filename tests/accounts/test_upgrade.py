from alembic import command
from sqlalchemy import text

from citewell.accounts.users import Users
from citewell.db.connection import Database
from citewell.db.migrate import alembic_config, migrate

OLD_ROWS = [
    "INSERT INTO users (id, username, password_hash, role, session_epoch)"
    " VALUES (gen_random_uuid(), '\uff48q  desk', 'a hash', 'member', 3)",
    "INSERT INTO groups (id, name, folded_name) VALUES (gen_random_uuid(), 'HR', 'hr')",
    "INSERT INTO memberships SELECT users.id, groups.id FROM users, groups",
]


def as_before_roles(connection):
    config = alembic_config()
    config.attributes["connection"] = connection
    command.upgrade(config, "0009")
    for row in OLD_ROWS:
        connection.execute(text(row))


async def test_an_upgrade_keeps_users_their_groups_and_names_that_would_now_be_folded(databases):
    async with databases.fresh("template0") as url:
        database = Database(url)
        async with database.engine.begin() as connection:
            await connection.run_sync(as_before_roles)
        await migrate(database)

        users = Users(database)
        account = await users.active_account((await users.named("\uff28Q  Desk")).id, session_epoch=3)
        await database.close()

    assert (account.role, account.groups, account.has_password) == ("member", ["HR"], True)
