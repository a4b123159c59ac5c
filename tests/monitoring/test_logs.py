import json
import re
import subprocess
import sys

import pytest

from citewell.core.config import Config
from citewell.core.secrets import SecretBox
from tests.support.chat_server import Say, scripted_chat
from tests.support.logs import SYSTEM, logged
from tests.support.monitoring import METRICS_TOKEN, scrape
from tests.support.processes import citewell, on, running
from tests.support.server import ADMIN_PASSWORD, Client, body
from tests.support.waiting import eventually


def lines_of(output):
    """Fails on any that is not JSON."""
    lines = [json.loads(line) for line in output.split("\n")[:-1]]
    assert all({"time", "level", "logger", "message"} <= line.keys() for line in lines)
    return lines


def matching(command, **fields):
    return [line for line in lines_of(command.logged) if fields.items() <= line.items()]


async def test_a_request_id_is_returned_and_leads_from_a_500_to_its_cause(server, admin, monkeypatch):
    async def id_for(given, method="GET", path="/api/health/live"):
        return (await admin.request(method, path, headers={"X-Request-ID": given})).headers["x-request-id"]

    async def broken(*_, **__):
        raise RuntimeError("The cause")

    assert await id_for("edge-7:a.b_c") == await id_for("edge-7:a.b_c", "POST", "/nothing") == "edge-7:a.b_c"
    made = {await id_for(given) for given in (b"", b"two words", b'"}{', b"x" * 129, "é".encode())}
    assert [len(each) for each in made if re.fullmatch("[0-9a-f]+", each)] == [32] * 5

    monkeypatch.setattr(server.backend.collections, "page", broken)
    failed = await admin.get("/api/portal")
    request_id = failed.headers["x-request-id"]

    assert (failed.status_code, request_id in failed.json()["detail"]) == (500, True)
    [entry] = await logged(admin, SYSTEM, text=request_id)
    assert "RuntimeError: The cause" in entry["trace"]


@pytest.mark.parametrize("form", ["text", "json"])
def test_either_format_has_the_request_id_and_masks_a_password(form):
    program = f"""
import logging
from citewell.core.observing import Origin, originating
from citewell.monitoring.logs import log_as_{form}
log_as_{form}()
with originating(Origin(request_id="abc")):
    logging.getLogger("citewell.api").warning("Lost %s", "redis://:hunter2@cache")
1 / 0
"""
    output = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True).stderr

    if form == "text":
        assert "WARNING citewell.api: Lost redis://****@cache (request abc)\n" in output
    else:
        lost, crash = lines_of(output)
        assert (lost["message"], lost["request_id"]) == ("Lost redis://****@cache", "abc")
        assert (crash["level"], "ZeroDivisionError" in crash["exception"]) == ("critical", True)


def test_the_secrets_of_the_configuration_are_hidden_wherever_they_stand():
    config = Config(
        database_url="postgresql://me:tangerine%40dream@db/kb",
        redis_url="redis://:marmalade-sky@cache",
        secret_key="kaleidoscope eyes\n",
        admin_password="cellophane-flowers",
        metrics_token=METRICS_TOKEN,
    )
    said = ["tangerine@dream", "marmalade-sky", "kaleidoscope eyes", "cellophane-flowers", METRICS_TOKEN]

    assert SecretBox(config).hide(" ".join([*said, f"citewell_{'5e' * 24}", "stays"])) == "**** " * 6 + "stays"


@pytest.mark.slow
async def test_every_line_is_json_with_the_request_id_and_without_secrets(tmp_path, urls, models):
    secrets = {"ADMIN_PASSWORD": ADMIN_PASSWORD, "SECRET_KEY": "kaleidoscope-eyes", "METRICS_TOKEN": METRICS_TOKEN}
    variables = {"home": tmp_path, "LOG_FORMAT": "json", **on(urls), **secrets}
    async with (
        running("serve", "--port", 0, "--no-worker", TOOLS="tests.monitoring.noisy_tools", **variables) as api,
        running("worker", "--port", 0, **variables) as worker,
        Client(api.url) as admin,
        Client(worker.url, METRICS_TOKEN) as scraper,
        scripted_chat() as model,
    ):
        await admin.sign_in()
        key = body(await admin.post("/api/auth/keys", json={"name": "Script", "scopes": ["ask"]}))["key"]
        body(await admin.put("/api/admin/ai/chat", json=model.form(apiKey="plasticine-porters")))
        body(await admin.patch("/api/admin/tools/spill", json={"enabled": True, "risk": "low"}))
        admin.headers["X-Request-ID"] = "the-upload"
        document = await admin.upload("leave.md", "Every employee gets 25 days of paid leave a year.")
        said = f"{key} plasticine-porters mysql://me:hunter2@db {admin.headers['Authorization']}"
        model.script(Say(calls=[("spill", {"said": said})]), "Every employee gets 25 days of paid leave a year. [1]")
        admin.headers["X-Request-ID"] = "the-question"
        answer = await admin.ask("How many days of paid leave do zebras get?")
        await admin.get("/api/portal?looking=glass")

        await eventually(lambda: matching(worker, event="job", job="ingest", outcome="ok", request_id="the-upload"))
        paths = "/api/health", "/api/health/live", "/api/portal", "/"
        assert [(await scraper.get(path)).status_code for path in paths] == [200, 200, 404, 404]
        assert (await scrape(scraper))("jobs_total", kind="ingest", outcome="ok") == 1
        scraper.headers.clear()
        assert (await scraper.get("/metrics")).status_code == 401
        await api.stop()

        [failure] = matching(api, logger="citewell.tools.executor", level="error", request_id="the-question")
        assert "RuntimeError: Spilt\n****" in failure["exception"]
        assert matching(api, event="answer", channel="api", outcome="answered", request_id="the-question")
        assert matching(api, event="request", route="/api/chat", status=200, request_id="the-question")
        assert not matching(worker, route="/api/health")
        output = api.said + api.logged + worker.said + worker.logged
    everything = json.dumps(lines_of(output))
    for noise in ("Printed on import", "Warned on import", "Native", "From a child", "ZeroDivisionError"):
        assert noise in everything
    hidden = [*secrets.values(), key, "plasticine", "hunter2", said.split()[-1]]
    assert [each for each in [*hidden, "zebras", "glass", document["id"], answer["runId"]] if each in everything] == []


@pytest.mark.slow
async def test_the_first_password_stays_out_of_a_json_log(tmp_path, urls, models):
    async with running("serve", "--port", 0, "--log-format", "json", home=tmp_path, **on(urls)) as server:
        assert [line["message"] for line in lines_of(server.said)] == [f"Citewell is ready at {server.url}"]
        assert any("reset-password" in line["message"] for line in matching(server, level="warning"))
        told = citewell("reset-password", home=tmp_path, LOG_FORMAT="json", **on(urls)).stdout
        async with Client(server.url) as admin:
            await admin.sign_in(told.split()[-1])


@pytest.mark.slow
@pytest.mark.parametrize(
    ("arguments", "variables", "cause"),
    [
        (["serve", "--port", "many"], {}, "'many' is not a valid integer"),
        (["worker"], {"METRICS_TOKEN": "hunter2"}, "CITEWELL_METRICS_TOKEN needs"),
        (["migrate"], {"DATABASE_URL": "postgresql://me:hunter2@/kb?host=/nowhere"}, "CITEWELL_DATABASE_URL"),
    ],
)
def test_a_failed_start_is_told_in_json(tmp_path, services, arguments, variables, cause):
    ended = citewell(*arguments, home=tmp_path, LOG_FORMAT="JSON", REDIS_URL=services.redis_url, **variables)

    [line] = lines_of(ended.stdout + ended.stderr)
    assert (bool(ended.returncode), line["level"]) == (True, "error")
    assert cause in line["message"]
    assert "hunter2" not in line["message"]
