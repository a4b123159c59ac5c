"""Tool calls that a model writes into its text, which nobody should be shown."""

import json
import secrets
from collections.abc import Collection, Iterator
from contextlib import suppress

import regex

from citewell.models.chat import ToolCall

_FENCE = r"(?:```[a-z_]{0,12}\s{0,20})?"
_TAG = (
    r"<[|｜]?(?:minimax:|seed:)?(?:tool[_▁-]?(?:call|use|code)|function[_-]?call|function=|invoke |python_tag|DSML)"
    r"|\[TOOL_(?:CALL|REQUEST)|```tool_(?:call|code)"
)
_OBJECT = rf"{_FENCE}(?:\[\s{{0,20}})?(?P<brace>\{{)\s{{0,40}}[\"']"
_NAME_KEYS = ("name", "tool", "tool_name", "function", "action")
_ARGUMENT_KEYS = ("arguments", "parameters", "args", "input", "action_input", "tool_input")
_MAX_DEPTH = 4


class WrittenCallFilter:
    """Holds back a JSON object until it is whole, and everything from the first call on."""

    def __init__(self, tools: Collection[str]) -> None:
        self._tools = tools
        names = "|".join(map(regex.escape, tools)) or "(?!)"
        self._call = regex.compile(rf"{_TAG}|<(?:{names})\b|(?<=\n){_FENCE}\[?(?:{names})\(", regex.IGNORECASE)
        self._object = regex.compile(_OBJECT, regex.IGNORECASE)
        self._before = "\n"
        self._held = ""
        self._braces: _Braces | None = None
        self._has_spoken = False
        self.found = False
        """Whether the text held a call, readable or not."""

    @property
    def calls(self) -> list[ToolCall]:
        calls, at = [], 0
        while self.found and (start := self._held.find("{", at)) >= 0:
            at = _Braces(start).end(self._held) or len(self._held)
            calls += self._calls_in(self._held[start:at], is_expected=True)
        return calls

    def feed(self, delta: str) -> str:
        self._held += delta
        shown = ""
        while not self.found:
            if self._braces is None:
                shown += self._advance()
            if self._braces is None or (end := self._braces.end(self._held)) is None:
                break
            self.found = self._is_call(self._held[self._braces.start : end])
            self._braces = None
            shown += "" if self.found else self._release(end)
        return shown

    def finish(self) -> str:
        if self._braces:
            self.found = self._is_call(self._held) or self._call.search(self._held) is not None
        return "" if self.found else self._release(len(self._held))

    def _advance(self) -> str:
        """Releases the text up to where a call or an object begins, or may."""
        text = self._before + self._held
        # Place by place, because a search would prefer a later whole match to an earlier unfinished one.
        for opener in regex.compile(r"[<\[{`]|(?<=\n)\w").finditer(text, 1):
            start = opener.start()
            call, whole = self._call.match(text, start, partial=True), self._object.match(text, start, partial=True)
            if call or whole:
                self.found = call is not None and not call.partial
                if whole and not whole.partial and not self.found:
                    self._braces = _Braces(whole.start("brace") - start)
                return self._release(start - 1)
        return self._release(len(self._held))

    def _release(self, length: int) -> str:
        text, self._held = self._held[:length], self._held[length:]
        self._before = text[-1:] or self._before
        self._has_spoken = self._has_spoken or bool(text.strip())
        return text

    def _is_call(self, text: str) -> bool:
        names_tool = any(f'"{name}"' in text or f"'{name}'" in text for name in self._tools)
        return names_tool or bool(self._calls_in(text, is_expected=not self._has_spoken))

    def _calls_in(self, text: str, *, is_expected: bool) -> list[ToolCall]:
        with suppress(ValueError, RecursionError):
            return list(self._walk(json.loads(text), _MAX_DEPTH, is_expected))
        return []

    def _walk(self, value: object, depth: int, is_expected: bool) -> Iterator[ToolCall]:
        if isinstance(value, dict):
            name = next((value[key] for key in _NAME_KEYS if isinstance(value.get(key), str)), None)
            key = next((key for key in _ARGUMENT_KEYS if key in value), None)
            # A document's own JSON may well have a name and parameters.
            if name and (name in self._tools or key == "arguments" or (key and is_expected)):
                arguments = value[key] if key else {each: given for each, given in value.items() if given != name}
                written = arguments if isinstance(arguments, str) else json.dumps(arguments, ensure_ascii=False)
                # Nine letters and digits, the only ids that Mistral's templates take.
                yield ToolCall(secrets.token_hex(5)[:9], name, written)
                return
            value = list(value.values())
        if isinstance(value, list) and depth:
            for item in value:
                yield from self._walk(item, depth - 1, is_expected)


class _Braces:
    """Finds the end of an object in text that keeps growing, reading each character once."""

    def __init__(self, start: int) -> None:
        self.start = self._at = start
        self._depth = 0
        self._is_quoted = False

    def end(self, text: str) -> int | None:
        while self._at < len(text):
            character = text[self._at]
            self._at += 2 if character == "\\" else 1
            if character == '"':
                self._is_quoted = not self._is_quoted
            elif character in "{}" and not self._is_quoted:
                self._depth += 1 if character == "{" else -1
                if not self._depth:
                    return self._at
        return None
