"""Scripts on two real cells, where nothing can move by reference."""

from clustering import ClusterTest
from serving import wait_until

WORLD = {
    "defs/entities.xml": "<root> <Avatar/> <Pilgrim/> <Shrine/> </root>",
    "defs/Avatar.def": "<root/>",
    "defs/Pilgrim.def": "<root/>",
    "defs/Shrine.def": "<root/>",
    "entities/cell/main.py": """
        import cellwright

        def onCellStart():
            print("onCellStart ran")

        def onStart(space):
            places = (-30, 0, 0), (30, 0, 0)
            shrines = [cellwright.spawn("Shrine", each, targetname="shrine") for each in places]
            hermit = cellwright.spawn("Shrine", (-2000, 0, 0))
            cellwright.spawn("Pilgrim", (-30, 0, 0)).setOut(shrines, hermit)
    """,
    "entities/cell/Shrine.py": """
        import cellwright

        class Shrine(cellwright.Entity):
            alwaysActive = True

            @cellwright.onReal
            def bless(self, pilgrim):
                return pilgrim.steps, list(pilgrim.diary.pages), hasattr(pilgrim, "hat")
    """,
    "entities/cell/Pilgrim.py": """
        import cellwright

        class Diary:
            def __init__(self, pages):
                self.pages = pages

        class Pilgrim(cellwright.Entity):
            alwaysActive = True

            def setOut(self, shrines, hermit):
                self.shrines, self.hermit, self.pages = shrines, hermit, []
                self.diary = Diary(self.pages)
                self.steps = self.crossings = 0
                self.hat, self.charm = "felt", lambda: 0
                self.setThink(self.walk, 0.1)

            def walk(self):
                self.steps += 1
                self.diary.pages.append(self.steps)
                if self.crossings < 3 or self.position.x < 0:
                    self.position = (-self.position.x, 0, 0)
                    self.later(0.5, self.rest, self.steps)
                else:
                    del self.hat
                    self.later(0.2, self.pray)

            def rest(self, steps):
                assert steps == self.steps
                self.setThink(self.walk, 0.1)

            def onEnteredCell(self):
                self.crossings += 1

            async def pray(self):
                west, pages = self.shrines[0], list(range(1, self.steps + 1))
                checks = {
                    "shared": self.pages is self.diary.pages and self.pages == pages,
                    "named": cellwright.named("shrine") == self.shrines,
                    "ghost": west.isGhost and west.isInReach and west.targetname == "shrine",
                    "afar": not self.hermit.isInReach and not self.hermit.isDestroyed,
                    "left": not hasattr(self, "charm"),
                }
                for name, shrine in ("near", west), ("far", self.hermit):
                    seen = await cellwright.ask(shrine.bless, self)
                    checks[name] = seen == (self.steps, pages, False)
                self.hermit.destroy()
                while not self.hermit.isDestroyed:
                    await cellwright.sleep()
                print("failed:", [name for name, holds in checks.items() if not holds])
    """,
}


class ClusterScripts(ClusterTest):
    def test_an_entity_carries_its_state_and_is_read_and_called_through_ghosts(self):
        self.write({"world.toml": "", **WORLD}, under="world")
        self.settings["cluster.first_border_x"] = 0
        cells = self.add("cell", "cell")

        def log():
            return "".join(cell.stderr for cell in cells)

        wait_until(lambda: "failed:" in log() or "Traceback" in log(), log)
        self.assertIn("failed: []", log())
        self.assertNotIn("Traceback", log())
        self.assertEqual(log().count("onCellStart ran"), 2)
        self.assertEqual(log().count("the attribute charm cannot move to another cell"), 1)
