"""How the time to load grows at ten times the size. It checks its work, and asserts no time.

./run bench loading

Each figure is the least processor time of three loads, less that of the smallest such load.
"""

import gc
import math
import os
import pathlib
import resource
import subprocess
import tempfile
import time

import cellwright
from cellwright.saves import spaces
from cellwright.testing import Sim

PROGRAM = os.readlink("/proc/self/exe")
SETTINGS = {"script.time_limit": 0, "game": "quake"}


def report(what, size, load):
    """`load(size, folder)` gives the seconds that it took."""
    def best(size):
        with tempfile.TemporaryDirectory() as folder:
            return min(load(size, pathlib.Path(folder, str(run))) for run in range(3)) * 1e3

    least, small, large = map(best, (1, size, 10 * size))
    small, large = small - least, large - least
    print(f"{what}: {size:,} in {small:.0f} ms, {10 * size:,} in {large:.0f} ms, "
          f"{large / small:.1f} times as long")


def write(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)
    return str(path)


def load_definitions(count, folder):
    members = "".join(f"<p{n}><Type>INT32</Type><Flags>ALL_CLIENTS</Flags></p{n}>"
                      for n in range(10))
    write(folder / "defs/Base.def", "<root><ClientMethods><wave/></ClientMethods></root>")
    write(folder / "defs/entities.xml", f"<root>{''.join(f'<T{n}/>' for n in range(count))}</root>")
    for n in range(count):
        write(folder / f"defs/T{n}.def",
              f"<root><Parent>Base</Parent><Properties>{members}</Properties>"
              "<CellMethods><poke><Arg>INT8</Arg></poke></CellMethods></root>")
        write(folder / f"entities/cell/T{n}.py",
              f"import cellwright\nclass T{n}(cellwright.Entity):\n def poke(self, force): pass\n")
    before = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
    said = subprocess.run([PROGRAM, "check", folder], capture_output=True, text=True, check=True)
    assert f"{count} type" in said.stdout, said.stdout[-200:]
    return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before


def brush(x, y):
    faces = ((x, 0, 0, 0, 1, 0, 0, 0, 1), (x + 32, 0, 0, 0, 0, 1, 0, 1, 0),
             (0, y, 0, 0, 0, 1, 1, 0, 0), (0, y + 32, 0, 1, 0, 0, 0, 0, 1),
             (0, 0, 0, 1, 0, 0, 0, 1, 0), (0, 0, 32, 0, 1, 0, 1, 0, 0))
    return "{\n" + "".join(
        f"( {a} {b} {c} ) ( {a + d} {b + e} {c + f} ) ( {a + g} {b + h} {c + i} ) rock 0 0 0 1 1\n"
        for a, b, c, d, e, f, g, h, i in faces) + "}\n"


def places(count):
    side = math.isqrt(count - 1) + 1
    return [(n % side * 512, n // side * 512) for n in range(count)]


def start_in(level, count, team_size=0):
    gc.collect()  # what earlier loads left
    start = time.process_time()
    with Sim(settings={**SETTINGS, "level": level}) as sim:
        sim.step()  # in which movers find their teams
        spent = time.process_time() - start
        assert not team_size or len(cellwright.find(type="Door")[0].teamParts) == team_size
        assert len(cellwright.entities) > count and cellwright.pointContents((0.5, 0.5, 0.5))
    return spent


def load_map(count, folder):
    walls = "".join(brush(x + 64 * n, y) for x, y in places(count) for n in range(5))
    text = f'{{\n"classname" "worldspawn"\n{walls}}}\n'
    for n, (x, y) in enumerate(places(count)):
        kind = ("func_door", "func_button", "monster_army", "item_health")[n % 4]
        body = brush(x, y + 128) if "func" in kind else f'"origin" "{x} {y} 64"\n'
        link = "target" if n % 2 else "targetname"
        text += f'{{\n"classname" "{kind}"\n"{link}" "t{n // 4}"\n{body}}}\n'
    return start_in(write(folder / "a.map", text), count)


def load_doors(count, folder):
    doors = "".join(f'{{\n"classname" "func_door"\n{brush(32 * n, 64)}}}\n' for n in range(count))
    text = f'{{\n"classname" "worldspawn"\n{brush(0, 0)}}}\n{doors}'
    return start_in(write(folder / "a.map", text), count, team_size=count)


def load_tiled(count, folder):
    side = 16 * (math.isqrt(count - 1) + 1)
    tiles = ",".join("01"[(n % side + n // side) % 16 == 0] for n in range(side * side))
    objects = "".join(f'<object type="item_health" x="{x}" y="{y}"/>' for x, y in places(count))
    size = f'width="{side}" height="{side}"'
    return start_in(write(folder / "a.tmx", (
        f'<map {size} tilewidth="32" tileheight="32"><layer name="collision" {size}>'
        f'<data encoding="csv">{tiles}</data></layer><objectgroup>{objects}</objectgroup></map>'
    )), count)


def load_save(count, folder):
    with Sim(settings=SETTINGS) as sim:
        for x, z in places(count):
            sim.spawn("Soldier", (x / 100, 0, z / 100))
        sim.step(2)
        data = spaces.save(1)
    with Sim(settings=SETTINGS):
        gc.collect()
        start = time.process_time()
        spaces.load(data)
        gc.collect(1)  # what the load has put off
        spent = time.process_time() - start
        assert len(cellwright.find(type="Soldier")) == count
    return spent


def test_definitions():
    report("Types, each with 10 properties and a script", 300, load_definitions)


def test_a_map():
    report("A .map's stock entities, with 5 brushes for each", 1000, load_map)


def test_touching_doors():
    report("A .map's doors, in a row that is one team", 1000, load_doors)


def test_a_tiled_map():
    report("A .tmx's objects, with 256 tiles for each", 1000, load_tiled)


def test_a_save():
    report("A save's stock soldiers", 1000, load_save)
