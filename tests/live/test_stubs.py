"""`generate stubs` and `check --types`, with the real mypy."""

import re
import shutil
import subprocess
import sys
import tempfile
import unittest

from harness import ENVIRONMENT, ROOT, TIMEOUT, LiveTest

DEFINITIONS = {
    "defs/entities.xml": "<root> <Avatar/> <Door/> <Cart/> <Guard/> </root>",
    "defs/types.xml": """
        <root> <Slot> FIXED_DICT <Properties>
            <count> <Type> INT32 </Type> </count> <at> <Type> VECTOR3 </Type> </at>
        </Properties> </Slot> </root>""",
    "defs/Avatar.def": """
        <root>
          <Properties>
            <doorsOpened> <Type> UINT32 </Type> <Flags> OWN_CLIENT </Flags> </doorsOpened>
            <gold> <Type> UINT32 </Type> <Flags> BASE </Flags> </gold>
            <home> <Type> VECTOR3 </Type> <Flags> CELL_PRIVATE </Flags> </home>
            <hand> <Type> Slot </Type> <Flags> CELL_PRIVATE </Flags> </hand>
            <list> <Type> ARRAY <of> Slot </of> </Type> <Flags> CELL_PRIVATE </Flags> </list>
            <tags> <Type> ARRAY <of> UNICODE </of> </Type> <Flags> CELL_PRIVATE </Flags> </tags>
          </Properties>
          <ClientMethods> <say> <Args> <text> UNICODE </text> </Args> </say> </ClientMethods>
          <CellMethods> <hold> <Arg> UNICODE </Arg> </hold> </CellMethods>
          <BaseMethods>
            <pay> <Arg> UINT32 </Arg> <ReturnValues> <paid> BOOL </paid> </ReturnValues> </pay>
          </BaseMethods>
        </root>""",
    "defs/Cart.def":
        "<root> <Components> <front> <Type> Lamp </Type> </front> </Components> </root>",
    "defs/components/Lamp.def": """
        <root>
          <Properties> <isLit> <Type> BOOL </Type> <Flags> ALL_CLIENTS </Flags> </isLit>
          </Properties>
          <ClientMethods> <flash/> </ClientMethods>
        </root>""",
    "defs/Guard.def": "<root> <Parent> Monster </Parent> </root>",
    "world.toml": 'player = "Avatar"\nextends = "stock"\n',
}
# Each line that ends in "# wrong" must be reported, and no other.
SCRIPTS = {
    "entities/cell/Door.py": """
        import cellwright

        class Door(cellwright.Entity):
            def open(self, callerID):
                self.isOpen = True
                self.allClients.creak()
                self.nextThink = cellwright.time() + 3
                self.opener = callerID
                self.isOpn = True  # wrong
                self.nextthink = 3  # wrong
                print(self.stile)  # wrong
                self.isOpen = "yes"  # wrong
                self.allClients.creak(1)  # wrong
                self.allClients.say("an avatar's method")  # wrong
                print(self.doorsOpened)  # wrong
                cellwright.entities[callerID].doorsOpened += 1
                cellwright.entities[callerID].doorsOpend += 1  # wrong
                cellwright.entities[callerID].greet()
                cellwright.player()  # wrong

            def onTimer(self):
                self.position = (1, 2, 3)
                self.position += self.velocity * 2
                self.position = "here"  # wrong
                cellwright.spawn("Door", (0, 0, 0), style="oak", velocity=(1, 0, 0)).open(1)
                cellwright.spawn("Door", (0, 0, 0), style=3)  # wrong
                cellwright.spawn("Door", (0, 0, 0), styl="oak")  # wrong
                cellwright.spawn("Door", (0, 0, 0)).doorsOpened  # wrong
                cellwright.spawn("func_door", (0, 0, 0)).destroy()
        """,
    "entities/cell/Avatar.py": """
        import cellwright

        class Avatar(cellwright.Entity):
            home = (1, 2, 3)

            def hold(self, item: int) -> None:  # wrong
                self.hand = {"count": 1, "at": (0, 0, 0)}
                self.hand["count"] += self.hand.count + int(self.home.length)
                self.hand.count = "one"  # wrong
                self.list.append({"count": 1, "at": (0, 0, 0)})
                self.list[0].cuont  # wrong
                self.tags.append(3)  # wrong
                print(self.gold)  # wrong

            async def greet(self) -> None:
                self.client.say(text="hello")
                self.client.say(3)  # wrong
                await self.base.pay(7, timeout=1)
                await self.base.pay()  # wrong
        """,
    "entities/cell/Cart.py": """
        import cellwright

        class Cart(cellwright.Entity):
            def onSpawn(self) -> None:
                self.front = {"isLit": True}
                self.front.light()
                self.allClients.front.flash()
                self.front.isLit = "yes"  # wrong
        """,
    "entities/cell/components/Lamp.py": """
        import cellwright

        class Lamp(cellwright.EntityComponent):
            def light(self) -> None:
                self.isLit = True
                self.allClients.flash(1)  # wrong
                self.isLitt = True  # wrong
        """,
    "entities/cell/Guard.py": """
        import cellwright

        class Guard(cellwright.Entity):
            runSpeed = 2.5

            def onPain(self, attacker: cellwright.Entity) -> None:
                self.health += 1
                self.hunt(attacker)
                self.hunt()  # wrong
        """,
    "entities/base/Avatar.py": """
        import cellwright

        class Avatar(cellwright.Proxy):
            def pay(self, price: int) -> bool:
                self.gold -= price
                self.cell.hold("rope")
                self.cell.hold(price)  # wrong
                print(self.position)  # wrong
                return self.hasClient
        """,
    "entities/client/Avatar.py": """
        import cellwright

        class Avatar(cellwright.Entity):
            def say(self, text: str) -> None:
                print(self.doorsOpened)

        class PlayerAvatar(Avatar):
            def onBecomePlayer(self) -> None:
                cellwright.entities[1].cell.open()
                self.cell.hold("not exposed")  # wrong
                print(self.home)  # wrong
        """,
}


def setUpModule():
    """One cache for every run, so that the standard library is read once."""
    ENVIRONMENT["MYPY_CACHE_DIR"] = unittest.enterModuleContext(tempfile.TemporaryDirectory())


def reported(output):
    found = re.findall(r"(?m)^(?:world/)?(\S+):(\d+): error", output)
    return {(path, int(line)) for path, line in found}


class Stubs(LiveTest):
    maxDiff = None

    def mypy(self, *arguments, **environment):
        return subprocess.run(
            [sys.executable, "-m", "mypy", *arguments], cwd=self.folder, text=True,
            env=ENVIRONMENT | environment, capture_output=True, timeout=4 * TIMEOUT)

    def marked(self, world, names):
        return {(name, number) for name in names
                for number, line in enumerate((world / name).read_text().splitlines(), 1)
                if line.endswith("# wrong")}

    def test_each_mistake_is_reported_and_nothing_else(self):
        world = self.new_world(DEFINITIONS | SCRIPTS)
        result = self.cellwright("check", "world", "--types", status=1)
        self.assertEqual(reported(result.stderr), self.marked(world, SCRIPTS), result.stderr)
        self.assertIn('no property "isOpn"; maybe "isOpen"?', result.stderr)
        self.assertIn("errors in the cell and base and client scripts", result.stderr)

    def test_without_the_plugin_as_in_an_editor(self):
        world = self.new_world({"entities/cell/Door.py": """
            import cellwright

            class Door(cellwright.Entity):
                def open(self, callerID: int) -> None:
                    self.isOpen = True
                    self.allClients.creak()
                    print(self.isOpn)  # wrong
                    self.isOpen = "yes"  # wrong
                    self.allClients.creak(1)  # wrong
            """})
        printed = self.cellwright("generate", "stubs", "world", "--out", "out").stdout
        self.assertEqual(printed.split(), ["out/cell", "out/base", "out/client"])
        result = self.mypy("world/entities/cell", "world/tests", MYPYPATH="out/cell")
        wanted = self.marked(world, ["entities/cell/Door.py"])
        self.assertEqual(reported(result.stdout), wanted, result.stdout)

    def test_a_new_world_comes_with_stubs_and_passes_strictly_with_its_tests(self):
        self.new_world()
        for role, *others in ("cell", "world/tests"), ("client",):
            result = self.mypy(
                "--config-file", f"world/.stubs/{role}/mypy.ini", "--strict",
                "--allow-untyped-defs", f"world/entities/{role}", *others)
            self.assertEqual(result.returncode, 0, result.stdout + result.stderr)

    def test_the_demo_and_stock_pass(self):
        for name in "defs", "entities":
            shutil.copytree(ROOT / name, self.folder / "world" / name)
        shutil.copy(ROOT / "world.toml", self.folder / "world")
        self.cellwright("check", "world", "--types")

        stubs = self.folder / "world/.stubs/cell"
        shutil.rmtree(stubs / "stock")
        shutil.copytree(ROOT / "entities/stock/cell", stubs / "stock")
        with open(stubs / "mypy.ini", "a") as settings:
            settings.write("[mypy-cellwright.gameplay.*]\nignore_missing_imports = True\n")
        result = self.mypy("--config-file", stubs / "mypy.ini", stubs / "stock")
        self.assertEqual(result.returncode, 0, result.stdout + result.stderr)

    def test_it_replaces_only_its_own_files(self):
        self.new_world({"world.toml": 'extends = "stock"'})
        mine = self.write({"cell/mine.pyi": "x: int"}, under="out") / "cell/mine.pyi"
        self.cellwright("generate", "stubs", "world", "--out", "out")
        self.assertTrue((self.folder / "out/cell/stock/Monster.pyi").exists())
        self.cellwright("generate", "stubs", "world", "--out", "out", "--set", "extends=")
        self.assertFalse((self.folder / "out/cell/stock/Monster.pyi").exists())
        self.assertTrue(mine.exists())

        self.write({"cell/mypy.ini": "[mypy]"}, under="out")
        result = self.cellwright("generate", "stubs", "world", "--out", "out", status=1)
        self.assertIn("out/cell/mypy.ini: it was not written by this command", result.stderr)
        self.assertEqual((self.folder / "out/cell/mypy.ini").read_text(), "[mypy]")
