"""A running world's levels: reading each file once, and filling spaces from it."""

from __future__ import annotations

import os

from _cellwright_core import Vector3
from cellwright.gameplay.state import engine

from . import Problem
from .placed import UNTURNED, Placed, Triple

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterator
    from typing import Any

    Parsed = tuple[dict[str, Any] | None, list[Problem]]

DEFAULT_SPACE = 1
MAX_NAME_BYTES = 1024
MOST_NAMES_IN_A_WARNING = 40
MOST_WARNINGS_LOGGED = 100
FILES_KEPT_BETWEEN_WORLDS = 4
STARTS = ("info_player_start", "info_player_deathmatch")

# Each Sim is a new world, and a test file's Sims mostly share a level.
_recent: dict[tuple[object, ...], Parsed] = {}


def _parse(path: str, game: str, units_per_metre: float) -> Parsed:
    try:
        status = os.stat(path)
        key: tuple[object, ...] = (path, status.st_ino, status.st_size, status.st_ctime_ns)
    except OSError:
        key = ()
    key += (game, units_per_metre)
    parsed: Parsed
    parsed = _recent.pop(key) if key in _recent else engine._readLevel(path, game, units_per_metre)
    # A Tiled map draws on other files, which may have changed.
    if parsed[0] and parsed[0]["format"] not in ("tmx", "tmj"):
        _recent[key] = parsed
    if len(_recent) > FILES_KEPT_BETWEEN_WORLDS:
        del _recent[next(iter(_recent))]
    return parsed


def _text_of(problem: Problem) -> str:
    _, file, line, message = problem
    return f"{file}:{line}: {message}" if line else f"{file}: {message}"


def _count(number: int) -> str:
    return f"{number} {'entity' if number == 1 else 'entities'}"


class Plan:
    """What one file means to this world."""

    def __init__(self, path: str, facts: dict[str, Any], entities: list[Placed]) -> None:
        self.path, self.facts, self.entities = path, facts, entities
        self.to_spawn = [each for each in entities if each.fate == "server"]
        self.unknown: dict[str, int] = {}
        for each in entities:
            if each.fate == "unknown" and not self.needs_no_type(each):
                self.unknown[each.classname] = self.unknown.get(each.classname, 0) + 1

    def needs_no_type(self, entity: Placed) -> bool:
        is_decoration = not entity.classname and self.facts["format"] in ("tmx", "tmj")
        return is_decoration or entity.classname.lower() in ("worldspawn", *STARTS)

    def count(self, fate: str) -> int:
        return sum(each.fate == fate for each in self.entities)

    def start(self) -> tuple[Triple, Triple]:
        for classname in STARTS:
            for each in self.entities:
                if each.classname.lower() == classname and each.fate != "filtered":
                    return each.position, each.direction
        return (0.0, 0.0, 0.0), UNTURNED

    def warnings(self) -> Iterator[Problem]:
        for each in self.entities:
            for name, cause in each.faults.items():
                text = each.keys.get(name.lower(), "")[:60]
                message = f"{each.classname}: the key {name} = {text!r} is ignored: {cause}"
                yield False, self.path, each.line, message
            if each.fate == "client" and not each.is_known_to_clients:
                message = (
                    f"{each.classname} is client_only, but no client can create it: {each.type} "
                    "needs a client part, and any other name for it must be in <Classnames>"
                )
                yield False, self.path, each.line, message
        if self.unknown:
            counts = sorted(self.unknown.items(), key=lambda item: (-item[1], item[0]))
            names = [f"{name[:60] or 'no classname'} ({count})" for name, count in counts]
            if (more := len(names) - MOST_NAMES_IN_A_WARNING) > 0:
                names[MOST_NAMES_IN_A_WARNING:] = [f"and {more} more"]
            total = _count(sum(self.unknown.values()))
            yield False, self.path, 0, f"no type for {total}: {', '.join(names)}"

    def summary(self) -> str:
        game, guess = str(self.facts["game"]), self.facts["guess"]
        return (
            f"{self.path}: {_count(len(self.entities))}: {len(self.to_spawn)} on the server, "
            f"{self.count('client')} on clients, {self.count('filtered')} filtered, "
            f"{sum(self.unknown.values())} unknown; the game is "
            + (f"guessed to be {game}, since {guess}" if guess else game)
        )


class Level:
    """What `levelOf` gives. The instances of a level share one."""

    def __init__(self, name: str, plan: Plan, library: Library) -> None:
        self.name = name
        self.game: str = plan.facts["game"]
        self.format: str = plan.facts["format"]
        self.unitsPerMetre = library.units_per_metre
        self.skill, self.deathmatch = library.skill, library.deathmatch
        self.start = plan.start()
        self.placed, self.spawned = len(plan.entities), len(plan.to_spawn)
        self.filtered, self.clientOnly = plan.count("filtered"), plan.count("client")
        self.unknown = dict(plan.unknown)
        self._plan = plan

    @property
    def mins(self) -> Vector3:
        return Vector3(*self._plan.facts["mins"])

    @property
    def maxs(self) -> Vector3:
        return Vector3(*self._plan.facts["maxs"])

    def __repr__(self) -> str:
        return f"<Level {self.name!r}>"


class Library:
    """server/script/levels.c calls this. It holds the geometry, so it outlives the cell."""

    def __init__(
        self,
        schema: object,
        root: str,
        default: str,
        game: str,
        units_per_metre: float,
        skill: int,
        deathmatch: bool,
    ) -> None:
        self.schema, self.root, self.default = schema, root, default
        self.game, self.units_per_metre = game, units_per_metre
        self.skill, self.deathmatch = skill, deathmatch
        self.plans: dict[str, Plan] = {}  # by real path
        self.levels: dict[str, Level] = {}  # by name
        self.spaces: dict[int, Level] = {}
        self.news: list[tuple[bool, str]] = []

    def path_of(self, name: str) -> str:
        return os.path.join(self.root, name.replace("\\", "/")).removeprefix("./")

    def read(self, path: str) -> tuple[Plan | None, list[Problem]]:
        facts, problems = _parse(path, self.game, self.units_per_metre)
        if facts is None:
            return None, problems
        fields = engine._planLevel(self.schema, facts["native"], self.skill, self.deathmatch)
        plan = Plan(path, facts, [Placed(each) for each in fields])
        return plan, [*problems, *plan.warnings()]

    def check(self) -> tuple[str, list[Problem]]:
        plan, problems = self.read(self.path_of(self.default))
        return plan.summary() if plan else "", problems

    def load(self, name: str) -> tuple[Level | None, list[Problem]]:
        """The level, or else its errors."""
        path = self.path_of(name)
        plan = self.plans.get(real := os.path.realpath(path))
        if plan is None:
            plan, problems = self.read(path)
            if plan is None:
                return None, [problem for problem in problems if problem[0]]
            self.plans[real] = plan
            self.announce(plan, problems)
        self.levels[name] = Level(name, plan, self)
        return self.levels[name], []

    def announce(self, plan: Plan, warnings: list[Problem]) -> None:
        texts = [_text_of(warning) for warning in warnings]
        # The last is kept, since it counts the unknown classnames.
        if (more := len(texts) - MOST_WARNINGS_LOGGED) > 0:
            texts[MOST_WARNINGS_LOGGED - 1:-1] = [f"{plan.path}: {more} more warnings are left out"]
        self.news += [(True, text) for text in texts] + [(False, plan.summary())]

    def take_news(self) -> list[tuple[bool, str]]:
        news, self.news = self.news, []
        return news

    def open_default(self) -> tuple[Level | None, list[Problem]]:
        return self.load(self.default)

    def open(self, name: object) -> Level:
        if isinstance(name, Level):
            name = name.name
        if isinstance(name, os.PathLike):
            name = os.fspath(name)
        if not isinstance(name, str):
            raise TypeError(f"a level is named by its path, not by a {type(name).__name__}")
        if name in self.levels:
            return self.levels[name]
        self.require_inside(name)
        level, errors = self.load(name)
        if level is None:
            raise ValueError("; ".join(map(_text_of, errors[:3])))
        return level

    def require_inside(self, name: str) -> None:
        """The name may come from a player, and clients must find it in their copy of the world."""
        if not name.isprintable() or not 0 < len(name.encode()) <= MAX_NAME_BYTES:
            raise ValueError(f"a level's name is 1 to {MAX_NAME_BYTES} bytes of printable text")
        parts = name.replace("\\", "/").split("/")
        inside = os.path.join(os.path.realpath(self.root), "")
        is_inside = os.path.realpath(self.path_of(name)).startswith(inside)
        if not is_inside or not parts[0] or ".." in parts:
            raise ValueError(f"the level {name!r} escapes the world's folder")

    def attach(self, space: int, level: Level) -> tuple[object, bytes, tuple[Triple, Triple]]:
        self.spaces[space] = level
        return level._plan.facts["native"], os.fsencode(level.name), level._plan.start()

    def detach(self, space: int) -> None:
        self.spaces.pop(space, None)

    def level_of(self, space: int | None) -> Level | None:
        return self.spaces.get(DEFAULT_SPACE if space is None else space)

    def populate(self, space: int) -> Iterator[tuple[bytes, Callable[[], object]]]:
        """Yields each step, after what to call it if it fails."""
        plan = self.spaces[space]._plan
        spawned: list[Any] = []
        for placed in plan.to_spawn:
            if space not in self.spaces:
                return
            where = _text_of((False, plan.path, placed.line, f"spawning {placed.classname}"))
            yield where.encode(errors="replace"), lambda: placed.spawn(space, spawned)
        for entity in spawned:
            if not entity.isDestroyed and getattr(type(entity), "onLevelReady", None):
                where = f"{entity.className} {entity.id}: onLevelReady"
                yield where.encode(), lambda: entity.onLevelReady()
