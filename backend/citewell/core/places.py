"""Where a citation stands, in words."""

from citewell.core.answers import Citation
from citewell.core.sayings import say


def place_of(citation: Citation) -> str:
    location = citation.location
    parts = [" › ".join(filter(None, [citation.document, location.part, *citation.heading]))]
    if citation.page:
        parts.append(say("slide", number=citation.page) if location.slide else say("page", number=citation.page))
    if location.sheet and location.sheet not in citation.heading:
        parts.append(say("sheet", name=location.sheet))
    if location.first_row:
        first, last = location.first_row, location.last_row
        parts.append(say("row", number=first) if first == last else say("rows", first=first, last=last))
    return ", ".join(parts)
