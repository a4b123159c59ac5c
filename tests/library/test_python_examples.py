"""The files in examples/ and the code in docs/python.md."""

import asyncio
import json
import re
import runpy
import sys
from pathlib import Path
from urllib.parse import parse_qsl

import pytest

import citewell
from citewell.core.config import Config
from citewell.events import FinalEvent, MetaEvent, ToolProgressEvent
from tests.support.chat_server import Say
from tests.support.loopback import on_loopback
from tests.support.server import COLLECTIONS, body

ROOT = Path(__file__).parents[2]
WEATHER = ROOT / "examples" / "weather" / "weather.py"
TOOLS, *LIBRARY, CLIENT = re.findall(r"```python\n(.*?)```", (ROOT / "docs" / "python.md").read_text(), re.DOTALL)
LYON = {"name": "Lyon", "latitude": 45.74846, "longitude": 4.84671, "admin1": "Rhône-Alpes", "country": "France"}
NOW = {"temperature_2m": (11.2, "°C"), "precipitation": (0.0, "mm"), "cloud_cover": (98, "%")}
NOW |= {"wind_speed_10m": (3.6, "km/h")}
DAY = {"temperature_2m_min": (4.1, "°C"), "temperature_2m_max": (13.5, "°C"), "precipitation_sum": (2.4, "mm")}
DAY |= {"precipitation_probability_max": (None, "%")}


@pytest.fixture
def config(tmp_path, monkeypatch):
    (tmp_path / "parts.py").write_text(TOOLS)
    for folder in (tmp_path, WEATHER.parent, ROOT / "examples" / "middleware"):
        monkeypatch.syspath_prepend(folder)
    return Config(home=tmp_path / "home", tools="weather,parts", middleware="house_rules:HouseRules")


@pytest.fixture
async def open_meteo(monkeypatch):
    """Gives the queries that it has had."""
    queries = []

    async def app(scope, receive, send):
        queries.append(query := dict(parse_qsl(scope["query_string"].decode())))
        if scope["path"] == "/v1/search":
            reply = {"results": [LYON]} if query["name"] == "Lyon" else {"generationtime_ms": 0.3}
        else:
            assert scope["path"] == "/v1/forecast"
            now, day = query["current"].split(","), query["daily"].split(",")
            reply = {
                "current": {name: NOW[name][0] for name in now},
                "current_units": {name: NOW[name][1] for name in now},
                "daily": {"time": ["2027-03-01"]} | {name: [DAY[name][0]] for name in day},
                "daily_units": {name: DAY[name][1] for name in day},
            }
        await send({"type": "http.response.start", "status": 200})
        await send({"type": "http.response.body", "body": json.dumps(reply).encode()})

    async with on_loopback(app) as url:
        monkeypatch.setenv("OPEN_METEO_GEOCODING_URL", url)
        monkeypatch.setenv("OPEN_METEO_FORECAST_URL", url)
        yield queries


async def test_weather_example_geocodes_and_then_forecasts(chat, open_meteo, monkeypatch, capsys):
    lyon = {"place": "Lyon", "country_code": "fr", "days": 1}
    chat.script(Say(calls=[("get_weather", {"place": "Lyonn"})]), Say(calls=[("get_weather", lyon)]), "It is mild.")
    monkeypatch.setattr(sys, "argv", ["weather.py", "How warm is Lyon?", "openai", "scripted", chat.url])

    await asyncio.to_thread(runpy.run_path, str(WEATHER), run_name="__main__")

    assert capsys.readouterr().out == "It is mild.\n"
    _, search, forecast = open_meteo
    assert search == {"name": "Lyon", "count": "1", "countryCode": "FR"}
    assert forecast.items() >= {"latitude": "45.74846", "longitude": "4.84671", "forecast_days": "1"}.items()
    told = chat.asked()[2].text
    assert all(part in told for part in ("No place is called Lyonn", "Rhône-Alpes", '_max":"13.5 °C"', "unknown"))


async def test_middleware_example_dates_the_prompt_and_keeps_tickets_in(chat, model, open_meteo):
    rules = runpy.run_path(str(ROOT / "examples" / "middleware" / "house_rules.py"))["HouseRules"]
    tool = runpy.run_path(str(WEATHER))["get_weather"]
    chat.script(Say(calls=[("get_weather", {"place": "SEC-12"})]), "I may not.")

    await citewell.Agent(model, [tool], middleware=[rules()]).run("Look up SEC-12.")

    first, second = chat.asked()
    assert re.search(r"Today is \w+, \d{4}-\d\d-\d\d\.\nLook up \(a ticket\)", first.text)
    assert "may not be sent to a tool" in second.text
    assert open_meteo == []


async def test_the_manuals_agent_and_extraction_run_from_sync_code(chat, capsys):
    ordering = Say(calls=[("order", {"lines": [{"part": "A-100", "count": 5}]})])
    chat.script(Say(calls=[("stock", {"part": "A-100"})]), "There are 12.", ordering, "Ordered.")
    chat.script('{"number": "R-17", "due": "2027-03-03", "total": 119}', purpose="extract")
    code = "\n".join([TOOLS, *LIBRARY])
    assert code.count("http://") == code.count("http://localhost:11434/v1") == 1
    names = {"__name__": "manual", "input": lambda _: "yes"}

    await asyncio.to_thread(exec, code.replace("http://localhost:11434/v1", chat.url), names)

    assert capsys.readouterr().out == "There are 12.\n(Sending the order)\nOrdered.2027 119.0\n"
    assert '{"pieces":5,"speed":"normal","for":"stores"}' in chat.asked()[3].text
    assert len(names["result"].history) == 4


async def test_the_manuals_client_uploads_and_asks(server, admin, tmp_path, monkeypatch, capsys):
    body(await admin.post(COLLECTIONS, json={"name": "Public", "visibility": "public"}))
    (tmp_path / "returns.md").write_text("# Returns\n\nYou have 30 days to return a parcel.")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("CITEWELL_API_KEY", server.admin_token)
    assert CLIENT.count("http://") == CLIENT.count("http://localhost:8000") == 1

    await asyncio.to_thread(
        exec, CLIENT.replace("http://localhost:8000", server.url), {"citewell": citewell, "asyncio": asyncio}
    )

    assert capsys.readouterr().out == "ready answered ['returns.md']\n"
    guest = citewell.Client(f"{server.url}/")
    assert [hit.document for hit in await guest.search("parcel")] == ["returns.md"]
    first, *_, last = await asyncio.to_thread(list, guest.stream("How long do I have to return a parcel?"))
    assert (type(first), type(last), "30 days" in last.answer) == (MetaEvent, FinalEvent, True)
    with pytest.raises(citewell.ApiError, match="Sign in first") as refusal:
        await guest.upload("returns.md", "Public")
    assert refusal.value.status == 401
    with pytest.raises(citewell.ApiError, match=r"Not Allowed|nothing at this address"):
        await citewell.Client(f"{server.url}/api").search("parcel")


async def test_the_server_runs_the_examples_and_the_client_confirms_a_call(server, chat_server, open_meteo):
    client = citewell.Client(server.url, server.admin_token)
    chat_server.script(Say(calls=[("get_weather", {"place": "Lyon"})]), "The temperature in Lyon is 11.2 °C [1].")

    *events, answer = [event async for event in client.stream("How warm is it in Lyon?")]

    assert [citation.document for citation in answer.citations] == ["get_weather"]
    assert any(isinstance(event, ToolProgressEvent) and "Lyon" in event.text for event in events)
    assert "Today is" in chat_server.asked()[0].text

    chat_server.script(Say(calls=[("order", {"lines": [{"part": "A-100", "count": 5}]})]), "5 pieces are ordered [1].")
    waiting = await client.ask("Order five A-100.", can_wait=True)
    assert [each.id for each in await client.inputs()] == [waiting.pending[0].id]
    await client.answer(waiting.pending[0].id, accept=True)

    assert (await client.result(waiting.run_id)).outcome != "needs_input"
    assert '{"pieces":5,"speed":"normal","for":"admin"}' in chat_server.asked()[-1].text
