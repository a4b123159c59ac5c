"""A weather tool on Open-Meteo. Run this file for an agent, or load it with CITEWELL_TOOLS=weather."""

import asyncio
import os
import sys
from typing import Annotated, Any, Literal

import httpx
from pydantic import Field

import citewell

DAILY = ["temperature_2m_min", "temperature_2m_max", "precipitation_sum", "precipitation_probability_max"]
CURRENT = ["temperature_2m", "precipitation", "cloud_cover", "wind_speed_10m"]


@citewell.tool
async def get_weather(
    place: str,
    context: citewell.ToolContext,
    country_code: Annotated[str, Field(pattern="^[A-Za-z]{2}$")] | None = None,
    days: Annotated[int, Field(ge=1, le=16)] = 3,
    unit: Literal["celsius", "fahrenheit"] = "celsius",
) -> dict[str, Any]:
    """The current weather and the daily forecast for a town.

    Args:
        place: The town's name or postal code.
        country_code: Two letters, such as FR, where several countries have such a town.
        days: How many days to forecast, counting today.
        unit: Of the temperatures.
    """
    geocoding = os.environ.get("OPEN_METEO_GEOCODING_URL", "https://geocoding-api.open-meteo.com")
    forecasts = os.environ.get("OPEN_METEO_FORECAST_URL", "https://api.open-meteo.com")
    async with httpx.AsyncClient(timeout=10) as http:
        country = {"countryCode": country_code.upper()} if country_code else {}
        found = await _get(http, f"{geocoding}/v1/search", name=place, count=1, **country)
        if not found.get("results"):
            raise citewell.ToolError(f"No place is called {place}. Check the spelling, or try a larger town nearby.")
        town = found["results"][0]
        name = ", ".join(town[part] for part in ("name", "admin1", "country") if part in town)
        context.progress(f"Fetching the forecast for {name}")
        weather = await _get(
            http,
            f"{forecasts}/v1/forecast",
            # The geocoder leaves out a field that is zero.
            latitude=town.get("latitude", 0),
            longitude=town.get("longitude", 0),
            current=",".join(CURRENT),
            daily=",".join(DAILY),
            forecast_days=days,
            temperature_unit=unit,
            timezone="auto",
        )
    daily = weather["daily"]
    return {
        "place": name,
        "now": {field: _measure(weather["current"][field], weather["current_units"][field]) for field in CURRENT},
        "days": {
            date: {field: _measure(daily[field][index], weather["daily_units"][field]) for field in DAILY}
            for index, date in enumerate(daily["time"])
        },
    }


def _measure(value: float | None, unit: str) -> str:
    return "unknown" if value is None else f"{value} {unit}"


async def _get(http: httpx.AsyncClient, url: str, **query: Any) -> Any:
    try:
        response = await http.get(url, params=query)
    except httpx.HTTPError as error:
        raise citewell.ToolError("The weather service cannot be reached. Try again later.") from error
    if not response.is_success:
        raise citewell.ToolError(f"The weather service answered {response.status_code}: {response.text[:200]}")
    return response.json()


if __name__ == "__main__":
    if len(sys.argv) not in {4, 5}:
        sys.exit("Usage: python weather.py QUESTION PROVIDER MODEL [BASE_URL]")
    question, provider, model, *address = sys.argv[1:]
    agent = citewell.Agent(citewell.Model(provider, model, base_url=address[0] if address else None), [get_weather])
    print(asyncio.run(agent.run(question)).text)
