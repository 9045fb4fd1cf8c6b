"""`cellwright check --types`: running mypy on each role's scripts."""

from __future__ import annotations

import os
import subprocess
import sys
from importlib.util import find_spec
from typing import Any

from _cellwright_host import packages

from . import PARTS, scripts
from .schema import World
from .writing import script_folders


def run_mypy(description: tuple[Any, ...], folder: str) -> str | None:
    """Prints mypy's errors to standard error, and returns a summary if there were any."""
    world = World(description)
    if not find_spec("mypy"):
        return "--types needs mypy: install Debian's package, or put it in the virtual environment"
    python = packages.interpreter or sys.executable
    failed = []
    for role in PARTS:
        own = scripts.files_under([world.folders[role]])
        if not own:
            continue
        files = scripts.files_under(script_folders(world, role))
        command = [sys.executable if not packages.has("mypy") else python, "-E", "-P", "-m", "mypy"]
        command += ["--config-file", os.path.join(folder, role, "mypy.ini"), "--no-error-summary"]
        command += ["--python-executable", python, "--", *map(os.path.relpath, files)]
        if subprocess.run(command, stdin=subprocess.DEVNULL, stdout=2).returncode:
            failed.append(role)
    return f"mypy found errors in the {' and '.join(failed)} scripts" if failed else None
