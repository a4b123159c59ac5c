import socket
from datetime import timedelta

import obstore
import pytest
from sqlalchemy import text

from citewell.core.config import Config
from citewell.core.errors import NotFoundError, SetupError, UnavailableError
from citewell.files.s3 import Bucket, Keys
from citewell.files.store import FileStore
from tests.support.s3 import KEY, SECRET
from tests.support.server import DOCUMENTS, Client, body, running_server
from tests.support.waiting import eventually

LOOPBACK = "endpoint=http://127.0.0.1:9"


async def test_uploads_are_kept_in_the_bucket_until_deleted(s3, tmp_path, urls, models):
    name, bucket = await s3.new_bucket()
    config = Config(home=tmp_path, files_url=f"s3://{KEY}:{SECRET}@{name}/kept?endpoint={s3.endpoint}")

    async def stored():
        return [item["path"].rpartition("/")[0] for item in await bucket.list().collect_async()]

    async def emptied():
        return not await stored()

    async with running_server(config, urls, models) as server, Client(server.url, server.admin_token) as admin:
        document = await admin.upload("leave.md", "Leave is 28 days.")
        assert (document["status"], await stored()) == ("ready", ["kept/documents"])
        body(await admin.delete(f"{DOCUMENTS}/{document['id']}"))
        await eventually(emptied)
    assert not (tmp_path / "files").exists()


async def test_the_file_store_names_what_is_wrong(s3, tmp_path, monkeypatch):
    name, _ = await s3.new_bucket()
    monkeypatch.setenv("AWS_ACCESS_KEY_ID", KEY)
    monkeypatch.setenv("AWS_SECRET_ACCESS_KEY", SECRET)
    for address, error, clue in [
        (name, NotFoundError, "file is missing"),
        (f"{KEY}:wrong@{name}", UnavailableError, "refused access"),
        ("no-such-bucket", UnavailableError, "bucket does not exist"),
    ]:
        with pytest.raises(error, match=clue):
            await FileStore(f"s3://{address}?endpoint={s3.endpoint}", tmp_path).download("absent", tmp_path / "copy")


@pytest.mark.parametrize(
    ("url", "clue"),
    [
        (f"s3://files?{LOOPBACK}", "has no keys"),
        (f"s3://key@files?{LOOPBACK}", "both"),
        (f"s3://key:hush@files?{LOOPBACK}&style=dns", "path or virtual"),
        (f"s3://key:hush@files?{LOOPBACK}&regoin=x", "only these options"),
        (f"s3://key:hush@files/a//b?{LOOPBACK}", "prefix"),
        ("s3://key:hush@files?endpoint=127.0.0.1:9", "https://HOST"),
        ("ftp://127.0.0.1/files", "s3://BUCKET"),
    ],
)
def test_an_unusable_address_stops_the_start_and_shows_no_secret(url, clue, tmp_path, monkeypatch):
    monkeypatch.delenv("AWS_ACCESS_KEY_ID", raising=False)
    with pytest.raises(SetupError, match=clue) as refusal:
        FileStore(url, tmp_path)
    assert "hush" not in str(refusal.value)


@pytest.mark.parametrize(
    ("style", "start"), [("path", "http://localhost:9/files/kept/a?"), ("virtual", "http://files.localhost:9/kept/a?")]
)
async def test_the_address_alone_decides_where_requests_go_and_how_they_are_signed(style, start, monkeypatch):
    monkeypatch.setenv("AWS_ENDPOINT_URL_S3", "http://127.0.0.1:7")
    monkeypatch.setenv("AWS_SESSION_TOKEN", "the-servers-own")
    bucket = Bucket.parse(f"s3://files/kept/?endpoint=http://localhost:9&region=cn-hangzhou&style={style}")

    signed = await obstore.sign_async(bucket.open(Keys(KEY, SECRET)), "GET", "a", timedelta(minutes=1))

    assert signed.startswith(start)
    assert "cn-hangzhou" in signed
    assert "the-servers-own" not in signed


async def test_a_collection_follows_a_prefix_and_keeps_its_secret(s3, follower, admin, server):
    name, bucket = await s3.new_bucket()
    odd = "hr/休假 100% #1+[a].md"
    for key in (f"docs/{odd}", "docs/old.md", "docs/same.md", "docs-private/pay.md"):
        await bucket.put_async(key, b"Leave is 25 days.")
    location = f"s3://{name}/docs?endpoint={s3.endpoint}"
    assert "both" in (await admin.put(follower.url, json={"location": location})).json()["detail"]

    first = await follower.follow(location, accessKeyId=KEY, secretAccessKey=SECRET)
    assert (first["added"], first["problem"]) == (3, None)
    async with server.backend.database.session() as session:
        assert SECRET not in await session.scalar(text("SELECT sync_sources::text FROM sync_sources"))
    assert SECRET not in (await admin.get(follower.url)).text

    await bucket.put_async(f"docs/{odd}", b"Leave is 28 days.")
    await bucket.delete_async("docs/old.md")
    second = await follower.follow(location, accessKeyId=KEY, intervalMinutes=5)
    assert (second["changed"], second["deleted"], second["unchanged"]) == (1, 1, 1)

    assert "refused access" in (await follower.follow(location, accessKeyId=KEY, secretAccessKey="wrong"))["problem"]
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        down = f"s3://{name}/docs?endpoint=http://127.0.0.1:{closed.getsockname()[1]}"
        assert "cannot be reached" in (await follower.follow(down, accessKeyId=KEY))["problem"]
    assert (await follower.documents()).keys() == {odd, "same.md"}
