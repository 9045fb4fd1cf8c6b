"""Making a virtual environment's packages importable."""

from __future__ import annotations

import os
import site
import sys

from . import Problem

_VERSION = "{}.{}".format(*sys.version_info)

# Of the environment in use, if there is one.
interpreter: str | None = None
_folder: str | None = None


def has(package: str) -> bool:
    """Whether the environment itself has it, rather than the system."""
    return _folder is not None and os.path.isdir(os.path.join(_folder, package))


def _refusal(environment: str) -> str | None:
    library = os.path.join(environment, "lib")
    try:
        names = sorted(os.listdir(library))
    except OSError:
        names = []
    versions = [name.removeprefix("python") for name in names
                if os.path.isdir(os.path.join(library, name, "site-packages"))]
    if _VERSION in versions:
        return None
    if versions:
        return (f"the virtual environment {environment} is for Python {versions[-1]}, and scripts "
                f"run on {_VERSION}; make one with `{sys.executable} -m venv`")
    return f"{environment} is no virtual environment: it lacks lib/python{_VERSION}/site-packages"


def _add(environment: str) -> None:
    global interpreter, _folder
    _folder = os.path.join(environment, "lib", f"python{_VERSION}", "site-packages")
    python = os.path.join(environment, "bin", "python")
    interpreter = python if os.access(python, os.X_OK) else None
    # Before the system's packages. Its .pth files may add more folders.
    installed = (index for index, each in enumerate(sys.path) if each.endswith("-packages"))
    start = next(installed, len(sys.path))
    system, sys.path[start:] = sys.path[start:], []
    try:
        site.addsitedir(_folder)
    finally:
        sys.path += system


def use_environment(root: str, setting: str) -> list[Problem]:
    """Takes the first that suits of the setting, the active one, and the world's `.venv`."""
    if setting:
        environment = os.path.join(root, os.path.expanduser(setting.replace("\\", "/")))
        if refusal := _refusal(environment):
            return [(True, "script.venv", 0, refusal)]
        _add(os.path.abspath(environment))
        return []
    problems: list[Problem] = []
    own = os.path.join(root, ".venv")
    for source, environment in (
        ("VIRTUAL_ENV", os.environ.get("VIRTUAL_ENV", "")),
        (own, own if os.path.isdir(own) else ""),
    ):
        if environment and (refusal := _refusal(environment)):
            problems.append((False, source, 0, f"{refusal}. Its packages are not used"))
        elif environment:
            _add(os.path.abspath(environment))
            break
    return problems
