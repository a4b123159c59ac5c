from citewell import demo

ANSWERS = {
    "How many days of annual leave do I get?": ("time-off.md", ["28 days"]),
    "What is the hotel limit in London?": ("travel-and-expenses.md", ["€210"]),
    "How long is the warranty on the LM-2400?": ("products.md", ["five years"]),
    "What should I do if I lose my laptop?": ("it-and-security.md", ["extension 4400", "police"]),
}


async def test_each_suggested_question_is_answered_from_the_demo(admin, guest):
    for name, data in demo.documents():
        assert (await admin.upload(name, data, demo.COLLECTION))["status"] == "ready"

    for question in demo.QUESTIONS:
        document, phrases = ANSWERS[question]
        reply = await guest.ask(question)

        assert reply["outcome"] == "answered", question
        assert reply["citations"][0]["document"] == document
        for phrase in phrases:
            assert phrase in reply["answer"].replace("**", "")
