from dataclasses import replace

import pytest

from citewell.core.config import Config
from citewell.core.errors import SetupError
from citewell.core.secrets import SecretBox
from citewell.files.store import FileStore
from citewell.server.peers import among_peers
from citewell.server.wiring import open_backend


async def test_a_process_that_would_not_share_keys_files_or_redis_is_refused(config, urls, models, tmp_path):
    shared = {"secret_key": "one phrase", "files_url": f"file://{tmp_path}/files", "redis_url": urls.redis_url}

    def process(home, **changes):
        own = Config(home=tmp_path / home, database_url=urls.database_url, **shared | changes)
        files = FileStore(own.files_url, own.home / "files")
        return among_peers(replace(backend, config=own, secrets=SecretBox(own), files=files))

    async with open_backend(config, urls, models) as backend, process("first"), process("second"):
        for name in shared:
            with pytest.raises(SetupError, match=f"the same [^.]*CITEWELL_{name.upper()}"):
                async with process("third", **{name: None}):
                    pass
