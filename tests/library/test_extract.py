from dataclasses import dataclass, replace
from datetime import date
from typing import Annotated

import pytest
from PIL import Image
from pydantic import BaseModel, Field

import citewell


@dataclass
class Line:
    part: str


class Invoice(BaseModel):
    due: date
    lines: list[Line] = []


async def test_a_reply_that_does_not_fit_is_repaired_twice_at_most(chat, model):
    good = '<think>{"due": 1}</think>Here {it} is:\n```json\n{"due": "2027-03-03", "lines": [{"part": "A"}]}\n```'
    chat.script('{"due": "March"}', '{"lines": [{"due": "2020-01-01"}', good, "No.", "No.", "No.", purpose="extract")

    invoice = await citewell.extract("Due on 3 March 2027: one A", Invoice, model=model)

    assert invoice == Invoice(due=date(2027, 3, 3), lines=[Line("A")])
    assert "$.due: Input should be a valid date" in chat.asked("extract")[1].text
    with pytest.raises(citewell.ExtractionError, match=r"3 tries.*no JSON"):
        await citewell.extract("Hello", Invoice, model=model)
    assert len(chat.requests) == 6


async def test_an_image_gives_a_list(chat, model, tmp_path):
    Image.new("RGB", (8, 8)).save(tmp_path / "scan.png")
    chat.script('{"value": [{"part": "A"}]}', purpose="extract")

    assert await citewell.extract(tmp_path / "scan.png", list[Line], model=model) == [Line("A")]
    assert "data:image/png;base64," in str(chat.requests[0].messages)


async def test_what_cannot_be_extracted_is_refused(chat, model):
    chat.script("NOT_FOUND due", purpose="extract")
    with pytest.raises(citewell.ExtractionError, match="does not give due"):
        await citewell.extract("A poem", Invoice, model=model)
    for source, cause in [(" ", "empty"), (b"%PDF-1.7", "not a PNG"), ("word " * 2000, "too long")]:
        with pytest.raises(citewell.CitewellError, match=cause):
            await citewell.extract(source, Invoice, model=replace(model, context_tokens=1024))
    assert len(chat.requests) == 1


async def test_a_plain_value_is_held_to_its_type_as_well(chat, model):
    chat.script('{"value": NaN}', '{"value": 9}', '{"value": 4}', purpose="extract")
    assert await citewell.extract("Four", Annotated[float, Field(le=5)], model=model) == 4
