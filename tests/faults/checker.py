"""Holds a site to what its users were told."""

import asyncio
from collections import defaultdict
from contextlib import suppress

from citewell.core.sayings import say
from citewell.db.connection import Database
from citewell.knowledge.access import EVERYTHING
from citewell.knowledge.postings import read_postings
from tests.faults.site import PATIENCE
from tests.support.server import DOCUMENTS, body, events_of
from tests.support.waiting import eventually

_FURNISHED = "leave.md"


async def faults_of(traffic):
    """One sentence for each promise that was broken, once the queue has been worked off."""
    site = traffic.site

    async def is_idle():
        return not await site.sql("SELECT 1 FROM pgqueuer WHERE entrypoint ~ '^(ingest|discard-file)'")

    # What is stuck is named below.
    with suppress(TimeoutError):
        await eventually(is_idle, timeout=PATIENCE)
    checks = _documents(traffic), _files(site), _vectors(site), _keyword_statistics(site), _answers(traffic)
    return traffic.faults + [fault for check in checks async for fault in check]


async def _documents(traffic):
    admin, listed, offset = traffic.site.admin, defaultdict(list), 0
    while page := body(await admin.get(DOCUMENTS, params={"limit": 1000, "offset": offset}))["items"]:
        offset += len(page)
        for document in page:
            listed[document["name"]].append(document)
    for name in listed.keys() - {entry.name for entry in traffic.entries} - {_FURNISHED}:
        yield f"{name} was never uploaded."
    for entry in traffic.entries:
        match listed[entry.name]:
            case []:
                fault = None if None in entry.may_be else "is lost"
            case [document]:
                fault = await _fault_of(admin, entry, document)
            case several:
                fault = f"is there {len(several)} times"
        if fault:
            yield f"{entry.name} {fault}."


async def _fault_of(admin, entry, document):
    if not any(entry.may_be):
        return "was deleted, and is back"
    if document["status"] != "ready":
        return f"is {document['status']}: {document['error']}"
    file = (await admin.get(f"/api/documents/{document['id']}/download")).content
    version = next((each for each in entry.may_be if each and each.file == file), None)
    if version is None:
        return "has not the file of its last version"
    if [chunk["text"] for chunk in await admin.chunks(document["id"])] != version.passages:
        return "has not the passages of its last version"
    if [hit["documentId"] for hit in await admin.search(version.word, limit=1)] != [document["id"]]:
        return "is not found by a search"
    return None


async def _files(site):
    folder = site.home / "files"
    stored = {str(path.relative_to(folder)) for path in folder.rglob("*") if path.is_file()}
    used = {key for keys in await site.sql("SELECT file_key, live_file_key FROM documents") for key in keys}
    for key in stored - used:
        yield f"The file {key} belongs to no document."


async def _vectors(site):
    lacking = "SELECT id FROM chunks WHERE (SELECT count(*) FROM chunk_embeddings WHERE chunk_id = id) <> 1"
    for (chunk_id,) in await site.sql(lacking):
        yield f"Passage {chunk_id} has not exactly one vector."


async def _keyword_statistics(site):
    """As a search reads them, against a recount of the passages."""
    recount = defaultdict(list)
    for term, *posting in await site.sql(
        "SELECT lexeme, id, cardinality(positions), length FROM chunks, unnest(terms)"
    ):
        recount[term].append(tuple(posting))
    ((chunks, length),) = await site.sql("SELECT count(*), sum(length) FROM chunks")
    totals = {"#chunks": chunks, "#length": length}
    counted = await site.sql("SELECT term FROM term_counts UNION SELECT term FROM term_count_changes")
    database = Database(f"postgresql://citewell@/citewell?host={site.home}/services/postgres&port=5432")
    try:
        async with database.session() as session:
            held = await read_postings(session, [*{*recount, *totals, *(term for (term,) in counted)}], EVERYTHING)
    finally:
        await database.close()
    for term, postings in held.items():
        found = sorted(zip(postings.chunk_ids, postings.occurrences, postings.chunk_lengths, strict=True))
        if (postings.count, found) != (totals.get(term, len(recount[term])), sorted(recount[term])):
            yield f"The keyword statistics of {term} differ from a recount."


async def _answers(traffic):
    guest = traffic.site.guest
    for question in traffic.questions:
        run_id, told = question.meta["runId"], question.final
        async with asyncio.timeout(PATIENCE), guest.stream("GET", f"/api/chat/runs/{run_id}/events") as response:
            types = [event.type async for event in events_of(response)] if response.is_success else []
        if (types.count("final"), types[-1:]) != (1, ["final"]):
            yield f"Run {run_id} cannot be followed to its one final event."
            continue
        kept = body(await guest.get(f"/api/chat/conversations/{question.meta['conversationId']}/messages"))["items"]
        answers = [
            message["answer"] and (message["answer"]["outcome"], message["answer"]["answer"]) for message in kept
        ]
        allowed = [[(told["outcome"], told["answer"])]] if told else []
        if told and say("not_saved_yet") in (told["notice"] or ""):
            allowed.append([("failed", say("server_stopped"))])
        if len(answers) != 1 or None in answers or (allowed and answers not in allowed):
            yield f"Run {run_id} is kept as {answers}, and its asker was told {told and told['answer']}"


async def remove_one_and_double_one(traffic):
    """Damage that the checker must find. Gives the two names."""
    lost, doubled, *_ = (entry.name for entry in traffic.entries if None not in entry.may_be)
    async with traffic.site.connection() as connection:
        await connection.execute("DELETE FROM chunks USING documents d WHERE d.id = document_id AND name = $1", lost)
        await connection.execute("DELETE FROM documents WHERE name = $1", lost)
        unique = "SELECT conname FROM pg_constraint WHERE conrelid = 'documents'::regclass AND contype = 'u'"
        await connection.execute(f"ALTER TABLE documents DROP CONSTRAINT {await connection.fetchval(unique)}")
        copy = "jsonb_populate_record(d, jsonb_build_object('id', gen_random_uuid()))"
        await connection.execute(
            f"INSERT INTO documents SELECT c.* FROM documents d, {copy} c WHERE d.name = $1", doubled
        )
    return lost, doubled
