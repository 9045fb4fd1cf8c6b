"""What saves and reloads cost. It checks its work, and asserts no time.

cellwright test tests/world/yard tests/world/yard/bench/costs.py
"""

import time

import cellwright
from cellwright.gameplay.state import engine
from cellwright.saves import spaces
from cellwright.testing import Sim


def timed(action, *arguments):
    """Its result, and its milliseconds of processor time."""
    start = time.process_time()
    return action(*arguments), (time.process_time() - start) * 1e3


def test_soldiers():
    for count in (1, 1_000, 10_000):
        with Sim(settings={"script.time_limit": 0}) as sim:
            for n in range(count):
                sim.spawn("Soldier", (n % 200 * 3, 0, n // 200 * 3))
            sim.step(2)
            native, packing = timed(engine._packSpace, 1, list(cellwright.entities.values()))
            data, saving = timed(spaces.save, 1)
            _, reloading = timed(sim.reload)
            _, loading = timed(spaces.load, data)
            assert len(cellwright.find(type="Soldier")) == count
            print(
                f"{count} soldiers: {len(data)} bytes, save {saving:.0f} ms, of which the cell's "
                f"{len(native)} bytes {packing:.1f} ms; load {loading:.0f} ms; "
                f"reload {reloading:.0f} ms"
            )
