import shutil
from concurrent.futures import ThreadPoolExecutor

import pytest

from citewell.core.config import Config
from citewell.models.manifest import DEFAULT_MODELS, ENTAILER, export_folder
from tests.support.processes import citewell

NOWHERE = "postgresql://nobody@/none?host=/nonexistent"


@pytest.mark.slow
def test_commands_that_fill_one_cache_together_fetch_each_thing_once(tmp_path, models):
    cache, home = tmp_path / "cache", tmp_path / "home"
    for model in [*DEFAULT_MODELS[1:], ("entailer", ENTAILER)]:
        shutil.copytree(export_folder(Config().cache, *model), export_folder(cache, *model))

    with ThreadPoolExecutor(3) as pool:
        ended = [*pool.map(lambda _: citewell("prepare", home=home, CACHE=cache, DATABASE_URL=NOWHERE), range(3))]

    said = "".join(each.stderr for each in ended)
    assert [each.returncode for each in ended] == [0, 0, 0], said
    assert [said.count(each) for each in ("Downloading postgres", "Downloading valkey", "Fetching the ")] == [1, 1, 1]
    assert (export_folder(cache, *DEFAULT_MODELS[0]) / "model.onnx").is_file()
    assert not home.exists()


@pytest.mark.slow
def test_a_cache_that_cannot_be_written_is_explained(tmp_path):
    (tmp_path / "file").touch()
    ended = citewell("prepare", "--models-only", home=tmp_path, CACHE=tmp_path / "file" / "cache")
    assert (ended.returncode, "Set CITEWELL_CACHE" in ended.stderr, "Traceback" in ended.stderr) == (1, True, False)
