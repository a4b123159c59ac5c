"""Sentences of a draft that state no fact: refusals and courtesies."""

import re

NOT_FOUND = "NOT_FOUND"
"""What a chat model is asked to write when its sources do not hold the answer."""

_SOURCES = (
    r"(?:documents?|documentation|sources?|context|passages?|excerpts?|texts?|knowledge base|handbook"
    r"|(?:data ?)?sheet|search results?|information|evidence)"
)
_NOT = r"(?:n't| not|not)"
_REFUSAL = re.compile(
    rf"^(?:\w+,? ){{0,2}}(?:the|these|this) (?:\w+ ){{0,3}}{_SOURCES}\b[^,;.]{{0,40}}? (?:do|does|did)(?:n't| not) "
    r"(?:\w+ly |seem to |appear to )?"
    r"(?:say|mention|specify|state|contain|provide|list|give|address|answer|indicate|discuss|describe|cover|include)"
    rf"|\b{_SOURCES} (?:\w+ )?(?:says? nothing|(?:is|are) silent|(?:contains?|gives?|lists?|ha(?:s|ve)|makes?) no\b)"
    rf"|\b(?:none|neither) of the (?:\w+ ){{0,2}}{_SOURCES}|\bnothing in the (?:\w+ ){{0,2}}{_SOURCES}"
    rf"|\bI(?: could| can| ca| do| did| was| am|'m){_NOT} (?:able|find|see|know|have|answer|say|tell|determine|locate"
    r"|provide|help|confirm|sure|certain)|\bI(?: was| am|'m) unable|\bI (?:found|have|see) (?:no|nothing)\b"
    r"|\b(?:no|not enough|insufficient|n't any) (?:\w+ )?(?:information|mention|details?) (?:about|on|of|regarding|in"
    r"|to answer|(?:is|was) (?:available|found|given|provided))"
    r"|(?:n't|\bnot|\bno \w+ is) (?:\w+ly )?(?:mentioned|specified|stated)(?: in [^,]{0,80}| here| anywhere)?\W*$"
    r"|(?:n't|\bnot|\bno \w+ is) (?:be )?(?:found|listed|given|provided|available|covered|included) (?:in|by) the "
    rf"(?:\w+ ){{0,2}}{_SOURCES}|^\W*(?:not found|unknown|no answer)\W*$",
    re.IGNORECASE,
)
_TURN = re.compile(r"[,;]? (?:but|however|although|though|yet),? |; |, (?=so |and |it |they )", re.IGNORECASE)
_COURTESY = re.compile(
    r"(?:(?:sure|certainly|of course|okay|ok|hello|hi|hi there|thanks|thank you|sorry|I'm sorry|I am sorry"
    r"|I apologi[sz]e|(?:that's a |that is a )?(?:good|great) question"
    r"|you're welcome|you are welcome|good luck|no problem)\W*)+"
    r"|(?:I )?hope (?:this|that|it) [^,;]*|(?:please )?let me know\b.*|(?:please )?feel free to (?:ask|let me)\b.*"
    r"|(?:I'm |I am |I'd be )?(?:happy|glad) to help\W*|thank(?:s| you) for [^,;]*|have a (?:nice|good|great) \w+\W*"
    r"|if you (?:have|need|want|would like)\b[^,]*, (?:please |just )?"
    r"(?:let me know|feel free to (?:ask|let me)|ask\W*$).*"
    r"|here(?:'s| is| are) (?:what I found|(?:a|the) (?:\w+ )?(?:summary|answer|details|overview|comparison))\W*",
    re.IGNORECASE,
)


def is_courtesy(sentence: str) -> bool:
    return _COURTESY.fullmatch(sentence.replace("’", "'")) is not None


def without_refusal(sentence: str) -> str:
    """What it still asserts: "The sheet does not say, but it costs 199 euros" is no mere refusal."""
    clauses = _TURN.split(sentence.replace("’", "'"))
    asserted = [clause for clause in clauses if not _REFUSAL.search(clause)]
    if len(asserted) == len(clauses):
        return sentence
    return "; ".join(clause for clause in asserted if " " in clause and not is_courtesy(clause))
