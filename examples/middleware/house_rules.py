"""Middleware that tells the model today's date and keeps security ticket numbers from it and from tools."""

import re
from collections.abc import AsyncGenerator
from dataclasses import replace
from datetime import datetime

from citewell.middleware import (
    BlockedError,
    CallModel,
    CallTool,
    ChatRequest,
    Delta,
    Middleware,
    SystemMessage,
    ToolCall,
)

CONFIDENTIAL = re.compile(r"\bSEC-\d+\b", re.IGNORECASE)


class HouseRules(Middleware):
    def around_model(self, request: ChatRequest, proceed: CallModel) -> AsyncGenerator[Delta, None]:
        messages = [replace(each, text=CONFIDENTIAL.sub("(a ticket)", each.text)) for each in request.messages]
        if request.purpose == "answer":
            messages[0] = SystemMessage(f"{messages[0].text}\nToday is {datetime.now().astimezone():%A, %Y-%m-%d}.")
        return proceed(replace(request, messages=messages))

    async def around_tool(self, call: ToolCall, proceed: CallTool) -> str:
        if CONFIDENTIAL.search(call.arguments):
            raise BlockedError("The number of a security ticket may not be sent to a tool.")
        return await proceed(call)
