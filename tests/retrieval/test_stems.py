from dataclasses import replace
from unittest.mock import AsyncMock

import pytest
from alembic import command
from sqlalchemy import select

from citewell.core.sentences import sentence_spans
from citewell.db.connection import Database
from citewell.db.index_tables import ALL_TERMS, Chunk, ChunkEmbedding
from citewell.db.migrate import alembic_config, migrate
from citewell.knowledge import index, postings
from citewell.knowledge.access import AccessScope
from citewell.knowledge.restemming import restem
from citewell.knowledge.stems import DocumentTerms, search_terms
from citewell.knowledge.terms import content_terms, index_terms
from citewell.models.language import is_english, language_of
from citewell.retrieval.evidence import Query
from citewell.retrieval.keywords import search_keywords
from tests.support.server import running_server
from tests.support.waiting import eventually


@pytest.mark.parametrize(
    ("passage", "question"),
    [
        ("Die Verträgen beigefügten Listen sind geheim.", "Vertrag"),
        ("Der Jahresurlaub ist zu beantragen.", "Wie viel Urlaub?"),
        ("Il faut prévenir l’employeur.", "employeurs"),
        ("Los empleados trabajaban en casa.", "¿Dónde trabajo?"),
        ("Gli stipendi sono pagati ogni mese.", "stipendio"),
        ("Työntekijällä on oikeus lomaan, kun hän sitä pyytää.", "työntekijät"),
    ],
)
def test_a_word_is_found_in_another_form_of_its_language(passage, question):
    assert set(content_terms(question)).isdisjoint(index_terms(passage))
    assert set(search_terms(question)) & set(DocumentTerms().of(passage))


@pytest.mark.parametrize(
    "text", ["What is the price of a die?", "Who is Van der Waals?", "Is the de facto standard in use in Los Angeles?"]
)
def test_english_with_borrowed_words_keeps_its_terms(text):
    assert is_english(text)
    assert DocumentTerms().of(text) == index_terms(text)
    assert set(search_terms(text)) >= set(content_terms(text))


@pytest.mark.parametrize(
    "text", ["Wat is de prijs?", "Was war die Ursache?", "Où est le parking ?", "Qual è il prezzo?"]
)
def test_a_short_question_with_english_looking_words_is_not_english(text):
    assert not is_english(text)


def test_a_table_is_in_the_language_of_the_prose_before_it():
    table, document = "| Reisekosten | 120 |\n| Schulungen | 300 |", DocumentTerms()
    assert language_of(table) is None
    document.of("Die Kosten sind in der Tabelle zu finden.")
    assert "de:schulung" in document.of(table)
    document.of("The costs are in the table that follows.")
    assert document.of(table) == index_terms(table)


def test_a_german_ordinal_ends_no_sentence():
    assert len(list(sentence_spans("Er verfällt am 31. März. Es sind 31. Das genügt."))) == 3


async def test_an_upgrade_stems_stored_passages_and_keeps_their_ids_and_vectors(databases, shelf, config, urls, models):
    def as_before_stems(connection):
        alembic = alembic_config()
        alembic.attributes["connection"] = connection
        command.upgrade(alembic, "0018")

    async def stored():
        async with database.session() as session:
            rows = await session.execute(select(Chunk.id, Chunk.length).join(ChunkEmbedding).order_by(Chunk.id))
            return rows.all(), (await index.term_counts(session, [ALL_TERMS]))[ALL_TERMS]

    async def found():
        query = Query("Vertrag", "Vertrag")
        return (await search_keywords(database, query, AccessScope(), limit=5)).scores

    async with databases.fresh("template0") as url:
        shelf.database = database = Database(url)
        async with database.engine.begin() as connection:
            await connection.run_sync(as_before_stems)
        with pytest.MonkeyPatch.context() as patch:
            patch.setattr(postings, "settle", AsyncMock())
            await shelf.add(["Das steht in den Verträgen.", "The contracts are in the safe."])
            await shelf.add(["Das fehlt in den Verträgen."], visibility="private")
        await migrate(database)
        before = await stored()
        assert not await found()

        async with running_server(config, replace(urls, database_url=url), models):
            scores = await eventually(found)
        await restem(database, {})

        assert list(scores) == [before[0][0].id]
        assert (await stored(), await found()) == (before, scores)
        await database.close()
