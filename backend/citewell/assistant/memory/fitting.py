"""Keeping a request within a model's context."""

import json
import math
from collections.abc import Sequence
from dataclasses import replace

import regex

from citewell.models.chat import AssistantMessage, Message, SystemMessage, ToolMessage, ToolSpec, UserMessage

SUMMARY_OPENING = "Summary of our conversation so far:\n"

_CJK = regex.compile(r"[\p{Han}\p{Hiragana}\p{Katakana}\p{Hangul}\u3000-\u303f\uff00-\uffef]+")
_PROSE = regex.compile(r"[A-Za-z ]+")
_CJK_PER_TOKEN = 1.5
_PROSE_PER_TOKEN = 4
# Digits, punctuation and other scripts split far more finely than English words.
_OTHER_PER_TOKEN = 1.5
_MESSAGE_TOKENS = 5
_IMAGE_TOKENS = 1000
_MOST_FOR_A_REPLY = 8192
_MOST_CORRECTION = 4.0
_LEAST_CORRECTION = 0.8
_LEAST_OF_A_RESULT = 100
_END_OF_DATA = "</retrieved>"
_GAP = "\n(… shortened to fit …)\n"


class TokenMeter:
    """Estimates for one model, which its reported usage corrects."""

    def __init__(self) -> None:
        self._factor = 1.0

    def estimate(self, messages: Sequence[Message], tools: Sequence[ToolSpec] = ()) -> int:
        offered = sum(_tokens(json.dumps([tool.name, tool.description, tool.parameters])) for tool in tools)
        return math.ceil(self._factor * (offered + sum(map(_message_tokens, messages))))

    def correct(self, estimated: int, reported: int | None) -> None:
        """Up at once, and down slowly: a server may leave out of its count what it had cached or cut off."""
        if reported and estimated:
            seen = self._factor * reported / estimated
            factor = max(seen, (3 * self._factor + seen) / 4)
            self._factor = min(max(factor, _LEAST_CORRECTION), _MOST_CORRECTION)


def reply_room(limit: int) -> int:
    return min(limit // 4, _MOST_FOR_A_REPLY)


def fit(
    messages: Sequence[Message], tools: Sequence[ToolSpec], *, limit: int, meter: TokenMeter, question_at: int
) -> list[Message]:
    """Old turns give way first, then tool results, and the question's own message last."""
    room = limit - reply_room(limit)
    if meter.estimate(messages, tools) <= room:
        return list(messages)
    before, current = messages[:question_at], messages[question_at:]
    system: list[Message] = [message for message in before if isinstance(message, SystemMessage)]
    history = [message for message in before if not isinstance(message, SystemMessage)]
    room -= meter.estimate(system, tools)
    # A long tool result may not push out the turn that the question refers to.
    for_history = max(room - meter.estimate(current), min(room // 5, room - meter.estimate(current[:1])))
    kept = _recent(history, for_history, meter)
    return [*system, *kept, *_squeezed(current, room - meter.estimate(kept), meter)]


def shortened(message: Message, tokens: int, meter: TokenMeter) -> Message:
    """The last of the retrieved text goes, and what follows it stays. Any other text is cut in the middle."""
    text, length = message.text, len(message.text)
    ending = len(text) - text.rindex(_END_OF_DATA) if _END_OF_DATA in text else None
    while length and (size := meter.estimate([message])) > tokens:
        length = max(0, min(length * tokens // size, length * 49 // 50))
        tail = min(ending, length * 3 // 4) if ending else length // 4
        message = replace(message, text=text[: length - tail] + _GAP + text[len(text) - tail :])
    return message


def _recent(history: Sequence[Message], room: int, meter: TokenMeter) -> list[Message]:
    turns = _grouped(history, UserMessage)
    if not turns or room < _LEAST_OF_A_RESULT:
        return []
    summary = turns.pop(0) if len(turns) > 1 and turns[0][0].text.startswith(SUMMARY_OPENING) else []
    kept = turns.pop()
    if meter.estimate(kept) > room:
        return _levelled(kept, room, meter)
    if meter.estimate([*summary, *kept]) > room:
        summary = []
    room -= meter.estimate([*summary, *kept])
    while turns and (room := room - meter.estimate(turns[-1])) >= 0:
        kept = turns.pop() + kept
    return [*summary, *kept]


def _squeezed(current: Sequence[Message], room: int, meter: TokenMeter) -> list[Message]:
    question, rounds = current[0], _grouped(current[1:], AssistantMessage)
    least = [meter.estimate([shortened(message, _LEAST_OF_A_RESULT, meter) for message in each]) for each in rounds]
    # The first round may hold the evidence, and the last is what the model is waiting for.
    while rounds and sum(least) > max(room // 2, room - meter.estimate([question])):
        dropped = 1 if len(rounds) > 2 else least.index(max(least))
        del rounds[dropped], least[dropped]
    steps = [message for each in rounds for message in each]
    for_steps = max(sum(least), min(meter.estimate(steps), room // 4))
    question = shortened(question, room - for_steps, meter)
    return [question, *_levelled(steps, room - meter.estimate([question]), meter)]


def _levelled(messages: Sequence[Message], room: int, meter: TokenMeter) -> list[Message]:
    """Short texts stay whole, and the long ones share what is left."""
    fitted = list(messages)
    bare = [meter.estimate([replace(message, text="")]) for message in messages]
    room -= sum(bare)
    by_size = sorted(range(len(fitted)), key=lambda index: meter.estimate([fitted[index]]) - bare[index])
    for done, index in enumerate(by_size):
        fitted[index] = shortened(fitted[index], bare[index] + room // (len(fitted) - done), meter)
        room -= meter.estimate([fitted[index]]) - bare[index]
    return fitted


def _grouped(messages: Sequence[Message], opener: type[Message]) -> list[list[Message]]:
    groups: list[list[Message]] = []
    for message in messages:
        if isinstance(message, opener) or not groups:
            groups.append([])
        groups[-1].append(message)
    return groups


def _message_tokens(message: Message) -> float:
    tokens = _MESSAGE_TOKENS + _tokens(message.text)
    match message:
        case UserMessage(images=images):
            tokens += _IMAGE_TOKENS * len(images)
        case AssistantMessage(tool_calls=calls):
            tokens += sum(_MESSAGE_TOKENS + _tokens(call.id + call.name + call.arguments) for call in calls)
        case ToolMessage(call=call):
            tokens += _tokens(call.id)
    return tokens


def _tokens(text: str) -> float:
    without_cjk = _CJK.sub("", text)
    cjk, other = len(text) - len(without_cjk), len(_PROSE.sub("", without_cjk))
    return cjk / _CJK_PER_TOKEN + (len(without_cjk) - other) / _PROSE_PER_TOKEN + other / _OTHER_PER_TOKEN
