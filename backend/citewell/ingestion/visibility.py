"""Which elements of a web page are not its prose."""

import re
from collections.abc import Mapping

_NEVER_SHOWN = frozenset(
    {"script", "style", "template", "svg", "nav", "noscript", "noembed", "iframe", "select", "datalist", "rt", "rp"}
    | {"audio", "video", "canvas", "textarea", "xml", "annotation", "del"}
)
_NAVIGATION_ROLES = frozenset({"navigation", "search", "menu", "menubar", "doc-pagebreak"})
_NAVIGATION_NAMES = frozenset(
    {"nav", "navbar", "navigation", "breadcrumb", "breadcrumbs", "skip-link", "headerlink", "sr-only"}
)
_HIDING = re.compile(r"(?<![\w-])(?:display\s*:\s*none|visibility\s*:\s*hidden)", re.IGNORECASE)
_COMMENT = re.compile(r"/\*.*?(?:\*/|\Z)|<!--|-->", re.DOTALL)
_NAME = re.compile(r"[.#][\w-]+")


class Visibility:
    def __init__(self) -> None:
        self._hidden: set[str] = set()
        self._shown: set[str] = set()

    def add_styles(self, css: str) -> None:
        """Only a plain class or id counts, and only if no other rule, as for an open tab, may show it again."""
        depth = 0
        for rule in _COMMENT.sub("", css).split("}"):
            *selectors, declarations = rule.split("{")
            depth = max(depth + len(selectors) - 1, 0)
            if not selectors:
                continue
            if _HIDING.search(declarations):
                if not depth:
                    self._hidden.update(filter(_NAME.fullmatch, map(str.strip, selectors[-1].split(","))))
            elif "display" in declarations or "visibility" in declarations:
                self._shown.update(_NAME.findall(selectors[-1]))

    def hides(self, tag: str, attributes: Mapping[str, str]) -> bool:
        if tag in _NEVER_SHOWN:
            return True
        # A page may hide all of itself until a script has run.
        if not attributes or tag in ("html", "body", "main"):
            return False
        classes, identifier = attributes.get("class", "").split(), attributes.get("id", "")
        names = {f"#{identifier}", *(f".{name}" for name in classes)}
        return (
            attributes.get("hidden", "until-found") != "until-found"
            or attributes.get("aria-hidden", "").lower() == "true"
            or attributes.get("role", "").lower() in _NAVIGATION_ROLES
            or attributes.get("aria-label", "").lower().startswith("skip to ")
            or _HIDING.search(attributes.get("style", "")) is not None
            or (tag in ("div", "ul", "ol", "a", "span") and not _NAVIGATION_NAMES.isdisjoint(classes))
            or (tag in ("div", "ul") and identifier in ("nav", "navbar", "breadcrumbs"))
            or (not names.isdisjoint(self._hidden) and names.isdisjoint(self._shown))
        )
