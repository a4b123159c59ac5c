"""Finding the files that Ollama needs of a model on Hugging Face or on disk."""

import json
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from fnmatch import fnmatch
from functools import partial
from pathlib import Path, PurePosixPath

import gguf
import huggingface_hub

from citewell.core.errors import InvalidInputError, SetupError
from citewell.embedded.ollama_template import ChatFormat, chat_format

_REPOSITORY = re.compile(r"(?:https://(?:huggingface|hf)\.co/)?([\w.-]+/[\w.-]+)(?:/|/tree/main)?")
_SETTINGS = {
    "added_tokens.json",
    "chat_template.jinja",
    "config.json",
    "generation_config.json",
    "special_tokens_map.json",
    "tokenizer.json",
    "tokenizer.model",
    "tokenizer_config.json",
}
_BEST_QUANTISATIONS = ("q4_k_m", "q4_k_s", "q5_k_m", "q4_0", "q8_0")
_NO_TEMPLATE = "It has no chat template, so it is not a chat model. Take its Instruct or Chat version."

Fetch = Callable[[str], Path]


@dataclass(frozen=True)
class ModelFiles:
    files: dict[str, Path]
    chat: ChatFormat
    is_quantised: bool


def model_files(name: str) -> ModelFiles | None:
    """None when the name is that of an Ollama model."""
    if not name:
        raise InvalidInputError("The name is empty. Give that of a model, or a folder.")
    path = Path(name).expanduser() if name.startswith("~/") else Path(name)
    if path.is_dir():
        return _chosen([file.name for file in path.iterdir()], path.joinpath)
    if path.is_file():
        return _chosen([path.name], path.with_name)
    if name.startswith(("/", "~", ".")) or (name.lower().endswith(".gguf") and "/" not in name):
        raise InvalidInputError("There is no such folder or file. Check the path.")
    if repository := _REPOSITORY.fullmatch(name):
        return _from_hub(repository[1])
    return None


def _from_hub(repository: str) -> ModelFiles:
    try:
        names = huggingface_hub.list_repo_files(repository)
    except Exception as error:  # The client's errors share no narrower base.
        raise _hub_failure(error) from error
    return _chosen(names, partial(_download, repository))


def _download(repository: str, name: str) -> Path:
    try:
        return Path(huggingface_hub.hf_hub_download(repository, name))
    except Exception as error:
        raise _hub_failure(error) from error


def _hub_failure(error: Exception) -> SetupError:
    cause = str(error).strip().partition("\n")[0].rstrip(".")
    return SetupError(
        f"Hugging Face did not supply it: {cause}. Check the name, the network and the free disk space. A gated "
        "model needs HF_TOKEN. For a model in Ollama's library, add its tag, as in owner/model:latest."
    )


def _chosen(names: Sequence[str], fetch: Fetch) -> ModelFiles:
    if weights := [name for name in names if fnmatch(name, "model*.safetensors") and "/" not in name]:
        # The small files come first, so that an unfit model is refused before gigabytes are fetched.
        settings = {name: fetch(name) for name in names if name in _SETTINGS}
        chat = _format_in_settings(settings)
        return ModelFiles(settings | {name: fetch(name) for name in weights}, chat, is_quantised=False)
    return _from_gguf(fetch(_best_gguf(names)))


def _best_gguf(names: Sequence[str]) -> str:
    whole = [
        name
        for name in sorted(names)
        if fnmatch(name.lower(), "*.gguf")
        and not fnmatch(name, "*-0*-of-0*")
        and "mmproj" not in PurePosixPath(name).name.lower()
    ]
    if not whole:
        raise InvalidInputError(
            "It holds neither model.safetensors nor a GGUF file in one piece. Take a copy in one of those forms."
        )
    return next((name for kind in _BEST_QUANTISATIONS for name in whole if kind in name.lower()), whole[0])


def _format_in_settings(settings: dict[str, Path]) -> ChatFormat:
    try:
        tokenizer = json.loads(settings["tokenizer_config.json"].read_bytes())
    except (KeyError, ValueError) as error:
        raise InvalidInputError("Its tokenizer_config.json is missing or damaged. Fetch the model again.") from error
    own_file = settings.get("chat_template.jinja")
    jinja = own_file.read_text(encoding="utf-8") if own_file else tokenizer.get("chat_template")
    if isinstance(jinja, list):
        jinja = {entry["name"]: entry["template"] for entry in jinja}.get("default")
    if not jinja:
        raise InvalidInputError(_NO_TEMPLATE)
    eos = tokenizer.get("eos_token") or ""
    return chat_format(jinja, eos_token=eos["content"] if isinstance(eos, dict) else eos)


def _from_gguf(file: Path) -> ModelFiles:
    try:
        fields = gguf.GGUFReader(file).fields
        if "tokenizer.chat_template" not in fields:
            raise InvalidInputError(_NO_TEMPLATE)
        eos = fields["tokenizer.ggml.tokens"].contents(fields["tokenizer.ggml.eos_token_id"].contents())
        kind = fields["general.file_type"].contents()
    except (ValueError, IndexError, KeyError) as error:
        raise InvalidInputError(f"{file.name} is damaged or cut short. Fetch it again.") from error
    unquantised = {gguf.LlamaFileType.ALL_F32, gguf.LlamaFileType.MOSTLY_F16, gguf.LlamaFileType.MOSTLY_BF16}
    chat = chat_format(fields["tokenizer.chat_template"].contents(), eos_token=eos)
    return ModelFiles({"model.gguf": file}, chat, is_quantised=kind not in unquantised)
