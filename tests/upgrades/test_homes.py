"""What users stored with a release opens, whole, in every later one."""

import shutil
import subprocess

import pytest

from tests.upgrades.homes.reading import missing
from tests.upgrades.homes.upgrade import built_at, faults_on_opening
from tests.upgrades.releases import ROOT, MissingHistoryError, released, unpack, write_migration

LOSSES = {
    "DELETE FROM editorships": "edits was [",
    "DELETE FROM avatars": "/avatar gives 404",
    "DELETE FROM settings WHERE key = 'synonyms'": "synonyms holiday is gone",
    "UPDATE conversations SET title = 'Untitled'": "title was 'My leave'",
    "DELETE FROM audit WHERE id = (SELECT min(id) FROM audit)": "/api/admin/logs/audit has lost",
    "UPDATE chunks SET page = NULL": "page was 2",
    "DELETE FROM chunk_embeddings": "Vectors do not find",
    "DELETE FROM identities": "single_sign_on_finds_its_user",
}


def copy(home, to):
    subprocess.run(["cp", "-a", home, to], check=True)


@pytest.fixture(scope="module")
async def built(request, tmp_path_factory):
    folder = tmp_path_factory.mktemp("release")
    async with built_at(request.param, folder) as site:
        copy(site.home, folder / "as-built")
        yield site


@pytest.fixture
def site(built):
    shutil.rmtree(built.home)
    copy(built.folder / "as-built", built.home)
    return built


@pytest.mark.slow
@pytest.mark.parametrize("built", released(), indirect=True, ids=lambda commit: commit[:7])
async def test_a_released_home_opens_whole(site):
    faults = await faults_on_opening(site, ROOT)

    assert not faults, "\n".join(faults)


@pytest.mark.slow
@pytest.mark.parametrize("built", released()[:1], indirect=True, ids=lambda commit: commit[:7])
async def test_a_migration_that_loses_data_is_caught(site, tmp_path):
    for part in ("backend", "migrations"):
        shutil.copytree(ROOT / part, tmp_path / part)
    write_migration(tmp_path / "migrations", LOSSES)

    faults = "\n".join(await faults_on_opening(site, tmp_path))

    assert [loss for loss, sign in LOSSES.items() if sign not in faults] == [], faults


@pytest.mark.parametrize(
    ("now", "faults"),
    [
        ({"items": [{"id": 3}, {"id": 2, "tags": []}, {"id": 1, "tags": ["a"], "new": 1}]}, []),
        ({"items": [{"id": 1, "tags": ["a"]}]}, [" has lost {'id': 2, 'tags': []}"]),
        ({"items": [{"id": 1, "tags": ["a", "b"]}, {"id": 2, "tags": []}]}, [" tags was ['a'], and is ['a', 'b']"]),
        ({"items": [{"id": 1, "tags": ["a"]}, {"id": 2}]}, [" tags is gone"]),
    ],
)
def test_only_new_items_and_fields_may_differ(now, faults):
    assert missing({"items": [{"id": 1, "tags": ["a"]}, {"id": 2, "tags": []}]}, now) == faults


def test_a_clone_without_the_commit_is_told_what_to_do(tmp_path):
    with pytest.raises(MissingHistoryError, match="git fetch --unshallow"):
        unpack("f" * 40, tmp_path / "code")
