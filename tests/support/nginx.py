"""Real nginx on the files in deploy/nginx, with only addresses, ports and paths replaced."""

import asyncio
import os
import shutil
import socket
from contextlib import asynccontextmanager, suppress
from pathlib import Path
from urllib.parse import urlsplit

from citewell.core.config import Config
from citewell.embedded import conda
from tests.support.processes import free_port
from tests.support.waiting import eventually

_SHIPPED = Path(__file__).parents[2] / "deploy" / "nginx"


@asynccontextmanager
async def behind_nginx(replicas, folder, *, tls=None, resolver=None):
    """Gives the address of nginx in front of the replicas' URLs. Its log is `access.log` in the folder.

    `tls` is a folder with fullchain.pem and privkey.pem. With `resolver`, as HOST:PORT, the URLs may hold names.
    """
    prefix = await asyncio.to_thread(conda.install, "nginx", ["nginx"], cache=Config().cache)
    port = free_port()
    _configure(folder, [urlsplit(url).netloc for url in replicas], port, tls, resolver)
    # Under root the workers would run as nobody, who cannot enter a test's folder.
    user = ["-g", "user root;"] if os.geteuid() == 0 else []
    options = "-p", folder, "-c", "nginx.conf", "-e", "stderr", *user
    nginx = await asyncio.create_subprocess_exec(prefix / "sbin" / "nginx", *options)

    def is_up():
        assert nginx.returncode is None, "nginx refused its configuration"
        with suppress(OSError), socket.create_connection(("127.0.0.1", port)):
            return True

    try:
        await eventually(is_up)
        yield f"{'https' if tls else 'http'}://127.0.0.1:{port}"
    finally:
        with suppress(ProcessLookupError):
            nginx.terminate()
        await nginx.wait()


def _configure(folder, addresses, port, tls, resolver):
    shutil.copytree(_SHIPPED, folder, dirs_exist_ok=True)
    _replace(folder / "nginx.conf", "/dev/stdout", "access.log")
    listen, replicas = folder / "listen.conf", folder / "replicas.conf"
    if tls:
        (folder / "listen-tls.conf").replace(listen)
        _replace(listen, "8443", f"127.0.0.1:{port}")
        _replace(listen, "/etc/citewell/tls", str(tls))
    _replace(listen, "listen 8080", f"listen 127.0.0.1:{free_port() if tls else port}")
    server = next(line for line in replicas.read_text().splitlines() if line.startswith("server "))
    _replace(replicas, server, "\n".join(server.replace("replicas:8000", address) for address in addresses))
    if resolver:
        _replace(replicas, "127.0.0.11", resolver)


def _replace(file, old, new):
    text = file.read_text()
    assert old in text
    file.write_text(text.replace(old, new))
