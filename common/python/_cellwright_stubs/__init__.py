"""Stubs of the script API for editors and mypy. `api/` is their source, and that of docs/api.md."""

import os

API_FOLDER = os.path.join(os.path.dirname(__file__), "api")

# The files of `api/` that are joined into each role's `cellwright`, and its submodules.
PARTS = {
    "cell": ("shared", "server", "cell"),
    "base": ("shared", "server", "base"),
    "client": ("shared", "client"),
}
SUBMODULES = {
    "cell": ("accounts", "console", "debug", "testing"),
    "base": ("accounts",),
    "client": ("accounts",),
}
# `cellwright.client`, which only a game's own interpreter can import.
GAME = "game"


def read_api(name: str) -> str:
    with open(os.path.join(API_FOLDER, f"{name}.pyi"), encoding="utf-8") as stream:
        return stream.read()
