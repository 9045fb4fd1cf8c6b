"""Reloading: on the simulator, in a copy of a world that its tests edit, and with --watch."""

import os
import shutil

from harness import ROOT
from serving import ServingTest, next_event, wait_for_log, wait_until

ROCK = """
    import cellwright

    class Rock(cellwright.Entity):
        alwaysActive = True
        ticks = 0

        def onTick(self, dt):
            self.ticks += 1
            if self.ticks % 2 == 0:
                print("{word}")
"""


class Reload(ServingTest):
    def test_on_the_simulator(self):
        shutil.copytree(ROOT / "tests/world/forge", self.folder / "forge")
        result = self.cellwright("test", "forge", environment={"FORGE_IS_A_COPY": "1"})
        self.assertRegex(result.stdout, r"\n\d\d passed, 0 failed\n")

    def test_F23_watch_follows_saves_of_every_kind_and_keeps_its_clients(self):
        rock = "entities/cell/Rock.py"
        server = self.serve("--watch", files={rock: ROCK.format(word="first")})
        client = self.join(server.ready["game"])
        wait_for_log(server, "first")

        self.write({rock: "import cellwright\n\nclass Rock(:\n"})
        wait_for_log(server, "Rock.py:3: error: SyntaxError")
        wait_until(lambda: "first" in server.stderr.partition("still running")[2], lambda: "stuck")

        world = self.write({"entities/cell/.Rock.py.swp": ROCK.format(word="renamed")})
        os.replace(world / "entities/cell/.Rock.py.swp", world / rock)
        wait_for_log(server, "renamed")

        self.write({
            "entities/common/deep/words.py": "WORD = 'packaged'",
            rock: "    from deep import words\n" + ROCK.replace('"{word}"', "words.WORD"),
        })
        wait_for_log(server, "packaged")
        self.write({"entities/common/deep/words.py": "WORD = 'nested'"})
        wait_for_log(server, "nested")

        self.write({"entities/cell/main.py": """
            import cellwright

            def onReload():
                cellwright.find(type="Avatar")[0].client.answer("still here")
        """})
        next_event(client, name="answer")

        self.write({"defs/Rock.def": "<root> <Volatile> <yaw/> </Volatile> </root>"})
        wait_for_log(server, "Rock has changed, so restart the server")
        self.assertEqual(self.shut_down(server)["logins"], 1)
