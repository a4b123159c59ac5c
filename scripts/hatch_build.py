"""Puts the built web app into the wheel and the sdist, and the migrations into the wheel."""

import runpy
from functools import cached_property
from pathlib import Path
from types import SimpleNamespace
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface


class BuildHook(BuildHookInterface):
    @cached_property
    def web_app(self) -> SimpleNamespace:
        # Hatchling loads this file by its path, so its neighbours cannot be imported.
        return SimpleNamespace(**runpy.run_path(str(Path(self.root, "scripts", "web_app.py"))))

    def dependencies(self) -> list[str]:
        return [] if self.web_app.is_built() or self.web_app.has_node() else [self.web_app.NODE_PACKAGE]

    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        # An editable install reads both from the checkout; a copy in site-packages would go stale.
        if version == "editable":
            return
        self.web_app.build()
        build_data["artifacts"].append("/backend/citewell/server/web/")
        if self.target_name == "wheel":
            build_data["force_include"]["migrations"] = "citewell/db/migrations"
