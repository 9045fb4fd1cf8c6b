"""Base scripts under `check` and `serve`."""

from serving import WORLD, ServingTest, asking, next_event, wait_for_log

PROXY = """
    import cellwright

    class Avatar(cellwright.Proxy):
        def onGetCell(self):
            self.cell.ask("from the base")

        def onDestroy(self):
            print(f"the base part of {self.loginName} ended")
"""


class BaseScripts(ServingTest):
    def problems(self, script):
        self.write({**WORLD, "entities/base/Avatar.py": script})
        return self.cellwright("check", "world", status=1).stderr

    def test_check_wants_the_player_to_be_a_proxy(self):
        self.assertRegex(self.problems(PROXY.replace("Proxy", "Entity")),
                         r"base/Avatar\.py: error: .*must derive from cellwright\.Proxy")

    def test_a_served_world_runs_them_until_it_stops(self):
        server = self.serve(files={
            **asking(),
            "entities/base/Avatar.py": PROXY,
            "entities/base/main.py": "def onStop(): print('the base stopped')",
        })
        client = self.join(server.ready["game"], "--name", "ann")
        self.assertEqual(next_event(client, event="call")["value"], ["FROM THE BASE"])
        self.assertEqual(self.shut_down(server)["base_entities"], 0)
        wait_for_log(server, "onStop ran")
        self.assertRegex(server.stderr, r"(?s)base part of ann ended.*base stopped.*onStop ran")
        self.assertNotIn("Traceback", server.stderr)
