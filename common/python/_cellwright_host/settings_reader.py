"""Settling a world's settings from the defaults, world.toml and the overrides."""

from __future__ import annotations

import os

from . import Problem
from .settings import SETTINGS

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

Place = tuple[str, int]  # a file and a line

_PREFIX = "CELLWRIGHT_"
_MAX_HINTED_PROBLEMS = 200  # a hint compares the name with every setting's
_TABLES = {name.partition(".")[0] for name in SETTINGS if "." in name}
_PATHS = ("level", "assets", "net.page", "accounts.token_keys", "script.venv",
          *(name for name in SETTINGS if name.startswith("cluster.nats_")))


class Reader:
    def __init__(self) -> None:
        self.values: dict[str, Any] = {name: each.default for name, each in SETTINGS.items()}
        self.given: dict[str, Place] = {}
        self.problems: list[Problem] = []

    def fail(self, place: Place, message: str) -> None:
        self.problems.append((True, *place, message))

    def set(self, name: str, value: object, place: Place) -> None:
        if name in _TABLES:
            self.fail(place, f"'{name}' is a table of settings, written [{name}], not a value")
        elif name not in SETTINGS:
            is_hinted = len(self.problems) < _MAX_HINTED_PROBLEMS
            hint = suggestion(name, list(SETTINGS)) if is_hinted else ""
            self.fail(place, f"unknown setting {name[:100]!r}{hint}")
        elif (checked := SETTINGS[name].check(value)) is None:
            setting = SETTINGS[name]
            is_quoted = isinstance(value, str) and setting.check(setting.parse(value)) is not None
            hint = "; leave out the quotes" if is_quoted else ""
            self.fail(place, f"{name} must be {setting.allowed()}, not {show(value)}{hint}")
        else:
            self.values[name] = checked
            self.given[name] = place

    def set_all(self, values: dict[Any, Any], file: str, lines: dict[str, int]) -> None:
        for key, value in values.items():
            name = str(key)
            if isinstance(value, dict) and name not in SETTINGS and (value or name in _TABLES):
                for inner, item in value.items():
                    full = f"{name}.{inner}"
                    self.set(full, item, (file, lines.get(full, lines.get(name, 0))))
            else:
                self.set(name, value, (file, lines.get(name, 0)))

    def read_file(self, path: str) -> None:
        from . import toml_file

        if not os.path.isfile(path):
            self.fail((path, 0), "it is not a file")
            return
        try:
            values, lines = toml_file.read(path)
        except toml_file.TomlError as error:
            self.fail((path, error.line), str(error))
        else:
            self.set_all(values, path, lines)

    def read_kbengine(self, root: str) -> None:
        from _cellwright_engines.kbengine import config

        self.values.update(config.DEFAULTS)
        path = config.path_in(root)
        try:
            texts = config.read(path)
        except (SyntaxError, OSError) as error:
            self.fail((path, getattr(error, "position", (0,))[0]), f"it cannot be read: {error}")
            return
        for element, name in config.SETTINGS.items():
            if element in texts:
                self.set(name, SETTINGS[name].parse(texts[element]), (path, 0))

    def assign(self, assignment: str) -> None:
        name, has_value, text = (part.strip() for part in assignment.partition("="))
        if has_value:
            self.set(name, SETTINGS[name].parse(text) if name in SETTINGS else text, ("--set", 0))
        else:
            self.fail(("--set", 0), f"expected KEY=VALUE, not {assignment[:100]!r}")

    def read_environment(self) -> None:
        names = {_PREFIX + name.upper().replace(".", "_"): name for name in SETTINGS}
        for variable in sorted(each for each in os.environ if each.upper().startswith(_PREFIX)):
            if name := names.get(variable):
                self.set(name, SETTINGS[name].parse(os.environ[variable].strip()), (variable, 0))
                continue
            from difflib import get_close_matches

            # Other programs may share the prefix, so only a near miss is worth a word.
            endings = [each.removeprefix(_PREFIX) for each in names]
            for match in get_close_matches(variable.upper()[len(_PREFIX):100], endings, 1, 0.85):
                message = f"no setting has this name; did you mean {_PREFIX}{match}?"
                self.problems.append((False, variable[:100], 0, message))

    def settle_player(self, types: dict[str, bool], is_kbengine: bool) -> None:
        player = self.values["player"]
        if "player" not in self.given:
            names = ("Account",) * is_kbengine + ("Avatar", "Player")
            usual = (name for name in names if types.get(name))
            self.values["player"] = next(usual, "")
        elif player and not types.get(player):
            lack = "needs a cell part and a client part, or a base part and a client part"
            cause = lack if player in types else "is not a type of this world"
            hint = "" if player in types else suggestion(player, list(types))
            self.fail(self.given["player"], f"the player, {player[:100]!r}, {cause}{hint}")
            self.values["player"] = ""

    def settle_extends(self, has_stock: bool) -> None:
        """The definitions were read first, by a loader that looks only for a plain line."""
        if "extends" in self.given and bool(self.values["extends"]) != has_stock:
            message = 'write extends = "stock" plainly, on one line of world.toml, or use --set'
            self.fail(self.given["extends"], message)

    def settle_limits(self) -> None:
        entities, clients = self.values["max_entities"], self.values["max_clients"]
        if "max_clients" not in self.given:
            # Players' slots are reserved, so the default must leave room for everything else.
            self.values["max_clients"] = min(clients, max(entities // 2, 1))
        elif clients > entities:
            message = f"max_clients ({clients:,}) must not be above max_entities ({entities:,})"
            self.fail(self.given["max_clients"], message)
            self.values["max_clients"] = entities

    def warn_of_escapes_in_paths(self) -> None:
        for name in _PATHS:
            if any(each in self.values[name] for each in "\b\f\n\r\t"):
                message = (f"{name} has a control character, which is how TOML reads a backslash "
                           "and a letter between double quotes; write the path with /")
                self.problems.append((False, *self.given[name], message))

    def settle_assets(self, root: str) -> None:
        folder = os.path.join(root, self.values["assets"].replace("\\", "/"))
        self.values["assets"] = folder
        if "assets" in self.given and not os.path.isdir(folder):
            message = f"the folder of assets, {folder}, does not exist"
            self.problems.append((False, *self.given["assets"], message))

    def settle_page(self, root: str) -> None:
        if self.values["net.page"]:
            folder = os.path.join(root, self.values["net.page"].replace("\\", "/"))
            self.values["net.page"] = folder
            if not os.path.isdir(folder):
                message = f"the page's folder, {folder}, does not exist"
                self.problems.append((False, *self.given["net.page"], message))

    def settle_cluster(self, root: str) -> None:
        name = self.values["cluster.name"]
        is_word = name.isascii() and name.replace("-", "x").replace("_", "x").isalnum()
        if not is_word or len(name) > 64:
            self.fail(self.given["cluster.name"],
                      f"cluster.name must be 1 to 64 letters, digits, - or _, not {show(name)}")
            self.values["cluster.name"] = SETTINGS["cluster.name"].default
        if self.values["cluster.nats_key"] and not self.values["cluster.nats_certificate"]:
            self.fail(self.given["cluster.nats_key"],
                      "cluster.nats_key needs cluster.nats_certificate")
        for name in SETTINGS:
            if name.startswith("cluster.nats_") and self.values[name]:
                self.values[name] = os.path.join(root, self.values[name])

    def settle_sizes(self, sizes: dict[str, int], root: str) -> None:
        """Last, since a path counts with the world's folder if that has been put in front."""
        for name, most in sizes.items():
            size = len(self.values[name].encode(errors="replace"))
            if size > most:
                message = f"{name} has {size:,} bytes, and the limit is {most:,}"
                self.fail(self.given.get(name, (root, 0)), message)
                self.values[name] = SETTINGS[name].default


def show(value: object) -> str:
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, int) and value.bit_length() > 128:
        return "a number so large"
    if isinstance(value, (int, float, str)):
        return repr(value)[:100]
    return f"a {type(value).__name__}"


def suggestion(wrong: str, names: list[str]) -> str:
    from difflib import get_close_matches

    # A setting in the wrong table is as common as a misspelt one.
    by_ending = {name.rpartition(".")[2].lower(): name for name in names}
    by_whole = {name.lower(): name for name in names}
    wrong = wrong[:100].lower()
    ending = wrong.rpartition(".")[2]
    for word, known, cutoff in ((ending, by_ending, 0.8), (wrong, by_whole, 0.0)):
        for match in get_close_matches(word, known, 1, cutoff):
            return f"; did you mean '{known[match]}'?"
    return ""


def read(
    root: str,
    is_foreign: bool,
    types: dict[str, bool],
    assignments: list[str],
    overrides: object,
    has_stock: bool = False,
    is_kbengine: bool = False,
    sizes: dict[str, int] | None = None,
) -> tuple[dict[str, Any], list[Problem]]:
    """`types` says whether each type has a client part and another."""
    reader = Reader()
    # Scripts for other engines expect to run whether or not a player is near.
    reader.values["dormancy"] = not is_foreign
    if is_kbengine:
        reader.read_kbengine(root)
    if os.path.lexists(path := os.path.join(root, "world.toml")):
        reader.read_file(path)
    reader.read_environment()
    for assignment in assignments:
        reader.assign(assignment)
    if isinstance(overrides, dict):
        reader.set_all(overrides, "settings", {})
    elif overrides is not None:
        reader.fail(("settings", 0), f"expected a dict, not {show(overrides)}")
    reader.settle_extends(has_stock)
    reader.settle_player(types, is_kbengine)
    reader.settle_limits()
    reader.warn_of_escapes_in_paths()
    reader.settle_assets(root)
    reader.settle_page(root)
    reader.settle_cluster(root)
    reader.settle_sizes(sizes or {}, root)
    return reader.values, reader.problems
