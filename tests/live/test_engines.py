"""KBEngine and BigWorld projects, as they stand."""

import os
import unittest

from harness import ROOT, LiveTest
from serving import wait_until

GLADE = ROOT / "tests/world/glade"
DEMO = os.environ.get("CELLWRIGHT_KBENGINE_DEMO")

KBENGINE = {
    "scripts/entities.xml": '<root><Orc hasClient="true"/></root>',
    "scripts/entity_defs/Orc.def": "<root/>",
    "scripts/cell/Orc.py": """\
        import KBEngine as engine
        import charges
        class Orc(engine.Entity):
            def hunt(self, other):
                other.navigate(self.position, 1)
                self.controlledBy = engine.entities.get(1)
                self.debugView()
            def debugView(self):
                return self.hunt.isOnGround
            def onLeftCell(self):
                engine.raycast(1, 0, 0)
    """,
    "scripts/common/charges.py": "def pay():\n    from KBEngine import publish, charge",
    "scripts/client/Orc.py": "import KBEngine\nclass Orc(KBEngine.Entity): pass",
    "scripts/bots/kbemain.py": "import KBEngine\ndef onInit(isReload): KBEngine.addBots(1)",
}


class Checking(LiveTest):
    def lacking(self, files):
        self.write(files)
        lines = self.cellwright("check", "world").stderr.splitlines()
        places = (line.removeprefix("world/scripts/").split(": ") for line in lines)
        return [(place, what.removeprefix("Cellwright lacks ")) for place, _, what, *_ in places]

    def test_each_lacking_name_is_listed_and_no_other(self):
        self.assertEqual(self.lacking(KBENGINE), [
            ("cell/Orc.py:5", "Entity.navigate on the cell"),
            ("cell/Orc.py:6", "Entity.controlledBy on the cell"),
            ("cell/Orc.py:10", "the callback onLeftCell on the cell"),
            ("cell/Orc.py:11", "KBEngine.raycast on the cell"),
            ("common/charges.py:2", "KBEngine.charge on the cell"),
            ("bots/kbemain.py:2", "KBEngine.addBots on the client"),
        ])

    def test_a_bigworld_client(self):
        self.assertEqual(self.lacking({
            "scripts/entities.xml": "<root><Orc/></root>",
            "scripts/entity_defs/Orc.def": "<root/>",
            "scripts/client/Orc.py": """\
                import BigWorld
                class Orc(BigWorld.Entity):
                    def onEnterWorld(self):
                        self.filter = BigWorld.AvatarFilter()
                        self.filter = BigWorld.BoidsFilter()
                        self.targetCaps = [1]
            """,
        }), [("client/Orc.py:5", "BigWorld.BoidsFilter on the client"),
             ("client/Orc.py:6", "Entity.targetCaps on the client")])

    def test_a_bad_kbengine_xml_is_named(self):
        for text, expected in [
            ("<root>\n<publish></root>", "kbengine.xml:2: error: it cannot be read"),
            ("<root><gameUpdateHertz>0</gameUpdateHertz></root>", "xml: error: tick_rate must be"),
        ]:
            self.write({**KBENGINE, "res/server/kbengine.xml": text})
            self.assertIn(expected, self.cellwright("check", "world", status=1).stderr)
        text = "<root>\r\n<!-- 帧 --><gameUpdateHertz> 20 </gameUpdateHertz></root>"
        for encoding in "gbk", "utf-8-sig", "utf-16", "utf-16-be", "utf-32":
            self.write({"res/server/kbengine.xml": text.encode(encoding)})
            self.cellwright("check", "world")


class Running(LiveTest):
    def play(self, project, bots, in_log, in_bots_log):
        """Runs a server and bots until each log has every text so many times."""
        server = self.start("serve", project, "--listen", "127.0.0.1:0", "--data", "data", "--json")
        address = server.read_json()["game"]
        crowd = self.start("bots", project, "--connect", address, "--count", bots, "--json")
        for process, wanted in (server, in_log), (crowd, in_bots_log):
            def is_done():
                log = process.stderr
                self.assertNotIn("Traceback", log)
                return all(log.count(text) >= count for text, count in wanted.items())

            wait_until(is_done, lambda: f"{wanted} did not come:\n{process.stderr[-5000:]}")
        self.assertEqual(crowd.stop(), 0, crowd.stderr[-5000:])
        self.assertEqual(crowd.read_json()["connected"], bots)
        self.assertEqual(server.stop(), 0, server.stderr[-5000:])
        self.assertNotIn("Traceback", server.stderr + crowd.stderr)
        return server.stderr, crowd.stderr

    def test_bots_log_in_travel_and_find_it_all_again_after_a_restart(self):
        arrived = {"info: Ranger reached wolf east 9\n": 3}
        log, bots_log = self.play(GLADE, 3, {"Ranger has 5 100\n": 3}, arrived)
        self.assertIn("Account visit 1 bot2 6\n", log)
        self.assertIn("address 0x100007f\n", log)
        self.assertEqual(bots_log.count("kbemain onInit False"), 1)
        self.assertEqual(bots_log.count("kbemain onFinish"), 1)
        self.play(GLADE, 3, {"Account visit 2 ": 3, "Ranger has 16 90\n": 3}, arrived)

    @unittest.skipUnless(DEMO, "CELLWRIGHT_KBENGINE_DEMO does not name KBEngine's demo")
    def test_the_kbengine_demo(self):
        for _ in "first", "after a restart":
            self.play(DEMO, 20, {"Avatar::onGetWitness": 20, "Monster::onWitnessed": 1},
                      {"PlayerAvatar::onEnterSpace": 20, "Monster::set_name": 1})

    @unittest.skipUnless(DEMO, "CELLWRIGHT_KBENGINE_DEMO does not name KBEngine's demo")
    def test_the_kbengine_demo_on_the_simulator(self):
        result = self.cellwright("test", DEMO, ROOT / "tests/world/glade/demo_journeys.py")
        self.assertIn("1 passed, 0 failed", result.stdout)
