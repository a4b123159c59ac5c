import asyncio
import sys

import pytest

from citewell.core.config import Config
from citewell.core.errors import SetupError
from citewell.models.language import is_english
from citewell.models.local import DEFAULT_READER, LocalModels
from citewell.models.manifest import MANIFEST_FILE, export_folder

WARM_START = """
import asyncio, sys
from pathlib import Path
from citewell.models.local import LocalModels

async def main():
    models = LocalModels(Path(sys.argv[1]))
    events = set()
    sys.addaudithook(lambda event, _: events.add(event))
    await (await models.embedder()).embed_query("When?")
    await (await models.reranker()).score("When?", ["At nine."])
    await (await models.reader()).read("When?", ["At nine."], titles=[""])
    print(sorted(events & {"socket.connect", "socket.getaddrinfo", "subprocess.Popen"}))
    print(sorted(sys.modules.keys() & {"torch", "transformers", "huggingface_hub"}))

asyncio.run(main())
"""


async def test_a_warm_start_needs_neither_torch_nor_the_network(models):
    await asyncio.gather(models.embedder(), models.reranker(), models.reader())

    process = await asyncio.create_subprocess_exec(
        sys.executable, "-c", WARM_START, Config().cache, stdout=asyncio.subprocess.PIPE
    )
    output, _ = await process.communicate()

    assert output.split() == [b"[]", b"[]"]


@pytest.mark.slow
async def test_a_failed_download_says_what_to_do_and_leaves_nothing(tmp_path, monkeypatch):
    monkeypatch.setenv("HF_HOME", str(tmp_path / "hub"))
    monkeypatch.setenv("HF_HUB_OFFLINE", "1")
    models = LocalModels(tmp_path)

    with pytest.raises(SetupError, match=r"could not be prepared.*HF_ENDPOINT"):
        await models.embedder()

    models.close()
    assert [path for path in (tmp_path / "models").iterdir() if path.is_dir()] == []


async def test_a_damaged_copy_names_the_folder_to_delete(tmp_path):
    folder = export_folder(tmp_path, "reader", DEFAULT_READER)
    folder.mkdir(parents=True)
    (folder / MANIFEST_FILE).write_text("{")
    models = LocalModels(tmp_path)

    with pytest.raises(SetupError, match=f"Delete {folder}"):
        await models.reader()

    models.close()


async def test_the_reader_reaches_the_end_of_a_passage_longer_than_its_window(models):
    passage = "The corridor was repainted last spring. " * 90 + "The safe's combination is 7391."

    (span,) = await (await models.reader()).read("What is the safe's combination?", [passage], titles=["Office\n"])

    assert passage[span.start : span.end] == "7391"


@pytest.mark.parametrize("text", ["vpn url", "Who runs the Zürich office?", "MIT licence", "is the café open"])
def test_terse_english_and_foreign_names_count_as_english(text):
    assert is_english(text)


@pytest.mark.parametrize("text", ["Was ist Gleitzeit?", "¿Cuántos días tengo?", "年假有几天", "Сколько дней отпуска?"])
def test_other_languages_are_told_from_english(text):
    assert not is_english(text)
