import pytest

from citewell.knowledge.terms import codes_in, content_terms, index_terms, names_code


@pytest.mark.parametrize(
    ("written", "typed"),
    [
        ("The oﬃce", "OFFICE"),
        ("Zu\u0308rich", "zurich"),
        ("Reimbursements", "reimbursed"),
        ("an e-mail", "email"),
        ("part AB-1234/x.2", "1234"),
        ("part AB-1234/x.2", "ab1234"),
        ("KV4137", "kv 4137"),
        ("costs 1,500 euros", "1500"),
        ("soft\u00adware", "software"),
        ("提交报销申请", "报销"),
        ("कर्मचारियों की छुट्टी", "छुट्टी"),
        ("ежегодного отпуска", "отпуск"),
    ],
)
def test_what_is_typed_matches_what_was_written(written, typed):
    assert set() < set(content_terms(typed)) <= set(index_terms(written))


@pytest.mark.parametrize(
    ("text", "codes"),
    [
        ("Is KV-4137 the same as kv4137 or kv 4137?", {"kv4137"}),
        ("the X200's lid, or the X300/X400", {"x200", "x300", "x400"}),
        ("KV-4137的价格", {"kv4137"}),
        ("a 30-day trial from 10am on the 2nd, top-10, EUR 500, by 2025", set()),
    ],
)
def test_codes_are_told_from_quantities(text, codes):
    assert codes_in(text) == codes


def test_a_longer_code_does_not_name_a_shorter_one():
    assert [names_code(text, "kv4137") for text in ("KV 4137.", "KV-41370", "XKV-4137")] == [True, False, False]
