import asyncio

import asyncpg
import onnxruntime
from sqlalchemy import make_url

from citewell.cli.doctor import doctor
from citewell.core.config import Config


async def examine(capsys, **settings):
    healthy = await asyncio.to_thread(doctor, Config(**settings))
    lines = capsys.readouterr().out.splitlines()
    return healthy, "\n".join(" ".join(line.split()) for line in lines)


async def test_working_installation_passes_and_names_missing_models(services, database_url, tmp_path, capsys):
    healthy, report = await examine(
        capsys, home=tmp_path, cache=tmp_path / "cache", database_url=database_url, redis_url=services.redis_url
    )
    assert healthy
    for line in ("ok Database PostgreSQL", "ok Migrations", "ok Redis", "ok File store", "is not downloaded"):
        assert line in report
    assert list((tmp_path / "files").iterdir()) == []


async def test_a_gpu_that_the_models_cannot_use_is_pointed_out(services, database_url, tmp_path, monkeypatch, capsys):
    settings = {"home": tmp_path, "database_url": database_url, "redis_url": services.redis_url}
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.setattr(onnxruntime, "get_available_providers", lambda: ["CPUExecutionProvider"])
    assert "GPU" not in (await examine(capsys, **settings))[1]

    (tmp_path / "nvidia-smi").touch(mode=0o755)

    healthy, report = await examine(capsys, **settings)
    assert healthy
    assert "onnxruntime-gpu" in report


async def test_every_broken_part_is_reported(tmp_path, refusing_address, capsys):
    healthy, report = await examine(
        capsys,
        home=tmp_path,
        database_url=f"postgresql://app:hunter2@{refusing_address}/app",
        redis_url=f"redis://{refusing_address}",
        files_url="nonsense",
    )
    assert not healthy
    for line in ("fail Database Cannot use", "fail Redis Cannot use", "fail File store CITEWELL_FILES_URL"):
        assert line in report
    assert "hunter2" not in report


async def test_database_of_a_newer_release_fails(services, database_url, tmp_path, capsys):
    connection = await asyncpg.connect(database_url)
    await connection.execute("UPDATE alembic_version SET version_num = 'future'")
    await connection.close()

    healthy, report = await examine(capsys, home=tmp_path, database_url=database_url, redis_url=services.redis_url)
    assert not healthy
    assert "fail Migrations A newer Citewell" in report


async def test_login_that_cannot_enable_pgvector_is_told_who_can(services, tmp_path, capsys):
    connection = await asyncpg.connect(services.database_url)
    await connection.execute("CREATE ROLE doctor_plain LOGIN")
    await connection.close()
    url = make_url(services.database_url).set(username="doctor_plain", database="postgres")

    healthy, report = await examine(capsys, home=tmp_path, database_url=str(url), redis_url=services.redis_url)
    assert not healthy
    assert "fail pgvector Not enabled. Run `CREATE EXTENSION vector;`" in report
    assert "warn Migrations Pending" in report
