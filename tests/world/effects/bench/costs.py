"""What visual, placed and temporary entities cost. It checks its work, and asserts no time.

cellwright test tests/world/effects tests/world/effects/bench/costs.py
"""

import pathlib
import statistics
import tempfile
import time

import cellwright
from cellwright.testing import Sim

SIXTY_FRAMES = {"tick_rate": 60}


def mean_microseconds(action, count):
    """The median of five means, in processor time."""
    means = []
    for _ in range(5):
        start = time.process_time()
        for _ in range(count):
            action()
        means.append((time.process_time() - start) / count * 1e6)
    return statistics.median(means)


def test_visual_entities():
    for type, count in (("Crate", 0), ("Blast", 10_000), ("Spark", 10_000)):
        with Sim(settings=SIXTY_FRAMES) as sim:
            ann = sim.join("ann")
            make = f"cellwright.createEntity({type!r}, velocity=(1, 2, 0), acceleration=(0, -1, 0))"
            ann.eval(f"len([{make} for _ in range({count})])")
            cost = mean_microseconds(sim.step, 60)
            assert len(ann.active) == count + 1
            scripted = " with onVisualUpdate" * (type == "Spark")
            print(f"{count} visual entities{scripted}: {cost:.1f} us a frame")


def test_placed_entities():
    for side in (100, 400):
        torches = (
            f'{{\n"classname" "Torch"\n"origin" "{(x - 50) * 320} {(y - 50) * 320} 0"\n}}\n'
            for x in range(side)
            for y in range(side)
        )
        with tempfile.TemporaryDirectory() as folder:
            level = pathlib.Path(folder, "field.map")
            level.write_text('{\n"classname" "worldspawn"\n}\n' + "".join(torches))
            with Sim(settings=SIXTY_FRAMES | {"level": str(level)}) as sim:
                ann = sim.join("ann")
                ann.player.velocity = (6, 0, 0)
                cost = mean_microseconds(sim.step, 600)
                assert 300 < len(ann.active) < 400
                print(f"{side * side} placed entities: {cost:.1f} us a frame")


def test_temporary_entities():
    with Sim() as sim:
        for number in range(100):
            sim.join(f"bot{number}", (number // 10 * 200, 0, number % 10 * 200), scripts=False)
        places = [(n * 37 % 1800, 0, n * 101 % 1800) for n in range(1000)]

        def tick():
            for place in places:
                cellwright.spawnTemporary("Blast", place, serial=1)
            sim.step()

        cost = mean_microseconds(tick, 10)
        sim.settle()
        assert sim.stats["temporaries"] > 30_000 and not sim.stats["temporaries_given_up"]
        each = sim.stats["temporaries"] / 50
        print(f"1000 temporaries and {each:.0f} deliveries: {cost:.0f} us a tick")
