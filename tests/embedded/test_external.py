import pytest

from citewell.core.config import Config
from citewell.core.errors import SetupError
from citewell.embedded.services import running_database, running_redis, running_services


def test_given_urls_are_used_and_nothing_is_installed(services, tmp_path):
    config = Config(
        home=tmp_path / "home",
        cache=tmp_path / "cache",
        database_url=services.database_url,
        redis_url=services.redis_url,
    )
    with running_services(config) as urls:
        assert urls == services
    assert list(tmp_path.iterdir()) == []


@pytest.mark.parametrize(
    ("url", "message"),
    [
        ("postgresql://app:hunter2@{address}/app", "Check the address"),
        ("postgres://app:hunter2@{address}/app", "Check the address"),
        ("mysql://app:hunter2@{address}/app", "not a PostgreSQL address"),
        ("postgresql://app:hunter2", "not a PostgreSQL address"),
        ("postgres password=hunter2", "not a PostgreSQL address"),
    ],
)
def test_wrong_database_url_is_explained_without_its_password(url, message, refusing_address):
    config = Config(database_url=url.format(address=refusing_address))
    with pytest.raises(SetupError, match=message) as raised, running_database(config):
        pass
    assert "hunter2" not in str(raised.value)


def test_missing_database_is_named(services):
    config = Config(database_url=services.database_url.replace("/citewell?", "/absent?"))
    with pytest.raises(SetupError, match='"absent" does not exist'), running_database(config):
        pass


@pytest.mark.parametrize(
    ("url", "message"),
    [("redis://:hunter2@{address}", "Check the address"), (":hunter2@{address}", "not a Redis address")],
)
def test_wrong_redis_url_is_explained_without_its_password(url, message, refusing_address):
    config = Config(redis_url=url.format(address=refusing_address))
    with pytest.raises(SetupError, match=message) as raised, running_redis(config):
        pass
    assert "hunter2" not in str(raised.value)
