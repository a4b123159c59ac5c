"""The providers that an admin can choose from."""

from collections.abc import Callable
from importlib.metadata import entry_points
from pkgutil import resolve_name
from typing import cast

from citewell.core.shapes import Shape
from citewell.db.model_tables import Role
from citewell.models.providers.adapter import Adapter, Endpoint, ProviderError

PLUG_IN_GROUP = "citewell.chat_providers"

Connect = Callable[[Endpoint], Adapter]


class Preset(Shape, frozen=True):
    provider: str
    base_url: str | None = None
    """Used when a choice gives none."""


_LOCAL = Preset("local")
_OPENAI = Preset("openai", "https://api.openai.com/v1")
_CHAT = (
    _OPENAI,
    Preset("anthropic", "https://api.anthropic.com"),
    Preset("gemini", "https://generativelanguage.googleapis.com"),
    Preset("azure"),
    Preset("ollama", "http://localhost:11434/v1"),
    Preset("vllm", "http://localhost:8000/v1"),
    Preset("localai", "http://localhost:8080/v1"),
    Preset("huggingface", "https://router.huggingface.co/v1"),
    Preset("deepseek", "https://api.deepseek.com"),
    Preset("qwen", "https://dashscope-intl.aliyuncs.com/compatible-mode/v1"),
    Preset("zhipu", "https://open.bigmodel.cn/api/paas/v4"),
    Preset("minimax", "https://api.minimax.io/v1"),
)
_RERANK = (_LOCAL, Preset("cohere", "https://api.cohere.com/v2"), Preset("tei"), Preset("openai"))


def presets(role: Role) -> list[Preset]:
    if role == "embedding":
        return [_LOCAL, _OPENAI]
    if role == "rerank":
        return list(_RERANK)
    return [*_CHAT, *(Preset(name) for name in sorted(entry_points(group=PLUG_IN_GROUP).names) if is_plug_in(name))]


def is_plug_in(provider: str) -> bool:
    return all(preset.provider != provider for preset in (*_CHAT, *_RERANK))


def load(provider: str) -> Connect:
    """Imports, so it belongs in a thread."""
    if not is_plug_in(provider):
        module = provider if provider in {"anthropic", "gemini"} else "compatible"
        return cast(Connect, resolve_name(f"{__package__}.{module}:connect"))
    for point in entry_points(group=PLUG_IN_GROUP, name=provider):
        return cast(Connect, point.load())
    raise ProviderError(f"The plug-in {provider} is not installed on this server", status=404)
