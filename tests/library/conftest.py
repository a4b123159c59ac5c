import pytest

import citewell
from tests.support.chat_server import scripted_chat


@pytest.fixture
async def chat():
    async with scripted_chat() as service:
        yield service


@pytest.fixture
def model(chat):
    return citewell.Model("openai", "scripted", base_url=chat.url)
