import ast
import re
from pathlib import Path
from string import Formatter
from typing import get_args

import pytest

import citewell
from citewell.core.languages import LANGUAGES, best_language
from citewell.core.sayings import catalogue
from citewell.core.sayings.keys import Saying


@pytest.mark.parametrize(
    ("header", "language"),
    [
        ("de-AT,de;q=0.9,en;q=0.8", "de"),
        ("en;q=0.5, JA", "ja"),
        ("pt-BR, fr;q=0, es-419;q=0.1", "es"),
        ("zh-TW", "zh-Hant"),
        ("zh_HK", "zh-Hant"),
        ("zh-Hant", "zh-Hant"),
        ("zh-Hans-HK", "zh-Hans"),
        ("zh", "zh-Hans"),
        ("ko;q=nan, ru;q=high, ;;,=", "en"),
        ("*", "en"),
        (None, "en"),
    ],
)
def test_the_most_wanted_known_language_is_chosen(header, language):
    assert best_language(header) == language


def placeholders(text):
    return {name for _, name, _, _ in Formatter().parse(text) if name is not None}


@pytest.mark.parametrize("language", LANGUAGES)
def test_every_language_has_every_text_with_its_placeholders(language):
    texts, english = catalogue(language), catalogue("en")
    assert texts.keys() == set(get_args(Saying))
    assert [
        key for key in texts if not texts[key].strip() or placeholders(texts[key]) != placeholders(english[key])
    ] == []
    # Anything else would break the flag's Markdown, or hide it from the portal.
    assert all(re.fullmatch(r"[^()*\n]{1,100}", texts[key]) for key in ("flag_general", "flag_unsupported"))


def test_the_source_fills_every_placeholder_and_uses_every_text():
    used = set()
    for path in Path(citewell.__file__).parent.rglob("*.py"):
        if "citewell.core.sayings import" not in (source := path.read_text(encoding="utf-8")):
            continue
        nodes = list(ast.walk(ast.parse(source)))
        calls = [node for node in nodes if isinstance(node, ast.Call) and getattr(node.func, "id", None) == "say"]
        first_arguments = [call.args[0] for call in calls]
        # A key that is looked up or chosen may be any other that the file names.
        others = [node for node in nodes if isinstance(node, ast.Constant) and node not in first_arguments]
        for call in calls:
            named = call.args[:1] if isinstance(call.args[0], ast.Constant) else others
            keys = {node.value for node in named} & set(get_args(Saying))
            needed = set().union(*(placeholders(catalogue("en")[key]) for key in keys))
            assert {each.arg for each in call.keywords} == needed, (path, keys)
            used |= keys
    assert used == set(get_args(Saying))
