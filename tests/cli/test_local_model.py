"""A real Ollama with a real, if tiny, model."""

import asyncio
import hashlib
import json
import os
import re
import subprocess
import sys
from pathlib import Path

import httpx
import psutil
import pytest

from citewell.cli.doctor import doctor
from citewell.cli.model import install, remove
from citewell.core.config import Config
from citewell.core.errors import SetupError
from citewell.embedded.ollama import OllamaServer
from citewell.models.choices import Choice
from tests.support.loopback import on_loopback
from tests.support.server import Client, body, running_server
from tests.support.waiting import eventually

CITEWELL = Path(sys.executable).with_name("citewell")
PARKING = "# Parking\n\nVisitors park in bay 14, behind the bakery.\n"
QUESTION = "In which bay do visitors park?"
TEMPLATE_WITH_TOOLS = (
    "{{ if .Tools }}{{ .Tools }}{{ end }}"
    "{{ range .Messages }}<|im_start|>{{ .Role }}\n{{ .Content }}<|im_end|>\n{{ end }}<|im_start|>assistant\n"
)


def registry(weights):
    """Offers library/tiny, as Ollama's registry would."""
    parts = {"model": weights, "template": TEMPLATE_WITH_TOOLS.encode(), "config": b"{}"}
    digests = {kind: f"sha256:{hashlib.sha256(data).hexdigest()}" for kind, data in parts.items()}
    *layers, config = (
        {"mediaType": f"application/vnd.ollama.image.{kind}", "digest": digests[kind], "size": len(data)}
        for kind, data in parts.items()
    )
    files = {f"/v2/library/tiny/blobs/{digests[kind]}": data for kind, data in parts.items()}
    files["/v2/library/tiny/manifests/latest"] = json.dumps({"config": config, "layers": layers}).encode()

    async def app(scope, _receive, send):
        data = files.get(scope["path"], b"")
        headers = [(b"content-length", b"%d" % len(data)), (b"location", scope["raw_path"])]
        await send({"type": "http.response.start", "status": 200 if data else 404, "headers": headers})
        await send({"type": "http.response.body", "body": data})

    return app


async def call(backend, path, **fields):
    async with httpx.AsyncClient(base_url=await backend.ollama.url(), timeout=120, trust_env=False) as ollama:
        return body(await (ollama.post(path, json=fields) if fields else ollama.get(path)))


def ollama_processes(config):
    """The server, then its runners."""
    label = OllamaServer(config.home / "services" / "ollama", programs=Path(), models=Path()).label
    found = [each for each in psutil.process_iter(["cmdline"]) if label in " ".join(each.info["cmdline"] or [])]
    return sorted(found, key=lambda each: "serve" not in each.info["cmdline"])


def have_ended(processes):
    return not any(process.is_running() and process.status() != psutil.STATUS_ZOMBIE for process in processes)


@pytest.mark.slow
async def test_a_model_installed_beside_a_running_server_answers_until_it_is_removed(config, urls, models):
    environment = os.environ | {"CITEWELL_DATABASE_URL": urls.database_url, "CITEWELL_REDIS_URL": urls.redis_url}
    command = [CITEWELL, "model", "install", "HuggingFaceTB/SmolLM2-135M-Instruct", "--home", config.home]
    async with running_server(config, urls, models) as server, Client(server.url, server.admin_token) as admin:
        backend = server.backend
        await admin.upload("parking.md", PARKING)
        installed = await asyncio.to_thread(subprocess.run, command, env=environment, capture_output=True, text=True)
        assert installed.returncode == 0, installed.stderr
        assert "a context of 8,192 tokens. It calls no tools" in installed.stdout
        imported = (await backend.models.choices.read("chat")).model
        try:
            turns = [("system", "S"), ("user", "Q"), ("assistant", "A"), ("user", "R")]
            messages = [{"role": role, "content": content} for role, content in turns]
            prompt = await call(backend, "/api/chat", model=imported, messages=messages, _debug_render_only=True)
            assert prompt["_debug_info"]["rendered_template"] == "".join(
                [*(f"<|im_start|>{role}\n{content}<|im_end|>\n" for role, content in turns), "<|im_start|>assistant\n"]
            )

            killed = ollama_processes(config)
            assert len(killed) == 2
            killed[0].kill()
            await eventually(lambda: have_ended(killed))
            brief = {"from": imported, "parameters": {"num_predict": 24, "seed": 1}}
            await call(backend, "/api/create", model=imported, stream=False, **brief)

            # What so small a model writes is a matter of chance. What is shown as supported must not be.
            answer = await admin.ask(QUESTION)
            assert answer["outcome"] in {"answered", "not_found"}
            assert answer["answer"].strip()
            assert "<|im_" not in answer["answer"]
            assert all(citation["quote"] in PARKING for citation in answer["citations"])
            for check in answer["checks"]:
                if check["verdict"] == "supported":
                    assert set(re.findall(r"\d+", check["text"])) <= {"14"}
                    assert re.search("14|bakery|park", check["text"], re.IGNORECASE)
                else:
                    assert "not supported by the sources" in answer["answer"]
            [loaded] = (await call(backend, "/api/ps"))["models"]
            assert (loaded["name"], loaded["context_length"]) == (imported, 8192)

            modelfile = (await call(backend, "/api/show", model=imported))["modelfile"]
            weights = await asyncio.to_thread(Path(re.search("^FROM (.+)", modelfile, re.MULTILINE)[1]).read_bytes)
            async with on_loopback(registry(weights)) as address:
                with pytest.raises(SetupError, match="Check the name"):
                    await install(backend, source=f"{address}/library/missing", files=None, context_tokens=2048)
                assert (await backend.models.choices.read("chat")).model == imported
                await install(backend, source=f"{address}/library/tiny", files=None, context_tokens=2048)
            pulled = await backend.models.choices.read("chat")
            assert (pulled.context_tokens, pulled.calls_tools) == (2048, True)
        finally:
            await remove(backend)
        assert not {imported, pulled.model} & {model["name"] for model in (await call(backend, "/api/tags"))["models"]}
        assert "bay 14" in (await admin.ask(QUESTION))["answer"]
        running = ollama_processes(config)
    assert running
    await eventually(lambda: have_ended(running))


@pytest.mark.slow
async def test_answers_are_quoted_and_doctor_says_why_when_ollama_cannot_start(tmp_path, urls, models, capsys):
    config = Config(home=tmp_path, cache=tmp_path / "empty", database_url=urls.database_url, redis_url=urls.redis_url)
    async with running_server(config, urls, models) as server, Client(server.url, server.admin_token) as admin:
        await admin.upload("parking.md", PARKING)
        async with server.backend.database.begin() as session:
            await server.backend.models.choices.save(session, "chat", Choice("ollama", "tiny:1"))
        answer = await admin.ask(QUESTION)

    assert "bay 14" in answer["answer"]
    assert answer["notice"]
    assert await asyncio.to_thread(doctor, config)
    assert "Cannot run tiny:1: Ollama is not in" in capsys.readouterr().out
