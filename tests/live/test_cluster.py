"""Real members, on real NATS and PostgreSQL."""

import pathlib
import re
import signal
import subprocess

from clustering import LEASE, ClusterTest, Nats, Tap
from harness import ROOT, LiveTest
from postgres import Postgres
from serving import next_event, wait_for_log, wait_until

ROCKS = 40
WORLD = {
    "defs/entities.xml": "<root> <Avatar/> <Rock/> <Mill/> </root>",
    "defs/Avatar.def": """
        <root>
            <Volatile> <position/> </Volatile>
            <Properties>
                <steps> <Type> INT32 </Type> <Flags> CELL_PRIVATE </Flags> </steps>
            </Properties>
            <ClientMethods> <stepped> <Arg> INT32 </Arg> </stepped> </ClientMethods>
        </root>
    """,
    "defs/Rock.def": "<root> <Volatile> <position/> </Volatile> </root>",
    "defs/Mill.def": """
        <root> <Properties>
            <turns> <Type> INT32 </Type> <Flags> CELL_PRIVATE </Flags>
                <Persistent> true </Persistent> </turns>
        </Properties> </root>
    """,
    "entities/cell/main.py": f"""
        import cellwright

        def onStart(space):
            print("onStart ran")
            for number in range({ROCKS}):
                cellwright.spawn("Rock", (number * 10 - 195, 0, number % 2 * 100 - 50))
            for x in (-100, 100):
                cellwright.spawn("Mill", (x, 0, 50))

        def onStop():
            print("onStop ran")
    """,
    "entities/cell/Avatar.py": """
        import cellwright

        class Avatar(cellwright.Entity):
            def __init__(self):
                super().__init__()
                self.addTimer(0.1, 0.1)

            def onTimer(self, timer, argument):
                self.steps += 1
                self.position = (abs(self.steps % 20 - 10) * 6 - 30, 0, 30)
                self.client.stepped(self.steps)
    """,
    "entities/cell/Mill.py": """
        import cellwright

        class Mill(cellwright.Entity):
            def __init__(self):
                super().__init__()
                self.addTimer(0.1, 0.1)

            def onTimer(self, timer, argument):
                self.turns += 1
                self.writeToDB()
    """,
}
# Each write notes the member whose transaction made it.
AUDIT = """
    CREATE TABLE audit (writer TEXT);
    CREATE FUNCTION note() RETURNS trigger LANGUAGE plpgsql AS
        'BEGIN INSERT INTO audit VALUES (current_setting(''application_name'')); RETURN NULL; END';
    CREATE TRIGGER note AFTER INSERT OR UPDATE ON cw_entities FOR EACH ROW EXECUTE FUNCTION note();
    CREATE TRIGGER note AFTER INSERT OR UPDATE ON cw_journal FOR EACH ROW EXECUTE FUNCTION note();
"""


class WalkingTest(ClusterTest):
    def setUp(self):
        super().setUp()
        self.write(WORLD)
        self.settings.update({"cluster.first_border_x": 0, "cluster.least_load": 1000})

    def walker(self, gateway):
        """A client, once it has seen every rock."""
        client = self.join(gateway.ready["game"])
        for _ in range(ROCKS):
            next_event(client, event="enter", type="Rock")
        client.steps = next_event(client, event="call")["value"][0]
        return client

    def walk(self, client, steps):
        """It must hear of each step once and in order, and see nothing come or go."""
        for _ in range(steps):
            while (event := client.read_json())["event"] != "call":
                self.assertNotIn(event["event"], ("enter", "leave", "disconnected"), event)
            client.steps += 1
            self.assertEqual(event["value"], [client.steps])

    def walk_until(self, client, condition):
        wait_until(lambda: self.walk(client, 1) or condition(), lambda: "it never came true")

    def owned(self, cell):
        return self.metrics(cell)["entities"]


class Cluster(WalkingTest):
    def test_a_client_walks_across_cells_while_one_joins_and_one_drains(self):
        first, gateway = self.add("cell", "gateway")
        client = self.walker(gateway)
        [second] = self.add("cell")
        self.walk_until(client, lambda: self.owned(second) >= ROCKS / 2)
        self.assertGreaterEqual(self.owned(first), ROCKS / 2)
        self.walk_until(client, lambda: self.metrics(first)["handovers_total"] >= 2)

        self.assertIn("left the cluster", self.console("--data", first.data, "drain"))
        self.assertEqual(first.wait(), 0, first.stderr)
        self.walk_until(client, lambda: self.metrics(gateway)["cluster_members"] == 2)
        self.assertEqual(self.owned(second), ROCKS + 3)

        [third] = self.add("cell")
        self.assertEqual(second.stop(), 0, second.stderr)
        self.walk(client, 30)
        self.assertEqual(self.owned(third), ROCKS + 3)
        self.assertGreater(self.metrics(third)["cluster_load"], 0)
        for member in (third, gateway):
            check = subprocess.run(["promtool", "check", "metrics"], capture_output=True,
                                   input=self.ask(member, "/metrics")[1], text=True)
            self.assertEqual(check.returncode, 0, check.stderr)
        self.assertEqual(self.status_of(gateway)["cluster_dismissals"], 0)

        gateway.popen.send_signal(signal.SIGTERM)
        self.assertEqual((third.stop(), gateway.wait()), (0, 0), third.stderr + gateway.stderr)
        logs = [member.stderr for member in (first, second, third)]
        self.assertEqual([log.count("onStart ran") for log in logs], [1, 0, 0])
        self.assertEqual([log.count("onStop ran") for log in logs], [0, 0, 1])
        for log in (*logs, gateway.stderr):
            self.assertNotIn("error", log)
        wait_for_log(self.add("cell")[0], "onStart ran")

    def test_restarts_of_both_services_lose_nothing_and_dismiss_nobody(self):
        *cells, gateway = self.add("cell", "cell", "gateway")
        client = self.walker(gateway)
        for service in (self.nats, self.postgres):
            service.stop()
            try:
                for member in self.members:
                    self.wait_for_readiness(member, 503)
            finally:
                service.start()
            handovers = self.metrics(cells[0])["handovers_total"]
            self.walk_until(
                client, lambda: self.metrics(cells[0])["handovers_total"] >= handovers + 2)
        for member in self.members:
            self.wait_for_readiness(member, 200)
            metrics = self.metrics(member)
            self.assertEqual(metrics["cluster_members"], 3)
            self.assertGreaterEqual(metrics["nats_disconnections_total"], 1)
            self.assertGreaterEqual(metrics["lease_pauses_total"], 1)
        wait_until(lambda: sum(map(self.owned, cells)) == ROCKS + 3, lambda: "entities were lost")

    def test_a_member_that_was_stopped_past_its_lease_neither_writes_nor_speaks(self):
        sleeper, survivor = self.add("cell", "cell")
        tap = Tap(self.nats)
        self.addCleanup(tap.close)
        self.sql(AUDIT)
        writes = f"SELECT count(*) FROM audit WHERE writer = 'cellwright member {sleeper.id}'"
        wait_until(lambda: sleeper.id in tap.senders and int(self.sql(writes)), lambda: "silence")

        self.freeze(sleeper)
        self.wait_for_gauge(survivor, "cluster_members", 1)
        before = tap.senders.count(sleeper.id), self.sql(writes)
        # It wakes where nothing can tell it of its dismissal, so only its own clock holds it back.
        self.postgres.stop()
        try:
            self.thaw(sleeper)
            self.wait_for_metric(sleeper, "lease_failures_total", 4)
        finally:
            self.postgres.start()
        self.assertEqual(sleeper.wait(), 1)
        self.assertIn("this member is out of the cluster", sleeper.stderr)
        self.assertNotIn("onStop ran", sleeper.stderr)
        self.assertEqual((tap.senders.count(sleeper.id), self.sql(writes)), before)

    def test_a_client_outlives_its_cell_and_then_its_gateway(self):
        key = self.cellwright("key", "--data", "shared").stdout.strip()
        cells = self.add("cell", "cell")
        gateways = self.add("gateway", "gateway", arguments=["--key-file", "shared/server.key"])
        client = self.join(", ".join(each.ready["game"] for each in gateways), "--key", key)
        for _ in range(ROCKS):
            next_event(client, event="enter", type="Rock")
        for victim, survivor, counter in [
            (cells[0], cells[1], "restored_total"), (gateways[0], gateways[1], "resumed_total"),
        ]:
            victim.popen.kill()
            wait_until(lambda: self.metrics(survivor)[counter], lambda: survivor.stderr)
            info = self.console("--data", cells[1].data, "ent_info", str(client.player))
            newest = int(re.search(r"steps\D+(\d+)", info)[1])
            while (event := client.read_json()).get("value", [0])[0] < newest + 20:
                self.assertEqual(event["event"], "call", event)
        self.assertEqual(self.owned(cells[1]), ROCKS + 3)

    def test_gateways_share_a_key_and_what_does_not_fit_is_refused(self):
        key = self.cellwright("key", "--data", "shared").stdout.strip()
        self.add("cell")
        gateways = self.add("gateway", "gateway", arguments=["--key-file", "shared/server.key"])
        for number, gateway in enumerate(gateways):
            self.join(gateway.ready["game"], "--key", key, "--name", f"guest{number}")

        for role, settings, status, expected in [
            ("all", {}, 2, "--role gateway, base or cell"),
            ("cell", {"cluster.nats": ""}, 2, "needs cluster.nats"),
            ("cell", {"store.url": ""}, 2, "needs store.url"),
            ("base", {}, 2, "no base scripts"),
            ("shell", {}, 2, "--role"),
            ("cell", {"tick_rate": 20}, 1, "another tick_rate"),
            ("all", {"cluster.nats": ""}, 1, "another server is using this database"),
        ]:
            with self.subTest(expected):
                result = self.cellwright(*self.arguments(role, settings), status=status)
                self.assertIn(expected, result.stderr)
        self.write({"defs/Rock.def": WORLD["defs/Mill.def"]})
        result = self.cellwright(*self.arguments("cell"), status=1)
        self.assertIn("runs with other entity definitions", result.stderr)


def is_running(process):
    try:
        return pathlib.Path(f"/proc/{process}/stat").read_text().rpartition(") ")[2][0] != "Z"
    except (FileNotFoundError, ProcessLookupError):
        return False


class Demo(LiveTest):
    def start_demo(self, world, *arguments):
        """Once it runs: the demo, the command line of each process it has started, its folder."""
        demo = self.start("demo", world, "--count", 4, f"--set=cluster.lease_seconds={LEASE}",
                          *arguments)
        demo.heading = demo.read_line()
        own = pathlib.Path(f"/proc/{demo.popen.pid}/task/{demo.popen.pid}/children").read_text()
        children = {each: pathlib.Path(f"/proc/{each}/cmdline").read_text() for each in own.split()}
        folder = pathlib.Path(re.search(r"\0([^\0]+)/own/", "".join(children.values()))[1])
        self.assertTrue(folder.is_dir())
        return demo, children, folder

    def test_the_town_runs_on_four_cells_and_ctrl_c_leaves_nothing_behind(self):
        demo, children, folder = self.start_demo(ROOT, "--cells", 4)
        self.assertIn("a cluster of 4 cells", demo.heading)
        self.assertEqual(sum("--role\0cell" in each for each in children.values()), 4)
        busy = r"cells +[1-9]\d*( \+ [1-9]\d*){3} entities, [1-9]\d* ghosts, [1-9]\d* hand-overs"
        wait_until(lambda: re.search(busy, demo.read_line()), lambda: demo.stderr)
        wait_until(lambda: re.search(r" [1-9]\d* active", demo.read_line()), lambda: demo.stderr)
        self.assertEqual(demo.stop(signal.SIGINT), 0, demo.stderr)
        self.assertNotIn("error", demo.stderr)
        self.assertEqual([*filter(is_running, children), folder.exists()], [False])

    def test_a_world_with_a_base_gets_one_and_sigkill_leaves_nothing_behind(self):
        world = self.new_world({"entities/base/main.py": "import cellwright"})
        demo, children, folder = self.start_demo(world, "--cells", 1)
        self.assertEqual(sum("--role\0base" in each for each in children.values()), 1)
        demo.stop(signal.SIGKILL)
        wait_until(lambda: not any(map(is_running, children)) and not folder.exists(),
                   lambda: [*filter(is_running, children), folder])


def certify(folder, name, signer=None):
    """Makes NAME.pem and NAME.key: an authority's, or else one for 127.0.0.1."""
    signing = ["-CA", f"{signer}.pem", "-CAkey", f"{signer}.key", "-addext",
               "basicConstraints=CA:FALSE", "-addext", "subjectAltName=IP:127.0.0.1"]
    subprocess.run(
        ["openssl", "req", "-x509", "-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:P-256",
         "-nodes", "-days", "2", "-subj", f"/CN={name}", "-keyout", f"{name}.key", "-out",
         f"{name}.pem", *(signing if signer else [])],
        cwd=folder, check=True, capture_output=True)


class Secured(WalkingTest):
    PASSWORD = "s3cret-of-nats"

    @classmethod
    def setUpClass(cls):
        cls.postgres = cls.enterClassContext(Postgres(fsync="off"))
        cls.keys = keys = cls.postgres.folder
        for name, signer in [("ca", None), ("stranger", None), ("server", "ca"), ("member", "ca")]:
            certify(keys, name, signer)
        cls.nats = cls.enterClassContext(Nats(f"""
            max_payload: 1024
            authorization {{ user: game, password: "{cls.PASSWORD}" }}
            tls {{ cert_file: "{keys}/server.pem", key_file: "{keys}/server.key",
                   ca_file: "{keys}/ca.pem", verify: true, timeout: 30 }}
        """))
        cls.postgres.require_tls(keys / "server.pem", keys / "server.key", keys / "ca.pem")

    def setUp(self):
        keys = self.keys
        self.postgres.options = (f"?sslmode=verify-full&sslrootcert={keys}/ca.pem"
                                 f"&sslcert={keys}/member.pem&sslkey={keys}/member.key")
        super().setUp()
        self.settings.update({
            "cluster.nats": f"tls://game:{self.PASSWORD}@127.0.0.1:{self.nats.port}",
            "cluster.nats_ca": keys / "ca.pem",
            "cluster.nats_certificate": keys / "member.pem",
            "cluster.nats_key": keys / "member.key",
        })

    def assert_keeps_secrets(self, text):
        self.assertNotIn(self.PASSWORD, text)
        self.assertNotIn(self.postgres.password, text)

    def test_a_cluster_runs_over_tls_with_passwords_and_a_small_payload_limit(self):
        first, second, gateway = self.add("cell", "cell", "gateway")
        client = self.walker(gateway)
        self.nats.stop()
        self.nats.start()
        self.walk_until(client, lambda: self.metrics(first)["handovers_total"] >= 2)
        for member in self.members:
            self.assert_keeps_secrets(member.stderr + self.ask(member, "/metrics")[1])

    def test_each_wrong_credential_is_refused_and_none_is_logged(self):
        nats, store = self.settings["cluster.nats"], self.settings["store.url"]
        for settings, expected in [
            ({"cluster.nats": nats.replace("game:", "game:x")}, "Authentication Violation"),
            ({"cluster.nats": nats.replace("127.0.0.1", "localhost")}, "SSL Error"),
            ({"cluster.nats": f"nats://127.0.0.1:{self.PASSWORD}"}, "cluster.nats"),
            ({"cluster.nats_ca": self.keys / "stranger.pem"}, "SSL Error"),
            ({"cluster.nats_credentials": "absent.creds"}, "cluster.nats_credentials"),
            ({"cluster.nats_ca": "absent.pem"}, "cluster.nats_ca"),
            ({"cluster.nats_certificate": "", "cluster.nats_key": ""}, "cannot connect to NATS"),
            ({"store.url": store.replace("cellwright:", "cellwright:x")}, "authentication failed"),
            ({"store.url": store.replace("ca.pem", "stranger.pem")}, "certificate verify failed"),
            ({"store.url": store.partition("&sslcert")[0]}, "client certificate"),
        ]:
            with self.subTest(settings):
                result = self.cellwright(*self.arguments("cell", settings), status=1)
                self.assertIn(expected, result.stderr)
                self.assert_keeps_secrets(result.stdout + result.stderr)
