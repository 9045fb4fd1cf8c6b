"""A world's classes as an .fgd file, for TrenchBroom. See docs/worlds.md."""

import json
import os
import re
from collections.abc import Iterator
from typing import Any

from . import Problem, classnames
from .editor import COMMON_KEYS, Hints, hints_of, key_text
from .loader import EntityType

# From generate.c: a property's name, its type in the editor and in the .def, and its default.
Property = tuple[str, str, str, object]

DEFAULT_SIZE = [[-8, -8, -8], [8, 8, 8]]
DEFAULT_COLOR = [96, 176, 255]
POINT_TRIGGERS = ("trigger_always", "trigger_relay")
FILTER_FLAGS = {256: "Not on easy", 512: "Not on normal", 1024: "Not on hard",
                2048: "Not in deathmatch"}

PREAMBLE = """\
// Written by `cellwright generate fgd`, which replaces any change made here.

@BaseClass = CellwrightTargets
[
    targetname(target_source) : "Name" : "" : "What others target it by"
    target(target_destination) : "Target" : "" : "What it uses when it fires"
    killtarget(target_destination) : "Kill target" : "" : "What it removes when it fires"
    delay(float) : "Delay" : "0" : "Seconds before it uses its targets"
    message(string) : "Message" : "" : "Shown to the activator when it fires"
]
"""
CLIENT_ONLY_KEY = 'client_only(choices) : "Created by" : 0 = [ 0 : "The server" 1 : "Each client" ]'
NOT_SINGLE_KEY = 'notsingle(choices) : "Appears" : 0 = [ 0 : "Always" 1 : "Only in deathmatch" ]'
# The engine reads these whether or not they are types.
BUILT_IN = {
    "worldspawn": '@SolidClass = worldspawn : "The level itself" []\n',
    "info_player_start": "@PointClass size(-16 -16 -24, 16 16 32) color(0 255 0) = "
    'info_player_start : "Where players appear"\n[\n    angle(float) : "Angle" : "0"\n]\n',
}


def quoted(text: str) -> str:
    """The format has no escapes."""
    text = text.replace('"', "'").replace("\\", "/")
    return '"' + "".join(letter if letter.isprintable() else " " for letter in text) + '"'


def key_line(name: str, kind: str, default: str, help: str) -> str:
    if kind == "string" and name.lower().endswith("target"):
        kind = "target_destination"
    shown = default if kind == "integer" and re.fullmatch(r"-?\d+", default) else quoted(default)
    return f"{name}({kind}) : {quoted(name)} : {shown} : {quoted(help)}"


def looks_solid(name: str) -> bool:
    return name.startswith(("func_", "trigger_", "worldspawn")) and name not in POINT_TRIGGERS


class Entry:
    """One type, which the file lists under each of its classnames."""

    def __init__(
        self, type: EntityType, is_seen: bool, properties: list[Property], hints: Hints
    ) -> None:
        self.type, self.is_seen, self.properties, self.hints = type, is_seen, properties, hints
        own = [name for name in type.classnames if classnames.find(name.encode()) is None]
        own += classnames.declared_by.get(type.name, [])
        is_classname = not type.is_stock and (not own or type.name.islower())
        self.names = [type.name] * is_classname + [name for name in own if name != type.name]

    def is_solid(self, classname: str, entries: dict[str, "Entry"]) -> bool:
        if "solid" in self.hints:
            return bool(self.hints["solid"])
        if classname.startswith(("func_", "trigger_", "misc_", "target_", "info_")):
            return looks_solid(classname)
        related = (entries[name] for name, _ in self.type.lineage if name in entries)
        return looks_solid(classname) or any(looks_solid(each.names[0]) for each in related)

    def key_lines(self, is_solid: bool) -> Iterator[str]:
        keys: dict[str, list[str]] = self.hints["keys"]
        taken = {name.lower() for name in self.hints["hidden"]} | set(COMMON_KEYS)
        if is_solid:
            taken.add("model")  # a compiler sets it
        for name, kind, declared, default in self.properties:
            if name.lower() not in taken:
                text = self.hints["defaults"].get(name, key_text(default))
                yield key_line(name, kind, text, (name in keys and keys[name][2]) or declared)
                taken.add(name.lower())
        for name, (kind, text, help) in keys.items():
            if name.lower() not in taken:
                yield key_line(name, kind, text, help)
                taken.add(name.lower())
        if "angle" not in taken:
            yield key_line("angle", "float", "0", "Degrees about the vertical; -1 is up, -2 down")

    def filter_lines(self, classname: str, game: str) -> Iterator[str]:
        flags = {int(bit): label for bit, label in self.hints["flags"].items()}
        if classname != "worldspawn":
            if self.is_seen and not self.type.is_client_only:
                yield CLIENT_ONLY_KEY
            if game == "quake3":
                yield NOT_SINGLE_KEY
            else:
                flags |= FILTER_FLAGS
        if flags:
            yield "spawnflags(flags) ="
            yield "["
            yield from (f"    {bit} : {quoted(flags[bit])} : 0" for bit in sorted(flags))
            yield "]"

    def text(self, classname: str, is_solid: bool, game: str) -> str:
        head = ["@SolidClass" if is_solid else "@PointClass"]
        if not self.type.is_client_only and classname != "worldspawn":
            head.append("base(CellwrightTargets)")
        if not is_solid:
            mins, maxs = self.hints.get("size", DEFAULT_SIZE)
            head.append(f"size({key_text(mins)}, {key_text(maxs)})")
        head.append(f"color({key_text(self.hints.get('color', DEFAULT_COLOR))})")
        head.append(f"= {classname} : {quoted(self.hints['doc'] or self.type.name)}")
        lines = [*self.key_lines(is_solid), *self.filter_lines(classname, game)]
        return " ".join(head) + "\n[\n" + "".join(f"    {line}\n" for line in lines) + "]\n"


def survey() -> dict[str, Hints]:
    return {name: hints_of(found) for name, found in classnames.class_of.items()}


def survey_as_text() -> str:
    return json.dumps(survey())


def compose(entries: list[Entry], game: str) -> str:
    by_name = {entry.type.name: entry for entry in entries}
    texts = dict(BUILT_IN)
    for entry in entries:
        for name in entry.names:
            if re.fullmatch(r"\w[\w.-]*", name):  # anything else would break the file
                texts[name] = entry.text(name, entry.is_solid(name, by_name), game)
    return "\n".join([PREAMBLE, *(texts[name] for name in sorted(texts, key=str.lower))])


def write(
    described: list[tuple[bool, list[Property]]],
    client_survey: str,
    player: str,
    game: str,
    root: str,
    folder: str,
) -> tuple[bytes, list[Problem]]:
    """The cell's scripts were the last that this interpreter loaded."""
    hints: dict[str, Any] = json.loads(client_survey) | survey()
    entries, problems = [], []
    for type, (is_seen, properties) in zip(classnames.types, described):
        if type.name != player and (type.has_part or type.is_client_only):
            if fault := hints[type.name].get("fault"):
                problems.append((True, type.script or root, 0, f"{type.name}.editor: {fault}"))
            elif (entry := Entry(type, is_seen, properties, hints[type.name])).names:
                entries.append(entry)
    path = os.path.join(folder, (os.path.basename(os.path.abspath(root)) or "world") + ".fgd")
    if not problems:
        try:
            os.makedirs(folder, exist_ok=True)
            with open(path, "w", encoding="utf-8") as stream:
                stream.write(compose(entries, game))
        except OSError as error:
            problems.append((True, path, 0, f"cannot write it: {error.strerror}"))
    return os.fsencode(path), problems
