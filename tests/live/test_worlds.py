"""Small worlds as newcomers write them, each with a test of its own on the simulator."""

import itertools
import shutil

from harness import LiveTest

CLASS = "import cellwright\nclass {}(cellwright.Entity): pass\n"


def types(*names):
    """Definitions with no members."""
    listed = "".join(f"<{name}/>" for name in names)
    return {"defs/entities.xml": f"<root>{listed}</root>",
            **{f"defs/{name}.def": "<root/>" for name in names}}


class TestWorlds(LiveTest):
    def passes(self, files):
        self.write(files)
        return self.cellwright("test", "world")

    def test_entities_are_intact_while_others_leave_at_logout(self):
        self.passes({
            **types("Avatar", "Prop"),
            "entities/cell/Avatar.py": CLASS.format("Avatar"),
            "entities/client/Prop.py": """
                import cellwright
                class Prop(cellwright.Entity):
                    def onLeaveWorld(self):
                        assert cellwright.player().position == (5, 0, 0)
            """,
            "entities/client/Avatar.py": """
                import cellwright
                seen = []
                class Avatar(cellwright.Entity):
                    def onEnterWorld(self):
                        seen.append(self)
                        self.prop = cellwright.spawn("Prop", self.position)
                    def onLeaveWorld(self):
                        assert self.prop.inWorld
                        self.prop.destroy()
                        assert [each.position for each in seen] == [(5, 0, 0)] * 2
                        cellwright.spawn("Prop", self.position)
            """,
            "tests/test_logout.py": """
                from cellwright.testing import Sim
                def test_logout():
                    with Sim() as sim:
                        ann = sim.join("ann", (5, 0, 0))
                        bob = sim.join("bob", (5, 0, 0), scripts=False)
                        sim.settle()
                        ann.events.clear()
                        ann.disconnect()
                        sim.settle()
                        left = [event["id"] for event in ann.events if event["event"] == "leave"]
                        assert left[:4] == [bob.player.id, -2, ann.player.id, -1]
                        assert sorted(left[4:]) == [-4, -3] and not ann.active and not ann.cached
            """,
        })

    def test_a_client_runs_without_a_declared_method_that_check_asks_for(self):
        self.passes({
            **types("Avatar"),
            "defs/Avatar.def": "<root><ClientMethods><creak/></ClientMethods></root>",
            "entities/cell/Avatar.py": CLASS.format("Avatar"),
            "entities/client/Avatar.py": CLASS.format("Avatar"),
            "tests/test_call.py": """
                from cellwright.testing import Sim
                def test_call():
                    with Sim() as sim:
                        ann = sim.join("ann")
                        ann.player.client.creak()
                        sim.settle()
                        assert ann.events[-1]["name"] == "creak"
            """,
        })
        self.assertIn("error: class Avatar lacks the method creak",
                      self.cellwright("check", "world", status=1).stderr)

    def test_a_player_needs_no_members_and_no_scripts(self):
        test = """
            from cellwright.testing import Sim
            def test_join():
                with Sim() as sim:
                    ann, bob = sim.join("ann"), sim.join("bob")
                    sim.settle()
                    assert ann.active[bob.player.id]["type"] == "{}"
        """
        settings = {"Player": "", "Avatar": "", "Hero": "player = 'Hero' # ours"}
        for name, role in itertools.product(settings, ("client", "cell", "common")):
            with self.subTest(name=name, role=role):
                shutil.rmtree(self.folder / "world", ignore_errors=True)
                self.passes({**types(name), "world.toml": settings[name],
                             f"entities/{role}/{name}.py": CLASS.format(name),
                             "tests/test_join.py": test.format(name)})

    def test_a_player_that_clients_cannot_hear_of_is_refused(self):
        self.write(types("Avatar", "Ghost"))
        result = self.cellwright("check", "world", "--set", "player=Ghost", status=2)
        self.assertIn("the player, 'Ghost', needs a cell part and a client part", result.stderr)

    def test_cell_scripts_create_entities_as_the_other_engines_do(self):
        self.passes({
            **types("Avatar", "Npc"),
            "defs/Avatar.def": "<root><ClientMethods><greet/></ClientMethods></root>",
            "defs/Npc.def": """<root><Properties>
                <hp> <Type> INT8 </Type> <Flags> CELL_PRIVATE </Flags> </hp>
            </Properties></root>""",
            "entities/cell/Npc.py": """
                import BigWorld
                class Npc(BigWorld.Entity):
                    def __init__(self):
                        self.born_with = self.hp, self.home
            """,
            "tests/test_create.py": """
                import BigWorld, KBEngine, unittest
                from cellwright.testing import Sim
                def test_create():
                    with Sim() as sim:
                        for engine in BigWorld, KBEngine:
                            place = engine.createSpace(), (1, 2, 3), (0, 0, 1)
                            npc = engine.createEntity("Npc", *place, {"hp": 3, "home": "inn"})
                            assert (npc.spaceID, npc.position, npc.direction) == place
                            assert npc.born_with == (3, "inn")
                        for bad in {"hp": "full"}, {4: 4}, {"__class__": 4}:
                            with unittest.TestCase().assertRaises(TypeError):
                                BigWorld.createEntity("Npc", *place, bad)
                        assert len(BigWorld.entities) == 2
                def test_own_client():
                    with Sim() as sim:
                        ann = sim.join("ann")
                        ann.player.ownClient.greet()
                        sim.settle()
                        assert ann.events[-1]["name"] == "greet"
            """,
        })

    def test_a_search_may_name_a_parent_that_is_not_listed(self):
        self.passes({
            **types("Avatar", "Wolf"),
            "defs/Beast.def": "<root/>",
            "defs/Wolf.def": "<root><Parent> Beast </Parent></root>",
            "tests/test_search.py": """
                import unittest
                from cellwright.testing import Sim
                def test_search():
                    with Sim() as sim:
                        one, _, wolf = (sim.spawn(name, (0, 0, 0))
                                        for name in ("Avatar", "Avatar", "Wolf"))
                        assert one.entitiesInRange(5, "Beast") == [wolf]
                        with unittest.TestCase().assertRaisesRegex(ValueError, "no type 'Best'"):
                            one.entitiesInRange(5, "Best")
            """,
        })

    def test_top_level_imports_follow_each_sims_fresh_modules(self):
        test = """
            import helper, ledger
            from ledger import names as logins
            from cellwright.testing import Sim
            def test_each_sim():
                for name in "ann", "bob":
                    with Sim() as sim:
                        sim.join(name, scripts=False)
                    assert ledger.names == logins == helper.logins() == [name]
            def test_without_a_sim():
                import rules
                assert logins == [] and rules.LIMIT == 3
        """
        result = self.passes({
            **types("Avatar"),
            "entities/common/ledger.py": "names = []",
            "entities/common/rules.py": "LIMIT = 3",
            "entities/cell/main.py": "import ledger\ndef onLogin(name): ledger.names.append(name)",
            "tests/helper.py": "import ledger\ndef logins(): return ledger.names",
            "tests/test_one.py": test,
            "tests/test_two.py": test.replace("import helper, ledger", "import ledger, helper"),
            "tests/test_three.py": """
                import helper
                from cellwright.testing import Sim
                def test_through_the_helper_alone():
                    with Sim() as sim:
                        sim.join("cid", scripts=False)
                        assert helper.logins() == ["cid"]
            """,
        })
        self.assertIn("5 passed", result.stdout)

    def test_check_warns_of_callbacks_whose_bodies_never_run(self):
        self.write({
            **types("Avatar"),
            "entities/cell/main.py": "async def onStart(): yield",
            "entities/cell/Avatar.py": """
                import cellwright
                class Avatar(cellwright.Entity):
                    def onThink(self): yield 3
                    def onlookers(self): yield self
            """,
        })
        log = self.cellwright("check", "world").stderr
        self.assertIn("main.py:1: warning: nothing will run the body of onStart", log)
        self.assertIn("Avatar.py:3: warning: nothing will run the body of onThink", log)
        self.assertNotIn("onlookers", log)

    def test_check_refuses_an_async_hook_whose_result_is_needed_at_once(self):
        self.write({**types("Avatar"), "entities/cell/main.py": "async def onLogin(name): pass"})
        log = self.cellwright("check", "world", status=1).stderr
        self.assertIn("main.py:1: error: onLogin cannot be async", log)

    def test_a_missing_resource_is_reported_with_its_entity(self):
        result = self.passes({
            **types("Avatar"),
            "entities/client/Avatar.py": """
                import cellwright
                class Avatar(cellwright.Entity):
                    def prerequisites(self): return ["hat.glb"]
            """,
            "tests/test_join.py": """
                from cellwright.testing import Sim
                def test_join():
                    Sim().join("ann")
            """,
        })
        self.assertIn('ann: Avatar 1: cannot load "hat.glb"', result.stderr)
