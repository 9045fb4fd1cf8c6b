"""What a project's `res/server/kbengine.xml` says, as far as we have a use for it."""

from __future__ import annotations

import os
from xml.etree import ElementTree

from _cellwright_host.encoding import encoding_of

MAX_SIZE = 1 << 20

DEFAULTS: dict[str, object] = {
    "interest.radius": 80.0,
    "interest.cache_entities": 0,  # there, an entity that comes back into view is a new object
    "movement.top_speed": 0.0,
}
SETTINGS = {
    "gameUpdateHertz": "tick_rate",
    "cellapp/defaultViewRadius/radius": "interest.radius",
    "cellapp/defaultViewRadius/hysteresisArea": "interest.margin",
    "dbmgr/account_system/accountEntityScriptType": "player",
}


def project_of(folder: str) -> str:
    """`folder` is the project's, or its `scripts`."""
    folder = os.path.abspath(folder)
    return os.path.dirname(folder) if os.path.isdir(f"{folder}/entity_defs") else folder


def path_in(folder: str) -> str:
    return os.path.join(project_of(folder), "res", "server", "kbengine.xml")


def read(path: str) -> dict[str, str]:
    """The texts that matter here, by their paths. Raises SyntaxError or OSError."""
    if not os.path.isfile(path):
        return {}
    with open(path, "rb") as stream:
        source = stream.read(MAX_SIZE + 1)
    if len(source) > MAX_SIZE:
        raise OSError(f"the file is larger than {MAX_SIZE:,} bytes")
    # Comments are often in a local encoding, and every value that we read is ASCII.
    text = source.decode(encoding_of(source), "replace").removeprefix("\ufeff")
    root = ElementTree.fromstring(text)
    found = ((name, root.findtext(name, "").strip()) for name in (*SETTINGS, "publish/state"))
    return {name: text for name, text in found if text}
