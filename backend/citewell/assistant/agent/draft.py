"""One reply of a model, on its way to the reader: think tags -> written calls -> markers -> events."""

from collections.abc import Callable, Collection, Iterable

from citewell.assistant.agent import markers, think_tags
from citewell.assistant.agent.reasoning import ReplayFilter
from citewell.assistant.agent.written_calls import WrittenCallFilter
from citewell.assistant.sources import Sources
from citewell.core.events import Emit, RetractEvent, SourceEvent, ThinkingEvent, TokenEvent
from citewell.core.text import storable
from citewell.models.chat import TextDelta, ThinkingDelta


class Draft:
    def __init__(
        self,
        sources: Sources,
        tools: Collection[str],
        emit: Emit,
        may_show: Callable[[str], bool],
        *,
        cites: bool = True,
    ) -> None:
        """`may_show` is asked with the text so far, until it first agrees."""
        self._sources = sources
        self._cites = cites
        self._tools = tools
        self._emit = emit
        self._may_show = may_show
        self._replays = ReplayFilter()
        self.is_shown = False
        self.restart()

    @property
    def text(self) -> str:
        return self._markers.text.strip()

    def restart(self) -> None:
        """Takes back what has been shown."""
        self._tags = think_tags.ThinkFilter()
        self._replays.end_block()
        self._thinks_in_tags = False
        self._clear()

    def feed(self, delta: TextDelta | ThinkingDelta) -> None:
        if isinstance(delta, ThinkingDelta):
            self._think(storable(delta.text), in_tags=False)
        else:
            self._take(self._tags.feed(storable(delta.text)))

    def finish(self) -> None:
        self._take(self._tags.finish())
        self._show(self._markers.feed(self.written.finish()) + self._markers.finish())

    def _clear(self) -> None:
        if self.is_shown:
            self._emit(RetractEvent())
        self.is_shown = False
        self.written = WrittenCallFilter(self._tools)
        self._markers = markers.MarkerFilter(self._is_source) if self._cites else markers.NoMarkers()
        self._waiting: list[markers.Piece] = []
        self._announced: set[int] = set()

    def _is_source(self, number: int) -> bool:
        return self._sources.get(number) is not None

    def _take(self, pieces: Iterable[think_tags.Piece]) -> None:
        for piece in pieces:
            if isinstance(piece, TextDelta):
                self._show(self._markers.feed(self.written.feed(piece.text)))
                continue
            if isinstance(piece, think_tags.WasThinking):
                self._clear()
            self._think(piece.text, in_tags=True)

    def _think(self, text: str, *, in_tags: bool) -> None:
        if in_tags != self._thinks_in_tags:
            self._replays.end_block()
            self._thinks_in_tags = in_tags
        if fresh := self._replays.feed(text):
            self._emit(ThinkingEvent(fresh))

    def _show(self, pieces: list[markers.Piece]) -> None:
        self._waiting += pieces
        if not self._waiting or not (self.is_shown or self._may_show(self.text)):
            return
        for number in self._waiting:
            if isinstance(number, int) and number not in self._announced and (source := self._sources.get(number)):
                self._announced.add(number)
                self._emit(SourceEvent(source.citation))
        self._emit(TokenEvent("".join(f"[{piece}]" if isinstance(piece, int) else piece for piece in self._waiting)))
        self._waiting, self.is_shown = [], True
