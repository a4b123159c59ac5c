"""`installed` judges as `install` does, and cannot harm the cache that other tests share."""

import shutil

import pytest

from citewell.core.config import Config
from citewell.embedded import conda, valkey


@pytest.fixture
def programs():
    return conda.install("valkey", valkey.PACKAGES, cache=Config().cache)


def test_programs_reached_by_a_link_are_not_installed_again(programs, tmp_path):
    (tmp_path / "programs").symlink_to(programs.parent)

    assert conda.installed("valkey", valkey.PACKAGES, cache=tmp_path) == tmp_path / "programs" / programs.name


def test_programs_copied_to_another_path_do_not_count(programs, tmp_path):
    copy = tmp_path / "programs" / programs.name
    shutil.copytree(programs, copy, ignore=lambda _folder, names: set(names) - {".complete"})

    assert conda.installed("valkey", valkey.PACKAGES, cache=tmp_path) is None
