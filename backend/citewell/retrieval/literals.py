"""Parts of a question that a passage either holds or does not: a near miss is a different thing."""

from dataclasses import dataclass
from typing import Self

from citewell.knowledge.terms import code_spellings, codes_in, fold, index_terms, lone_cjk_term, names_code

MAX_CODES = 10


@dataclass(frozen=True)
class Literals:
    codes: tuple[str, ...]
    word: str | None
    """A Chinese, Japanese or Korean word that is the whole question."""

    @classmethod
    def of(cls, question: str) -> Self:
        return cls(tuple(sorted(codes_in(question))[:MAX_CODES]), lone_cjk_term(question))

    def __len__(self) -> int:
        return len(self.codes) + bool(self.word)

    def spellings(self) -> list[list[str]]:
        """A passage that holds a literal has every term of one of these lists."""
        of_codes = [spelling for code in self.codes for spelling in code_spellings(code)]
        return [*of_codes, index_terms(self.word)] if self.word else of_codes

    def count_in(self, text: str) -> int:
        return sum(names_code(text, code) for code in self.codes) + bool(self.word and self.word in fold(text))
