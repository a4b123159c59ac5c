"""From a name to a model that is known to answer."""

import re
import secrets
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

import psutil

from citewell.core.errors import InvalidInputError, SetupError
from citewell.embedded.ollama_api import OllamaApi, OllamaError, Report
from citewell.embedded.ollama_import import ModelFiles

_TRIAL_QUESTION = "What is the capital of France?"
_TRIAL_TOKENS = 40  # Enough for a model that reasons first to name the subject.
# Four bits a weight cost a very small model much of its sense, and save little.
_SMALL_MODEL_BYTES = 2_000_000_000
# Ollama's threads wait for one another, so it all but stops when one of them shares a core with Citewell's own work.
_FEW_CORES = 4


@dataclass(frozen=True)
class Installed:
    name: str
    context_tokens: int
    calls_tools: bool
    trial: str


async def install_model(
    api: OllamaApi, source: str, files: ModelFiles | None, *, context_tokens: int, report: Report
) -> Installed:
    # A tag of its own leaves the model in use, and those of other homes, untouched. They share their files.
    name = f"{_short_name(source)}:{secrets.token_hex(3)}"
    try:
        await (_import(api, name, files, report) if files else _pull(api, name, source, report))
        return await _fit_and_try(api, name, context_tokens, report)
    except BaseException:
        with suppress(OllamaError):
            await api.delete(name)
        raise


def _short_name(source: str) -> str:
    last = source.rstrip("/").removesuffix("/tree/main").rpartition("/")[2].lower()
    return re.sub(r"[^a-z0-9.]+", "-", last.removesuffix(".gguf").removesuffix(":latest"))[:60].strip(".-") or "model"


async def _pull(api: OllamaApi, name: str, source: str, report: Report) -> None:
    try:
        await api.pull(source, report)
        await api.create(name, {"from": source}, report)
        await api.delete(source)
    except OllamaError as error:
        raise SetupError(
            f"Ollama could not fetch it: {error}. Check the name at ollama.com/library, the network (set HTTPS_PROXY "
            "if it needs a proxy) and the free disk space. Or give a Hugging Face repository or a folder."
        ) from error


async def _import(api: OllamaApi, name: str, model: ModelFiles, report: Report) -> None:
    recipe: dict[str, Any] = {"template": model.chat.template, "parameters": {"stop": model.chat.stop}}
    if not model.is_quantised:
        is_small = sum(file.stat().st_size for file in model.files.values()) < _SMALL_MODEL_BYTES
        recipe["quantize"] = "q8_0" if is_small else "q4_K_M"
    try:
        recipe["files"] = {called: await api.upload(file, report) for called, file in model.files.items()}
        await api.create(name, recipe, report)
    except OllamaError as error:
        raise SetupError(
            f"Ollama could not import it: {error}. An import needs free disk space of four times the model's size. "
            "If Ollama cannot convert this kind of model, give a GGUF copy of it, or its name in Ollama's library."
        ) from error


async def _fit_and_try(api: OllamaApi, name: str, wanted_tokens: int, report: Report) -> Installed:
    try:
        abilities = await api.abilities(name)
        if not abilities.chats:
            raise InvalidInputError("It is not a chat model. Choose one that writes text.")
        context = min(wanted_tokens, abilities.context_tokens or wanted_tokens)
        # Ollama's OpenAI API takes no size for the window, and silently drops what overflows the default one.
        # Nor does it end a model that rambles before it has filled that window ten times.
        parameters = {"num_ctx": context, "num_predict": context // 4}
        if (cores := psutil.cpu_count(logical=False) or 1) <= _FEW_CORES:
            parameters["num_thread"] = max(1, cores - 1)
        await api.create(name, {"from": name, "parameters": parameters}, report)
        report("Asking it a question", 0, None)
        reply = await api.reply(name, _TRIAL_QUESTION, max_tokens=_TRIAL_TOKENS)
    except OllamaError as error:
        raise SetupError(f"It does not run: {error}. Try a smaller model, or a smaller --context.") from error
    if not re.search("paris|france", reply, re.IGNORECASE):
        raise SetupError(f'Asked "{_TRIAL_QUESTION}", it wrote "{reply}". Choose another model, or another copy of it.')
    return Installed(name, context, abilities.calls_tools, trial=f'Asked "{_TRIAL_QUESTION}", it wrote "{reply}"')
