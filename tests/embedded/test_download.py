import pytest

from citewell.core.config import Config
from citewell.core.errors import SetupError
from citewell.embedded.services import running_redis


def test_failed_download_says_what_to_do(tmp_path, monkeypatch, refusing_address, capfd):
    for name in ("HTTPS_PROXY", "https_proxy"):
        monkeypatch.setenv(name, f"http://{refusing_address}")
    for name in ("NO_PROXY", "no_proxy"):
        monkeypatch.delenv(name, raising=False)
    config = Config(home=tmp_path / "home", cache=tmp_path / "cache", redis_url=None)

    with pytest.raises(SetupError, match=r"(?s)Could not download valkey.*HTTPS_PROXY"), running_redis(config):
        pass
    assert "Downloading valkey" in capfd.readouterr().err
