"""Stored entities that are real on other cells, and bringing them onto this one."""

from __future__ import annotations

from _cellwright_host import per_cell

from ..borders import onReal
from ..gameplay.state import engine
from ..tasks import sleep
from . import writing
from .state import cell_of, state

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import TypeAlias

    from .state import Entity

    # When a gathering began, and on which cell. The earlier of two wins.
    Rank: TypeAlias = tuple[float, int]

PATIENCE_SECONDS = 2.0
TICKS_BETWEEN_SUMMONSES = 3


@onReal
async def write_on_real(entity: Entity, auto_load: bool | None) -> bool:
    return bool(await writing.writeToDB(entity, None, auto_load))


@onReal
async def delete_on_real(entity: Entity) -> bool:
    return bool(await writing.deleteFromDB(entity))


class Gathering:
    def __init__(self, rank: Rank) -> None:
        self.rank = rank
        self.is_beaten = False


@onReal
def _summon(entity: Entity, began: float, cell: int) -> None:
    rivals = state.gatherings.get(entity.id, [])
    if cell == per_cell.cell or any(rival.rank < (began, cell) for rival in rivals):
        return
    for rival in rivals:
        rival.is_beaten = True
    engine._summon(entity, cell)


async def _bring(entities: tuple[Entity, ...], gathering: Gathering) -> bool:
    for tick in range(round(PATIENCE_SECONDS * state.tick_rate) + 1):
        if gathering.is_beaten or any(each.isDestroyed for each in entities):
            return False
        absent = [each for each in entities if cell_of(each) != per_cell.cell]
        if not absent:
            return True
        for entity in absent if tick % TICKS_BETWEEN_SUMMONSES == 0 else ():
            _summon(entity, *gathering.rank)
        await sleep(1 / state.tick_rate)
    return False


async def gather(*entities: Entity) -> bool:
    """True once they are all real on this cell. False if one is destroyed or does not come."""
    if not per_cell.visit:
        return not any(each.isDestroyed for each in entities)
    gathering = Gathering((engine.time(), per_cell.cell))
    pending, native = state.gatherings, state.native
    ids = {each.id for each in entities}
    for id in ids:
        pending.setdefault(id, []).append(gathering)
        native.await_reply(id, True)
    try:
        return await _bring(entities, gathering)
    finally:
        for id in ids:
            native.await_reply(id, False)
            pending[id].remove(gathering)
            if not pending[id]:
                del pending[id]
