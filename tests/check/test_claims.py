import pytest

from citewell.assistant.check.claims import split

UNSUPPORTED = "*(not supported by the sources)*"


def claims(draft):
    return [(claim.text, list(claim.cited)) for claim in split(draft).claims]


@pytest.mark.parametrize(
    "draft",
    [
        "It is red [1]. It is big [2][3].",
        "It is red.[1] It is big.[2, 3]",
        "It is red. [1] It is big. [2], [3]",
        "It is **red** ([1]). It is big【2-3】.",
        "- It is red [1].\r\n- It is big [^2][Source 3].",
        "It is\nred [1]. It is big [2] [3].\n\nSources:\n[1] a.md\n[2] b.md",
        f"It is red [1]. {UNSUPPORTED} It is big [2][3].",
    ],
)
def test_markers_belong_to_their_sentence(draft):
    assert claims(draft) == [("It is red.", [1]), ("It is big.", [2, 3])]


def test_only_statements_of_fact_are_claims():
    draft = (
        "Sure! Here is what I found.\n\n## Setup\n\nDo the following:\n\n1. Run `ls a[1]` [2].\n\n"
        "```sh\necho 5 [1]\n```\n\n| Model | Price |\n|---|---|\n| X200 | 199 [1] |\n\n"
        "The documents do not say when. Anything else? Let me know if you need more."
    )
    assert claims(draft) == [("Run ls a[1].", [2]), ("Model: X200; Price: 199", [1])]
    assert "```sh\necho 5 [1]\n```" in "".join(piece for piece in split(draft).pieces if isinstance(piece, str))


@pytest.mark.parametrize(
    "refusal",
    [
        "NOT_FOUND",
        "I couldn’t find that in the knowledge base.",
        "I'm sorry, but the provided documents don't mention a price [1].",
        "There is no information about the price.",
        "The price is not specified in the sheet.",
        "Unfortunately, I don't have enough information to answer.",
        "None of the sources gives a price.",
    ],
)
def test_a_refusal_is_no_claim(refusal):
    assert claims(refusal) == []
    assert not split(refusal).is_small_talk or refusal == "NOT_FOUND"


@pytest.mark.parametrize(
    "draft",
    [
        "The sheet does not say, but it costs 199 euros.",
        "If a date is not specified, the order ships at once.",
        "Personal information is not provided to others.",
        "I don't know, it may cost 199 euros.",
        "## It costs 199 euros",
        "It costs 199 euros, which includes:",
        "Let me know if 199 euros is too much.",
        "The warranty does not cover water damage.",
        "Results do not include archived files.",
    ],
)
def test_a_fact_cannot_hide_in_what_is_no_claim(draft):
    assert len(claims(draft)) == 1
