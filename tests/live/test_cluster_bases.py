"""Real bases and gateways that are lost or drained, and a cluster's start, ids and accounts."""

import re

from clustering import ClusterTest
from serving import next_event, wait_for_log, wait_until

COUNTER = {
    "defs/entities.xml": "<root> <Avatar/> </root>",
    "defs/Avatar.def": """
        <root>
            <Properties> <beats> <Type> INT32 </Type> <Flags> BASE </Flags> </beats> </Properties>
            <ClientMethods> <beat> <Arg> INT32 </Arg> <Arg> UNICODE </Arg> </beat> </ClientMethods>
            <CellMethods> <relay> <Arg> INT32 </Arg> <Arg> UNICODE </Arg> </relay> </CellMethods>
        </root>
    """,
    "entities/base/Avatar.py": """
        import os
        import cellwright

        class Avatar(cellwright.Proxy):
            def onGetCell(self):
                self.notes = {"name": self.loginName}
                self.addTimer(0.1, 0.1)

            def onTimer(self, timer, argument):
                self.beats += 1
                self.cell.relay(self.beats, f"{self.notes['name']} on {os.getpid()}")
    """,
    "entities/cell/Avatar.py": """
        import cellwright

        class Avatar(cellwright.Entity):
            def relay(self, beats, text):
                if self.client:  # a last beat may come after the logout
                    self.client.beat(beats, text)
    """,
}
MAKER = {
    "defs/entities.xml": "<root> <Avatar/> <Rock/> </root>",
    "defs/Avatar.def": "<root/>",
    "defs/Rock.def": """
        <root> <Properties>
            <moss> <Type> INT32 </Type> <Flags> CELL_PRIVATE </Flags>
                <Persistent> true </Persistent> </moss>
        </Properties> </root>
    """,
    "entities/cell/main.py": """
        import os
        import cellwright
        from cellwright import console

        def onStart(space):
            if os.path.exists("doom"):
                os.remove("doom")
                os.kill(os.getpid(), 9)
            print("rock", cellwright.spawn("Rock", (900, 0, 0)).id)

        @console.command
        def keep():
            cellwright.spawn("Rock", (0, 0, 0)).writeToDB(autoLoad=True)

        @console.command
        def churn():
            ids = []
            for _ in range(40_000):
                ids.append((rock := cellwright.spawn("Rock", (0, 0, 0))).id)
                rock.destroy()
            return console.Result("", ids)
    """,
}


class Bases(ClusterTest):
    def beat(self, client):
        return next_event(client, event="call")["value"]

    def beats_until_on(self, client, base):
        beats = []

        def is_there():
            beats.append((value := self.beat(client))[0])
            return value[1] == f"ann on {base.popen.pid}"

        wait_until(is_there, lambda: base.stderr)
        return beats

    def test_a_proxy_outlives_a_lost_base_a_drained_one_and_a_drained_gateway(self):
        self.write({"world.toml": "", **COUNTER}, under="world")
        key = self.cellwright("key", "--data", "shared").stdout.strip()
        _, first = self.add("cell", "base")
        gateways = self.add("gateway", "gateway", arguments=["--key-file", "shared/server.key"])
        client = self.join(",".join(each.ready["game"] for each in gateways), "--key", key,
                           "--name", "ann")
        while self.beat(client)[0] < 25:
            pass
        [second] = self.add("base")
        first.popen.kill()
        restored = self.beats_until_on(client, second)[-1]
        self.assertGreater(restored, 1)

        [third] = self.add("base")
        self.assertEqual(second.stop(), 0, second.stderr)
        beats = self.beats_until_on(client, third)
        self.assertEqual(beats, list(range(restored + 1, restored + 1 + len(beats))))

        self.assertEqual(gateways[0].stop(), 0, gateways[0].stderr)
        self.assertEqual(self.metrics(gateways[1])["resumed_total"], 1)
        self.assertEqual(gateways[1].stop(), 0, gateways[1].stderr)
        wait_for_log(client, "disconnected: the server is shutting down")
        for member in self.members:
            self.assertNotIn("error", member.stderr)


class Founding(ClusterTest):
    def setUp(self):
        super().setUp()
        self.write({"world.toml": "", **MAKER}, under="world")
        self.settings.update({"cluster.least_load": 1000, "script.time_limit": 60})

    def test_a_founder_that_dies_as_it_starts_leaves_that_to_the_next(self):
        [cell] = self.add("cell")
        self.console("--data", cell.data, "keep")
        self.assertEqual(cell.stop(), 0, cell.stderr)
        self.write({"doom": ""}, under=".")
        self.assertEqual(self.start(*self.arguments("cell")).wait(), -9)
        [cell] = self.add("cell")
        wait_for_log(cell, "rock")
        self.wait_for_gauge(cell, "entities", 2)

    def test_ids_that_come_round_again_pass_over_those_in_use_on_another_cell(self):
        west, east = self.add("cell", "cell")
        self.wait_for_gauge(east, "entities", 1)
        rock = int(re.search(r"rock (\d+)", west.stderr)[1])
        for taken in (3 << 29, (1 << 31) - 4096):
            self.sql(f"UPDATE cw_ids SET taken = {taken} WHERE kind = 0")
            ids = self.console_data("--data", west.data, "churn")
            self.wait_for_metric(east, "cluster_tick", self.metrics(west)["cluster_tick"] + 5)
            self.wait_for_metric(west, "cluster_tick", self.metrics(east)["cluster_tick"] + 5)
        self.assertTrue(0 < rock < ids[-1] < ids[0])
        self.assertNotIn(rock, set(ids))


class Accounts(ClusterTest):
    def test_a_reset_on_a_cell_opens_a_name_that_a_gateway_has_throttled(self):
        self.write({"world.toml": "", **MAKER}, under="world")
        cell, gateway = self.add("cell", "gateway")
        address = gateway.ready["game"]
        self.console("--data", cell.data, "account_create", "ann", "forgotten")
        refusals = [self.refusal(address, "--name", "ann", "--password", "a guess")
                    for _ in range(6)]
        self.assertIn("too many failed logins", refusals[-1])
        self.console("--data", cell.data, "account_reset", "ann", "remembered")
        self.join(address, "--name", "ann", "--password", "remembered")
