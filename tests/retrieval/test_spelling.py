import pytest

from citewell.retrieval.spelling import near_misses

PASSAGES = ["Keep the receipts for your hotel.", "Change your password every 90 days.", "Our house plans are free."]


@pytest.mark.parametrize("typed", ["pasword", "passsword", "passwrod", "passwird"])
def test_a_dropped_added_swapped_or_changed_letter_is_a_near_miss(typed):
    assert near_misses(f"reset my {typed}", PASSAGES[1]) == {typed: "password"}


@pytest.mark.parametrize("typed", ["meier", "Pasword", "pasword@example.org", "pasword-7", "paswrod", "bassword"])
def test_names_addresses_and_distant_words_are_no_near_misses(typed):
    assert near_misses(f"ask for {typed}", "Mr Meyer has the password.") == {}


async def test_a_slip_is_mended_and_a_real_word_is_left(asker):
    await asker.add(PASSAGES)

    slip = await asker.find("which reciepts do I keep")
    told = [event.query for event in asker.events if event.stage == "search" and event.status == "done"]
    word = await asker.find("are the house plants free")

    assert (slip.query.asked, slip.query.text) == ("which reciepts do I keep", "which receipts do I keep")
    assert told == [slip.query.text]
    assert slip.hits[0].coverage == pytest.approx(1)
    assert word.query.text == "are the house plants free"


async def test_mending_neither_lends_nor_betrays_a_hidden_word(asker):
    await asker.add(PASSAGES)
    await asker.add(["The redundancies start in May, and the pasword is unchanged."], visibility="private")

    evidence = await asker.find("my pasword and the redundancees")

    assert evidence.query.text == "my password and the redundancees"
