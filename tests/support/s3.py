"""A real S3 server, SeaweedFS, on loopback."""

import json
import socket
import subprocess
from contextlib import ExitStack, asynccontextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from uuid import uuid4

import httpx
from obstore.exceptions import BaseError
from obstore.store import S3Store

from citewell.embedded.conda import install
from tests.support.waiting import eventually

KEY, SECRET = "citewell-tests", "not/so+secret"
_PORTS = [f"{part}.port{kind}" for part in ("master", "volume", "filer", "s3") for kind in ("", ".grpc")]


@dataclass
class S3:
    endpoint: str
    filer: str

    async def new_bucket(self):
        """Its name, and a client of it."""
        name = f"bucket-{uuid4().hex[:8]}"
        async with httpx.AsyncClient(trust_env=False) as client:
            (await client.post(f"{self.filer}/buckets/{name}/")).raise_for_status()
        keys = {"access_key_id": KEY, "secret_access_key": SECRET}
        return name, S3Store(name, aws_endpoint_url_s3=self.endpoint, client_options={"allow_http": True}, **keys)


@asynccontextmanager
async def running_s3(folder, cache):
    with ExitStack() as stack:
        listeners = {name: stack.enter_context(socket.create_server(("127.0.0.1", 0))) for name in _PORTS}
        ports = {name: listener.getsockname()[1] for name, listener in listeners.items()}
    s3 = S3(f"http://127.0.0.1:{ports['s3.port']}", f"http://127.0.0.1:{ports['filer.port']}")
    with _start(folder, cache, ports) as process:

        async def takes_files():
            assert process.poll() is None, (folder / "log").read_text()
            with suppress(httpx.HTTPError, BaseError, OSError):
                _, store = await s3.new_bucket()
                return await store.put_async("probe", b"probe")

        try:
            await eventually(takes_files, timeout=120)
            yield s3
        finally:
            process.kill()
            _remove_sockets(ports)


def _start(folder, cache, ports):
    weed = install("SeaweedFS", ["seaweedfs 4.18.*"], cache=cache) / "bin" / "weed"
    identity = {"name": "tests", "credentials": [{"accessKey": KEY, "secretKey": SECRET}], "actions": ["Admin"]}
    (folder / "s3.json").write_text(json.dumps({"identities": [identity]}))
    options = ports | {
        "dir": folder,
        "ip": "127.0.0.1",
        "ip.bind": "127.0.0.1",
        "master.telemetry": "false",
        "master.peers": "none",
        "master.volumeSizeLimitMB": 16,
        "volume.max": 100,
        "volume.minFreeSpace": "10MiB",
        "filer.localSocket": "filer.sock",
        "s3": "true",
        "s3.config": "s3.json",
        "s3.localSocket": "s3.sock",
        "s3.port.iceberg": 0,
    }
    with (folder / "log").open("wb") as log:
        command = [weed, "server", *(f"-{name}={value}" for name, value in options.items())]
        return subprocess.Popen(command, cwd=folder, env={"HOME": str(folder)}, stdout=log, stderr=log)


def _remove_sockets(ports):
    """SeaweedFS has no option to put these elsewhere."""
    for part in ("master", "volume", "filer", "s3"):
        for port in ports.values():
            Path(f"/tmp/seaweedfs-{part}-grpc-{port}.sock").unlink(missing_ok=True)
