import json

import pytest

from citewell.core.errors import InvalidInputError
from citewell.embedded.ollama_import import model_files

TURNS = "{% for m in messages %}<turn>{{ m.role }}\n{{ m.content }}{{ eos_token }}{% endfor %}<turn>assistant"
NO_SYSTEM = "{% if messages[0].role == 'system' %}{{ raise_exception('No system role') }}{% endif %}"


def folder_with(folder, template, *names):
    settings = {"chat_template": template, "eos_token": {"content": "<end>"}}
    (folder / "tokenizer_config.json").write_text(json.dumps(settings))
    for name in names:
        (folder / name).write_bytes(b"no weights")
    return str(folder)


@pytest.mark.parametrize("name", ["qwen3", "qwen3:4b-instruct", "owner/model:latest", "hf.co/owner/model"])
def test_names_in_ollamas_style_are_left_to_ollama(name):
    assert model_files(name) is None


def test_only_needed_files_are_taken_and_the_end_of_a_turn_stops_the_model(tmp_path):
    model = model_files(folder_with(tmp_path, TURNS, "model.safetensors", "pytorch_model.bin", "trainer_state.json"))

    assert set(model.files) == {"model.safetensors", "tokenizer_config.json"}
    assert model.chat.stop == ["<end>", "<turn>"]


def test_a_model_without_a_system_role_gets_its_instructions_before_the_question(tmp_path):
    model = model_files(folder_with(tmp_path, NO_SYSTEM + TURNS, "model.safetensors"))

    assert r'{{ "<turn>user\n" }}{{ .System }}{{ "\n\n" }}' in model.chat.template


@pytest.mark.parametrize(
    ("template", "weights", "advice"),
    [
        (None, "model.safetensors", "Instruct or Chat version"),
        ("{% if %}", "model.safetensors", "chat template cannot be followed"),
        (TURNS, "pytorch_model.bin", "neither model.safetensors nor a GGUF"),
        (TURNS, "model-00001-of-00002.gguf", "in one piece"),
        (TURNS, "model.gguf", "damaged or cut short"),
    ],
)
def test_an_unfit_model_is_refused_with_advice(tmp_path, template, weights, advice):
    with pytest.raises(InvalidInputError, match=advice):
        model_files(folder_with(tmp_path, template, weights))


def test_a_mistyped_path_is_not_looked_up_as_a_name(tmp_path):
    with pytest.raises(InvalidInputError, match="no such folder"):
        model_files(str(tmp_path / "missing"))
