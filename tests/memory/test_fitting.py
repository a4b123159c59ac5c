from hypothesis import given, settings
from hypothesis import strategies as st

from citewell.assistant.memory.fitting import SUMMARY_OPENING, TokenMeter, fit, reply_room
from citewell.models.chat import AssistantMessage, SystemMessage, ToolCall, ToolMessage, ToolSpec, UserMessage

RULES = SystemMessage("Answer from the passages. " * 20)
TOOLS = [ToolSpec("read_document", "Reads a document.", {"type": "object"})]
QUESTION = "<retrieved>\n[1] Leave is 28 days.\n{}</retrieved>\n\nQuestion: How much leave is there?"


def turns(count, text="Some words about it. " * 10):
    return [each for n in range(count) for each in (UserMessage(f"Question {n}?"), AssistantMessage(f"{n} {text}"))]


def step(number, results):
    calls = tuple(ToolCall(f"call_{number}_{n}", "read_document", "{}") for n in range(len(results)))
    return [AssistantMessage("", calls), *map(ToolMessage, results, calls)]


def fitted(history, question, steps, limit=4096):
    messages = [RULES, *history, UserMessage(question), *steps]
    return fit(messages, TOOLS, limit=limit, meter=TokenMeter(), question_at=len(history) + 1)


def test_a_huge_tool_result_gives_way_to_the_question_the_summary_and_the_last_turn():
    history = [UserMessage(SUMMARY_OPENING + "About leave."), AssistantMessage("Noted."), *turns(30)]
    question = QUESTION.format("More on leave. " * 200)

    messages = fitted(history, question, step(1, ["Row of a long report. " * 10_000, "A short result."]))

    texts = [message.text for message in messages]
    assert {question, history[0].text, history[-1].text, "A short result."} <= set(texts)
    assert "Question 0?" not in texts
    assert 2800 < TokenMeter().estimate(messages, TOOLS) <= 3072


def test_a_long_question_stays_whole_when_its_evidence_is_cut():
    asked = "Please mind this detail. " * 160
    text = fitted([], QUESTION.format("More on leave. " * 5000) + asked, [])[-1].text

    assert text.endswith(f"</retrieved>\n\nQuestion: How much leave is there?{asked}")
    assert "Leave is 28 days." in text


TEXTS = st.builds(str.__mul__, st.sampled_from(["word ", "年假", "12,5;", "да "]), st.sampled_from([0, 3, 200, 3000]))


@settings(derandomize=True, max_examples=40, deadline=None, database=None)
@given(st.integers(0, 12), TEXTS, TEXTS, st.lists(st.lists(TEXTS, min_size=1, max_size=4), max_size=8), st.booleans())
def test_every_request_fits_and_every_call_keeps_its_result(count, said, evidence, results, is_small):
    limit = 2048 if is_small else 8192
    steps = [message for number, each in enumerate(results) for message in step(number, each)]

    messages = fitted(turns(count, said), QUESTION.format(evidence), steps, limit)

    assert TokenMeter().estimate(messages, TOOLS) <= limit - reply_room(limit)
    assert any("28 days" in each.text and each.text.endswith("How much leave is there?") for each in messages)
    calls = [call for each in messages if isinstance(each, AssistantMessage) for call in each.tool_calls]
    assert calls == [each.call for each in messages if isinstance(each, ToolMessage)]


def test_cjk_counts_a_token_for_one_and_a_half_characters_until_usage_is_reported():
    meter, messages = TokenMeter(), [UserMessage("年假天" * 500)]
    estimate = meter.estimate(messages)
    assert 1000 <= estimate <= 1010

    meter.correct(estimate, 2 * estimate)
    assert meter.estimate(messages) == 2 * estimate

    meter.correct(2 * estimate, 1)
    assert meter.estimate(messages) > estimate
