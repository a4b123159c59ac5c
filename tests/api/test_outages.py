from dataclasses import replace

from tests.support.server import ADMIN_PASSWORD, Client, running_server


def says_down(response, service):
    return (response.status_code, service in response.json()["detail"], "retry-after" in response.headers) == (
        503,
        True,
        True,
    )


async def test_a_database_outage_is_named_and_loses_nothing(admin, guest, databases, database_url):
    await admin.upload("leave.md", "Every employee gets 25 days of paid leave a year.")

    async with databases.outage(database_url):
        assert says_down(await guest.get("/api/health"), "database")
        assert says_down(await guest.post("/api/chat/stream", json={"question": "How much leave?"}), "database")
        assert says_down(await admin.send_file("late.md", "The canteen opens at noon."), "database")

    assert (await guest.get("/api/health")).status_code == 200
    assert "25" in (await guest.ask("How many days of paid leave do I get?"))["answer"]
    assert (await admin.upload("late.md", "The canteen opens at noon."))["status"] == "ready"


async def test_a_redis_outage_is_named(config, urls, models, tmp_path):
    without_redis = replace(urls, redis_url=f"unix://{tmp_path}/gone")

    async with running_server(config, without_redis, models, worker=False) as server, Client(server.url) as guest:
        assert says_down(await guest.get("/api/health"), "Redis")
        assert says_down(await guest.post("/api/chat", json={"question": "Hi"}), "Redis")
        credentials = {"username": "admin", "password": ADMIN_PASSWORD}
        assert says_down(await guest.post("/api/auth/login", json=credentials), "Redis")
