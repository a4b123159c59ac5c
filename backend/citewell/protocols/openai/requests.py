"""What OpenAI's clients send. Unknown fields are passed over, and any field may be null."""

from typing import Annotated, Any, Literal

from msgspec import Meta, Struct

from citewell.api.chat import CollectionNames
from citewell.protocols.openai.errors import MODEL, UnknownModelError, refusal

MAX_MESSAGES = 5000
MAX_TOOLS = 128


class ImageUrl(Struct):
    url: str


class Part(Struct):
    type: str
    text: str | None = None
    refusal: str | None = None
    image_url: ImageUrl | str | None = None


class FunctionCall(Struct):
    name: str
    arguments: str = ""


class Call(Struct):
    id: str
    function: FunctionCall


class ChatMessage(Struct):
    role: Literal["system", "developer", "user", "assistant", "tool"]
    content: str | list[Part | str] | None = None
    tool_calls: list[Call] | None = None
    tool_call_id: str | None = None


class Function(Struct):
    name: str
    description: str | None = None
    parameters: dict[str, Any] | None = None


class ClientTool(Struct):
    type: str = "function"
    function: Function | None = None


class ResponseFormat(Struct):
    type: str


class StreamOptions(Struct):
    include_usage: bool | None = None


class CompletionRequest(Struct):
    messages: Annotated[list[ChatMessage], Meta(min_length=1, max_length=MAX_MESSAGES)]
    model: str = MODEL
    stream: bool | None = None
    stream_options: StreamOptions | None = None
    tools: Annotated[list[ClientTool], Meta(max_length=MAX_TOOLS)] | None = None
    tool_choice: str | dict[str, Any] | None = None
    parallel_tool_calls: bool | None = None
    collections: CollectionNames | None = None
    data_source: Annotated[str, Meta(max_length=200)] | None = None
    # The rest are read only to be refused.
    n: int | None = None
    response_format: ResponseFormat | None = None
    logprobs: bool | None = None
    modalities: list[str] | None = None
    functions: list[Any] | None = None
    web_search_options: dict[str, Any] | None = None


def refuse_unsupported(request: CompletionRequest) -> None:
    """Passing over one of these would give the client something other than it asked for."""
    if request.model != MODEL:
        raise UnknownModelError(request.model)
    is_formatted = request.response_format and request.response_format.type != "text"
    for field, is_asked, advice in [
        ("n", request.n not in {None, 1}, "Citewell gives one answer. Leave it out."),
        ("response_format", is_formatted, "An answer is Markdown with its sources. Leave it out."),
        ("tool_choice", request.tool_choice not in (None, "auto", "none"), "Use auto or none."),
        ("logprobs", request.logprobs, "Leave it out."),
        ("modalities", set(request.modalities or ()) - {"text"}, "Citewell answers in text only."),
        ("functions", request.functions, "Send them as `tools`."),
        ("web_search_options", request.web_search_options is not None, "Citewell does not search the web."),
    ]:
        if is_asked:
            raise refusal(field, f"This value of `{field}` is not supported. {advice}")
