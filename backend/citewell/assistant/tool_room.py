"""Keeping the server's tools from pushing the question and its evidence out of a model's context."""

import logging
from collections.abc import Sequence

from citewell.assistant.memory.fitting import TokenMeter
from citewell.tools.tool import Tool

logger = logging.getLogger(__name__)


def within_room(tools: Sequence[Tool], context_tokens: int) -> list[Tool]:
    """They get a third of it, in their order. The client answers for its own."""
    # Uncorrected, so that a run which resumes has the tools that it paused with.
    meter, room = TokenMeter(), context_tokens // 3
    kept, left_out = [], []
    for tool in tools:
        if (size := meter.estimate([], [tool.spec]) if tool.run else 0) <= room:
            room -= size
            kept.append(tool)
        else:
            left_out.append(tool.spec.name)
    if left_out:
        logger.warning(
            "The chat model's context has no room for %d of the tools, such as %s. Switch some off, or raise it.",
            len(left_out),
            left_out[0],
        )
    return kept
