"""A command that uses a home's servers: HOME. It prints their URLs, then holds them until its input closes."""

import sys
from pathlib import Path

from citewell.core.config import Config
from citewell.embedded.services import running_services

if __name__ == "__main__":
    with running_services(Config(home=Path(sys.argv[1]), database_url=None, redis_url=None)) as urls:
        print(urls.database_url, urls.redis_url, flush=True)
        sys.stdin.read()
