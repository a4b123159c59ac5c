"""Whether an English-only model can judge a text.

Statistical detectors guess wildly on queries of three words, such as "citrix vdi url". So a text counts as English
until its script or its function words show otherwise.
"""

import re
import unicodedata

_ENGLISH = frozenset(
    re.findall(
        r"\w+",
        """the of and to is are were be been what which who whom whose when where why how does did can could should
        would must have has had my our your their his its this that these those there with for from about at by on or
        not if it you we they many much long get any""",
    )
)
# Words that English shares, also as abbreviations ("was", "die", "war", "per", "la", "mit"), are in neither list.
_FOREIGN = frozenset(
    re.findall(
        r"\w+",
        """der das welchem wovon worüber wofür womit wodurch wozu woher wohin wieso weshalb wessen jedes jede dem den
        des ein eine einen einem einer und ist sind wird werden wurde wurden wie wer wo wann warum welche welcher
        welches welchen wieviel viele viel ich wir nicht von vom zum zur im auf aus bei nach gibt kann muss darf habe
        haben mein meine kostet lange sich auch oder zu le les une du et est sont que qui quel quelle quels quelles
        combien pourquoi quand je nous vous dans pour avec sur el las una del es cuantos cuantas cual como donde cuando
        quien por para tengo puedo hay il gli della di che sono quanti quanto quale qual dove posso uma quantos quem
        onde tem het een van zijn hoe hoeveel wat waar wanneer welke ik niet voor heb och att hur vad jag hvor hvad hva
        hvordan jeg ikke jak ile czy jest jaki gdzie nie kolik kde mikä kuinka nedir nerede bir apa berapa yang
        bagaimana untuk""",
    )
)
_WORD = re.compile(r"[^\W\d_]+")
_SAMPLE = 2000
_MAX_OTHER_SCRIPT = 0.2


def is_english(text: str) -> bool:
    words = _WORD.findall(unicodedata.normalize("NFKC", text[:_SAMPLE]))
    english = sum(word.lower() in _ENGLISH for word in words)
    # Capitals mark an abbreviation or a name ("EST", "Zürich"), which says nothing of the language around it.
    foreign = sum(
        (word.lower() in _FOREIGN and not word.isupper()) or (word.islower() and not word.isascii()) for word in words
    )
    letters = "".join(words)
    other_script = sum(not letter.isascii() and "LATIN" not in unicodedata.name(letter, "") for letter in letters)
    if other_script > _MAX_OTHER_SCRIPT * len(letters) or (other_script > 1 and not english):
        return False
    return foreign <= english
