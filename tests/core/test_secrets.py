from concurrent.futures import ThreadPoolExecutor

import pytest

from citewell.core.config import Config
from citewell.core.errors import SetupError
from citewell.core.secrets import KEY_FILE, SecretBox, mask


def test_boxes_that_start_together_agree_on_one_private_key_file(config):
    with ThreadPoolExecutor(4) as threads:
        sealed = list(threads.map(lambda _: SecretBox(config).seal("pässword"), range(4)))
    assert set(map(SecretBox(config).open, sealed)) == {"pässword"}
    assert [(file.name, file.stat().st_mode & 0o777) for file in config.home.iterdir()] == [(KEY_FILE, 0o600)]


def test_the_key_file_can_move_into_the_environment_and_a_wrong_key_is_named(config, tmp_path):
    sealed = SecretBox(config).seal("password")
    assert SecretBox(Config(home=tmp_path, secret_key=(config.home / KEY_FILE).read_text())).open(sealed) == "password"
    with pytest.raises(SetupError, match="CITEWELL_SECRET_KEY"):
        SecretBox(Config(home=config.home, secret_key="another")).open(sealed)


def test_a_mask_shows_the_ends_of_a_long_key_and_nothing_of_a_short_one():
    assert (mask("sk-0123456789abcdef"), mask("hunter2hunter2")) == ("sk-0****cdef", "****")
