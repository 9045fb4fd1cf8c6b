"""A whole space as bytes, and back.

A save is a header, JSON with all that scripts hold, and the cell's part (server/cell/saves.h).
"""

from __future__ import annotations

import gc
import json
import random
import struct
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from hashlib import blake2b
from typing import Any

from _cellwright_core import _guarded, _report
from _cellwright_host import scheduler

from .. import callbacks, tasks
from ..gameplay import calls, names
from ..gameplay.state import engine, state
from ..storage.state import state as storage
from . import DIVIDED, SaveError
from .packing import Entity, Packer, calls_of
from .unpacking import Unpacker, checked_call_id

MAGIC = b"CWSAVE"
VERSION = 1
MAX_BYTES = 1 << 28
MOST_WARNINGS_LOGGED = 100
# The magic, the version, a checksum of all that follows, and the size of the JSON.
_HEADER = struct.Struct("<6sHII")


def _is_saved(entity: Entity) -> bool:
    """The others have a life of their own, which a copy would double."""
    return not engine._isKeptElsewhere(entity) and not getattr(entity, "databaseID", 0)


def _digest(data: bytes) -> bytes:
    return blake2b(data, digest_size=16).digest()


def _warn(warnings: list[str]) -> None:
    for text in warnings[:MOST_WARNINGS_LOGGED]:
        engine._warn(text)
    if len(warnings) > MOST_WARNINGS_LOGGED:
        engine._warn(f"and {len(warnings) - MOST_WARNINGS_LOGGED} more such warnings")


def _identify(entity: Entity) -> list[Any]:
    """Its id, its type, and what will still name it after a restart."""
    if entity.isDestroyed:
        return [entity.id, entity.className, None, 0]
    row = getattr(entity, "databaseID", 0)
    return [entity.id, entity.className, engine._loginName(entity), row]


def seal(scripts: dict[str, Any], cell_part: bytes) -> bytes:
    text = json.dumps(scripts, separators=(",", ":"), check_circular=False).encode()
    if (size := _HEADER.size + len(text) + len(cell_part)) > MAX_BYTES:
        raise SaveError(f"it would take {size} bytes, and the limit is {MAX_BYTES}")
    return _HEADER.pack(MAGIC, VERSION, zlib.crc32(text + cell_part), len(text)) + text + cell_part


def unseal(data: bytes) -> tuple[Any, bytes]:
    if len(data) < _HEADER.size or not data.startswith(MAGIC):
        raise SaveError("it is not a save")
    _, version, checksum, size = _HEADER.unpack_from(data)
    if version > VERSION:
        raise SaveError(f"its format is version {version}, and this server reads up to {VERSION}")
    body = data[_HEADER.size:]
    if not version or zlib.crc32(body) != checksum:
        raise SaveError("it is damaged: its checksum is wrong")
    return json.loads(body[:size]), body[size:]


def save(space: int, name: str = "", ticket: int = 0) -> bytes:
    """Call it between two ticks."""
    for each in engine._entitiesIn(space):
        storage.native.take_in(each)
    present = engine._entitiesIn(space)
    saved = [each for each in present if _is_saved(each)]
    packer = Packer(saved, space)
    level = engine.levelOf(space)
    scripts = {
        "entities": [packer.entity(each) for each in saved],
        "space": packer.space(),
        "others": sorted(map(_identify, packer.mentioned.union(present).difference(saved))),
        "level": level and level.name,
        "data": engine.spaceData(space),
        "last_call": state.last_alarm,
        "random": random.getstate(),
    }
    data = seal(scripts, engine._packSpace(space, saved))
    state.saves_made.setdefault(name, {})[_digest(data)] = ticket
    _warn(packer.warnings)
    return data


class Loading:
    """Reads a save without changing the world, so that a bad one leaves it as it was."""

    def __init__(self, data: bytes, space: int | None) -> None:
        self.scripts, cell_part = unseal(data)
        self.level = self.open_level(self.scripts["level"])
        self.native, saved_space, self.time, listed = engine._readSpace(
            cell_part, self.level and self.level._plan.facts["native"]
        )
        is_default = space is None and saved_space == names.DEFAULT_SPACE
        if is_default and engine._hostOf(saved_space) is not None:
            raise SaveError(DIVIDED)
        self.space = names.DEFAULT_SPACE if is_default else space or None
        present = engine._entitiesIn(self.space) if self.space else []
        self.replaced = [each for each in present if _is_saved(each)]
        if len(listed) > (room := engine._room() + len(self.replaced)):
            raise SaveError(f"it holds {len(listed)} entities, and the world has room for {room}")
        # With nothing else in the world, the save's ids, clock and random numbers can be its own.
        self.is_alone = engine._isEmptyButFor(len(self.replaced))
        digest = _digest(data)
        self.is_of_this_run = any(digest in made for made in state.saves_made.values())
        self.entities = [self.stand_in(type_name, number) for number, type_name in listed]
        self.entity_of = {number: each for (number, _), each in zip(listed, self.entities)}
        self.find_others()
        self.data = {key: str(value) for key, value in self.scripts["data"].items()}
        self.random_state = self.read_random_state()
        self.old_calls = calls_of(self.replaced, self.space)
        self.number_calls()
        self.unpacker = Unpacker(self.entity_of.__getitem__, self.mailbox, self.call_id)
        for entity, record in zip(self.entities, self.scripts["entities"], strict=True):
            self.unpacker.entity(entity, record)
        self.unpacker.space(self.scripts["space"])

    def open_level(self, name: str | None) -> Any:
        try:
            return None if name is None else engine._openLevel(name)
        except ValueError as error:
            raise SaveError(f"its level cannot be opened: {error}") from None

    def stand_in(self, type_name: str, number: int) -> Entity:
        """An object that counts as destroyed, until the cell gives it an entity."""
        return engine._standIn(type_name, number if self.is_alone else 0)

    def find_others(self) -> None:
        others = self.scripts["others"]
        replaced = set(self.replaced)
        live = [each for each in engine.entities.values() if each not in replaced] if others else []
        by_name = {engine._loginName(each): each for each in live}
        by_row = {getattr(each, "databaseID", 0): each for each in live}
        for number, type_name, login_name, row in others:
            found = by_row.get(row) if row else None
            found = found or (by_name.get(login_name) if login_name is not None else None)
            found = found or (engine.entities.get(number) if self.is_of_this_run else None)
            if found is None or found in replaced:
                found = self.stand_in(type_name, number)
            self.entity_of.setdefault(number, found)

    def mailbox(self, number: int, address: int) -> object:
        return engine._makeMailbox(number, address) if self.is_of_this_run else None

    def read_random_state(self) -> tuple[Any, ...]:
        version, words, gauss = self.scripts["random"]
        found = version, tuple(words), None if gauss is None else float(gauss)
        random.Random(0).setstate(found)
        return found

    def number_calls(self) -> None:
        """A delayed call keeps its id if that can mean nothing else. Their order stays."""
        cancelled = {alarm[1] for alarms in self.old_calls.values() for alarm in alarms}
        self.taken_calls = state.pending_alarms - cancelled if self.is_alone else set()
        self.last_call = state.last_alarm
        if self.is_alone:
            self.last_call = max(self.last_call, checked_call_id(self.scripts["last_call"]))
        records = [*self.scripts["entities"], self.scripts["space"]]
        self.new_calls: dict[int, int] = {}
        for number in sorted(call[0] for record in records for call in record.get("calls", ())):
            if not self.is_alone or number in self.taken_calls:
                self.new_calls[number] = self.last_call = self.last_call + 1

    def call_id(self, number: int) -> int:
        is_kept = self.is_alone and number not in self.taken_calls
        return number if is_kept else self.new_calls.get(number, 0)

    def commit(self) -> int:
        space: int = self.space or engine.createSpace()
        state.last_alarm = self.last_call
        for alarms in self.old_calls.values():
            state.pending_alarms.difference_update(alarm[1] for alarm in alarms)
        engine._clear(self.replaced)
        calls.sweep()  # the save's calls may have their ids, and the heap cannot order two of one
        if self.level is not engine.levelOf(space):
            engine._setLevel(space, self.level)
        for key, value in (dict.fromkeys(engine.spaceData(space)) | self.data).items():
            engine.setSpaceData(space, key, value)
        if self.is_alone:
            self.resume()
        shift = engine.time() - self.time
        ids = [(number, each.id) for number, each in self.entity_of.items()]
        departures = engine._restoreSpace(
            self.native, space, self.entities, ids, shift, self.is_of_this_run
        )
        self.unpacker.finish(space, shift)
        _warn(self.unpacker.warnings)
        for entity in self.entities:
            _tell(entity, "onRestore")
        for owner, number, reach, height, trap, user_data in departures:
            if number in self.entity_of:
                _tell(owner, "onLeaveTrap", self.entity_of[number], reach, height, trap, user_data)
        return space

    def resume(self) -> None:
        """The calls that the world itself is waiting for stay as far off as they were."""
        before = engine.time()
        engine._resumeFrom(self.native)
        calls.postpone(engine.time() - before)
        scheduler.postpone(engine.time() - before)
        random.setstate(self.random_state)


def _tell(entity: Entity, name: str, *arguments: object) -> None:
    try:
        if not entity.isDestroyed:
            tasks.adopt(_guarded(callbacks.deliver, entity, name, *arguments), entity)
    except BaseException as error:
        _report(error, f"{entity.className} {entity.id}: {name}")


@contextmanager
def _collector_paused() -> Iterator[None]:
    """A load makes many objects and no garbage, and each full collection would visit them all."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()


@_collector_paused()
def load(data: bytes, space: int | None = None) -> int:
    """Call it between two ticks. Returns the space."""
    try:
        loading = Loading(data, space)
    except SaveError:
        raise
    except Exception as error:
        raise SaveError(f"it is damaged: {type(error).__name__}: {error}"[:500]) from error
    return loading.commit()
