"""A passage that stands under the very question, as in an FAQ or an admin's written answer, needs no reader."""

from citewell.assistant.excerpts import excerpt_of
from citewell.assistant.judgement import Choice
from citewell.assistant.layout import units_of
from citewell.knowledge.terms import words_in
from citewell.retrieval.evidence import Evidence

QUESTION_MARKS = ("?", "？", "؟")


def under_the_question(evidence: Evidence) -> list[Choice]:
    asked = words_in(evidence.query.text)
    hits = [
        hit
        for hit in evidence.hits
        if asked and hit.heading and hit.heading[-1].endswith(QUESTION_MARKS) and words_in(hit.heading[-1]) == asked
    ]
    if not hits:
        return []
    # Ids rise with time, so this is the latest document to answer it: a correction wins over what it corrects.
    latest = max(hits, key=lambda hit: hit.chunk_id).document_id
    best = next(hit for hit in hits if hit.document_id == latest)
    section = (hit for hit in hits if (hit.document_id, hit.heading) == (latest, best.heading))
    first = min(section, key=lambda hit: hit.chunk_id)
    units = units_of(first.text)
    return [(first, excerpt_of(first.text, units))] if units else []
