"""What people are not sent while `showDetails` is off."""

from msgspec.structs import replace

from citewell.core.events import Emit, Event, ThinkingEvent, ToolCallEvent, ToolResultEvent


def without_details(emit: Emit) -> Emit:
    def emit_less(event: Event) -> None:
        if isinstance(event, ToolCallEvent):
            emit(replace(event, arguments=""))
        elif isinstance(event, ToolResultEvent):
            emit(replace(event, result=""))
        elif not isinstance(event, ThinkingEvent):
            emit(event)

    return emit_less
