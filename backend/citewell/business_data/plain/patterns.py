"""Text that a question asks to find inside a value."""

import re
from collections.abc import Iterator

from citewell.business_data.plain.senses import Pattern

_QUOTED = r"[\"“'‘](?P<quoted>[^\"“”'‘’]{1,100})[\"”'’]"
_TEXT = rf"(?:the (?:word|letter|text) )?(?:{_QUOTED}|(?P<bare>[\w@.+-]*\w))"
_FORMS = [
    re.compile(form, re.IGNORECASE)
    for form in (
        rf"\b(?P<verb>start|begin|end)(?:s|ing|ning)? (?:with|in(?! \d)) {_TEXT}",
        rf"\b(?:contain|mention)(?:s|ing)? (?=the word|[\"“'‘]){_TEXT}",
        rf"(?<=name |itle )contain(?:s|ing)? {_TEXT}",
        rf"(?<!\w){_TEXT}(?= in (?:the|their|its) (?:\w+ )?(?:name|title|subject|description|email))",
    )
]


def patterns_in(text: str) -> Iterator[tuple[int, int, Pattern]]:
    for form in _FORMS:
        for match in form.finditer(text):
            verb = (match.groupdict().get("verb") or "").lower()
            found = Pattern(
                match["quoted"] or match["bare"], "end" if verb == "end" else "start" if verb else "anywhere"
            )
            yield match.start(), match.end(), found
