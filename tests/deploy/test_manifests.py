"""The Compose file, the Kubernetes manifests and the systemd unit, held to the product and checked by their tools."""

import asyncio
import json
import os
import re
import secrets
import shlex
import subprocess
from contextlib import ExitStack, contextmanager
from pathlib import Path

import click
import pytest
import yaml
from cryptography.hazmat.primitives import serialization
from cryptography.hazmat.primitives.asymmetric import rsa

from citewell.cli.main import main
from citewell.core.config import Config
from citewell.embedded import conda
from tests.support.processes import free_port
from tests.support.waiting import eventually

ROOT = Path(__file__).parents[2]
KUBERNETES = ROOT / "deploy" / "kubernetes"
COMPOSE = yaml.safe_load((ROOT / "docker-compose.yml").read_text())
DOCKERFILE = (ROOT / "deploy" / "Dockerfile").read_text()
UNIT = (ROOT / "deploy" / "systemd" / "citewell.service").read_text()
# A stop takes this much beyond the drain, to end the work that is left.
CLOSING_SECONDS = 10


def pod(name):
    return next(yaml.safe_load_all((KUBERNETES / f"{name}.yaml").read_text()))["spec"]["template"]["spec"]


def test_every_command_line_is_one_that_citewell_takes():
    lines = [
        *(COMPOSE["services"][name]["command"] for name in ("migrate", "citewell", "worker")),
        *(pod(name)["containers"][0]["args"] for name in ("migrate", "api", "worker")),
        json.loads(re.search("^CMD (.*)", DOCKERFILE, re.MULTILINE)[1]),
        shlex.split(re.search(r"citewell (prepare[^$]*)", DOCKERFILE)[1]),
        shlex.split(re.search("ExecStart=(.*)", UNIT)[1])[1:],
    ]
    for name, *arguments in lines:
        try:
            main.commands[name].make_context(name, arguments)
        except click.UsageError as error:
            pytest.fail(f"{name}: {error.format_message()}")


def test_every_variable_is_one_that_citewell_reads():
    texts = [DOCKERFILE, UNIT, *COMPOSE["x-citewell"]["environment"], *map(Path.read_text, KUBERNETES.iterdir())]
    known = {f"CITEWELL_{name.upper()}" for name in Config.model_fields}
    known |= {option.envvar for option in main.commands["serve"].params}
    assert set(re.findall(r"CITEWELL_\w+", "\n".join(texts))) - known == set()


def test_nothing_is_killed_before_it_has_drained():
    needed = Config().drain_seconds + CLOSING_SECONDS
    for name in ("citewell", "worker", "nginx"):
        assert int(COMPOSE["services"][name]["stop_grace_period"].removesuffix("s")) >= needed
    pause = pod("api")["containers"][0]["lifecycle"]["preStop"]["sleep"]["seconds"]
    assert pod("serving-pod")["terminationGracePeriodSeconds"] >= pause + needed
    assert int(re.search(r"TimeoutStopSec=(\d+)", UNIT)[1]) >= needed
    assert "\nKillMode=mixed\n" in UNIT


def test_compose_finds_the_data_of_earlier_releases():
    services = COMPOSE["services"]
    assert COMPOSE["name"] == "citewell"
    assert {"home:/var/lib/citewell", "cache:/var/cache/citewell"} <= set(services["citewell"]["volumes"])
    assert services["postgres"]["volumes"] == ["postgres:/var/lib/postgresql"]
    assert services["postgres"]["image"].endswith("-pg18")
    assert "useradd --uid 10001 " in DOCKERFILE


def tool(package, program):
    return conda.install(package, [package], cache=Config().cache) / "bin" / program


@pytest.mark.slow
def test_compose_takes_the_files_but_not_without_a_password():
    def configured(*options, **variables):
        command = [
            tool("docker-compose", "docker-compose"),
            "--env-file",
            os.devnull,
            *options,
            "config",
            "--format=json",
        ]
        return subprocess.run(command, cwd=ROOT, env=variables, capture_output=True, text=True)

    assert "Set POSTGRES_PASSWORD" in configured().stderr
    plain = json.loads(configured(POSTGRES_PASSWORD="given").stdout)["services"]
    assert set(plain) == {"migrate", "citewell", "worker", "nginx", "postgres", "valkey"}
    assert [(name, port["host_ip"]) for name in plain for port in plain[name].get("ports", [])] == [
        ("nginx", "127.0.0.1")
    ]

    options = "--file", "docker-compose.yml", "--file", "deploy/compose.tls.yml", "--profile", "ollama"
    full = json.loads(configured(*options, POSTGRES_PASSWORD="given", CITEWELL_TLS_FOLDER=str(ROOT)).stdout)["services"]
    assert set(full) - set(plain) == {"ollama"}
    assert [port["published"] for port in full["nginx"]["ports"]] == ["80", "443"]
    assert all(Path(each["source"]).exists() for each in full["nginx"]["volumes"] if each["type"] == "bind")


@contextmanager
def server_process(*command):
    with subprocess.Popen(command) as process:
        try:
            yield
        finally:
            process.kill()


@pytest.fixture
def kubectl(tmp_path):
    """On a real API server with no nodes."""
    store, peer, port = f"http://127.0.0.1:{free_port()}", f"http://127.0.0.1:{free_port()}", free_port()
    token, tokens, key = secrets.token_hex(), tmp_path / "tokens.csv", tmp_path / "accounts.key"
    tokens.write_text(f"{token},admin,admin,system:masters\n")
    pem = serialization.Encoding.PEM, serialization.PrivateFormat.TraditionalOpenSSL, serialization.NoEncryption()
    key.write_bytes(rsa.generate_private_key(65537, 2048).private_bytes(*pem))
    etcd = [
        tool("etcd", "etcd"),
        *(f"--data-dir={tmp_path / 'etcd'}", f"--listen-peer-urls={peer}"),
        *(f"--listen-client-urls={store}", f"--advertise-client-urls={store}"),
    ]
    api_server = [
        tool("kubernetes-server", "kube-apiserver"),
        *(f"--etcd-servers={store}", f"--cert-dir={tmp_path}", f"--token-auth-file={tokens}"),
        *("--bind-address=127.0.0.1", "--advertise-address=127.0.0.1", f"--secure-port={port}"),
        *("--endpoint-reconciler-type=none", "--service-account-issuer=test"),
        *(f"--service-account-key-file={key}", f"--service-account-signing-key-file={key}"),
    ]
    client = [
        tool("kubernetes-client", "kubectl"),
        *(f"--server=https://127.0.0.1:{port}", f"--token={token}", "--insecure-skip-tls-verify"),
        *(f"--kubeconfig={os.devnull}", f"--cache-dir={tmp_path / 'cache'}", "--namespace=citewell"),
    ]

    async def run(*arguments):
        return await asyncio.to_thread(subprocess.run, [*client, *arguments], capture_output=True, text=True)

    with ExitStack() as stack:
        for command in (etcd, api_server):
            stack.enter_context(server_process(*command))
        yield run


@pytest.mark.slow
async def test_kubernetes_takes_the_manifests_under_its_strictest_policy(kubectl):
    async def is_up():
        return (await kubectl("get", "--raw", "/readyz")).returncode == 0

    await eventually(is_up, timeout=180)
    for arguments in (
        ("create", "namespace", "citewell"),
        ("label", "namespace", "citewell", "pod-security.kubernetes.io/warn=restricted"),
    ):
        assert (await kubectl(*arguments)).returncode == 0

    apply = "apply", "--validate=strict", "--kustomize", KUBERNETES
    first = await kubectl(*apply, "--selector", "app.kubernetes.io/component notin (api,worker)")
    assert [kind in first.stdout for kind in ("job.", "configmap/", "deployment.")] == [True, True, False]
    for done in (first, await kubectl(*apply)):
        assert (done.returncode, done.stderr) == (0, "")

    made = json.loads((await kubectl("get", "deployments,jobs,secrets", "--output=json")).stdout)["items"]
    assert [each["metadata"]["name"] for each in made] == ["citewell-api", "citewell-worker", "citewell-migrate"]
    pods = [each["spec"]["template"] for each in made]
    containers = [each for it in pods for each in it["spec"]["containers"] + it["spec"].get("initContainers", [])]
    assert len({each["image"] for each in containers}) == 1
    assert all(each["securityContext"]["readOnlyRootFilesystem"] for each in containers)

    selector = json.loads((await kubectl("get", "service", "citewell-api", "--output=json")).stdout)["spec"]["selector"]
    assert [selector.items() <= each["metadata"]["labels"].items() for each in pods] == [True, False, False]
