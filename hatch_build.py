"""Puts the recipe's scripts and configs inside the wheel's package, without a second copy of the library."""

from pathlib import Path

from hatchling.builders.hooks.plugin.interface import BuildHookInterface

RECIPE_FILES = ("run.sh", "path.sh", "conf/*", "local/*.sh", "local/*.py", "steps/*.py")


class RecipeFiles(BuildHookInterface):
    def initialize(self, version: str, build_data: dict) -> None:
        for pattern in RECIPE_FILES if version != "editable" else ():
            for path in Path(self.root).glob(pattern):
                build_data["force_include"][str(path)] = f"hushvote/recipe/{path.relative_to(self.root)}"
