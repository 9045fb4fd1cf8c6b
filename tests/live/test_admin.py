"""The admin listener: health, metrics and its guards; and the server's log."""

import json
import re
import socket
import stat
import subprocess

from harness import ROOT, TIMEOUT
from operating import OperatingTest, parse_metrics
from serving import WORLD, wait_for_log

BUSY_ROCK = {"entities/cell/Rock.py": """
    import time
    import cellwright

    class Rock(cellwright.Entity):
        alwaysActive = True

        def onSpawn(self):
            self.addTimer(0.1)

        def onTimer(self, id, userData):
            time.sleep(0.3)
            raise ValueError("first\\nsecond \\x1b[31m")
"""}

TALKATIVE = {"entities/cell/main.py": """
    import logging
    import sys
    import threading

    print("imported")

    def onStart(space):
        print("two", "words", end="")
        print(' and "quotes"\\n{"level": "error"}')
        print("beware", file=sys.stderr)
        logging.getLogger("shop").warning("%d coins", 3)
        logging.info("plain")
        logging.debug("hidden")
        thread = threading.Thread(target=lambda: 1 / 0)
        thread.start()
        thread.join()
        raise KeyError("lost")
"""}


class Metrics(OperatingTest):
    def test_they_are_valid_and_follow_the_world(self):
        server = self.serve(files=BUSY_ROCK)
        self.assertRegex(server.ready["admin"], r"^127\.0\.0\.1:[1-9]")
        self.assertEqual(self.ask(server, "/healthz"), (200, "ok\n"))
        self.assertEqual(self.ask(server, "/readyz"), (200, "ready\n"))
        self.join(server.ready["game"])
        self.wait_for_metric(server, "script_errors_total", 1)
        self.wait_for_metric(server, "updates_delivered_total", 1)
        _, text = self.ask(server, "/metrics")
        self.assertIn("text/plain; version=0.0.4", self.response.headers["Content-Type"])
        check = subprocess.run(["promtool", "check", "metrics"],
                               input=text, text=True, capture_output=True, timeout=TIMEOUT)
        self.assertEqual((check.returncode, check.stdout + check.stderr), (0, ""))

        metrics = parse_metrics(text)
        self.assertEqual([metrics[name] for name in ("entities", "clients", "script_errors_total")],
                         [2, 1, 1])
        self.assertGreater(min(metrics["sent_bytes_total"], metrics["cache_misses_total"]), 0)
        sums = {name: value for name, value in metrics.items() if "phase_seconds_sum" in name}
        self.assertGreaterEqual(sums['tick_phase_seconds_sum{phase="scripts"}'], 0.3)
        self.assertAlmostEqual(sum(sums.values()), metrics["tick_seconds_sum"], 5)
        counts = {value for name, value in metrics.items() if "_count" in name or "+Inf" in name}
        self.assertEqual(counts, {metrics["ticks_total"]})
        self.assertLess(metrics['tick_seconds_bucket{le="0.25"}'], metrics["ticks_total"])

        page = (ROOT / "docs/operations.md").read_text()
        for name in re.findall(r"`cellwright_(\w+)`", page):
            self.assertIn(f"# TYPE cellwright_{name} ", text)


class Guards(OperatingTest):
    def test_the_token_the_host_and_the_origin(self):
        server = self.serve("--set", "admin.hosts=ops.example")
        self.assertEqual(stat.S_IMODE((self.folder / "data/admin.token").stat().st_mode), 0o600)
        own, body = server.ready["admin"], json.dumps({"words": ["ent_list"]})
        good = {"Authorization": f"Bearer {self.token}"}
        for path, headers, status in [
            ("/console", good, 200),
            (f"/token/{self.token}/console", {}, 200),
            ("/console", {**good, "Origin": f"http://{own}", "Sec-Fetch-Site": "same-origin"}, 200),
            ("/console", {**good, "Host": "OPS.example:80"}, 200),
            ("/unknown", good, 404),
            ("/metrics", good, 405),
            ("/console", {}, 401),
            ("/unknown", {}, 401),
            ("/console", {"Authorization": "Bearer "}, 401),
            ("/console", {"Authorization": f"Bearer {self.token[:-1]}"}, 401),
            ("/console", {"Authorization": f"Bearer {self.token}0"}, 401),
            ("/console", {"Authorization": "Bearer " + "x" * 1000}, 401),
            ("/token//console", {}, 401),
            ("/console", {**good, "Origin": "http://other.example"}, 403),
            ("/console", {**good, "Origin": f"http://{server.ready['game']}"}, 403),
            ("/console", {**good, "Sec-Fetch-Site": "same-site"}, 403),
            ("/console", {**good, "Host": "rebound.example"}, 403),
            ("/console", {**good, "Host": "127.0.0.1.rebound.example"}, 403),
        ]:
            self.assertEqual(self.ask(server, path, body, **headers)[0], status, (path, headers))
        self.assertEqual(self.ask(server, "/metrics", Host="rebound.example")[0], 403)
        self.assertEqual(self.ask(server, "/metrics", Sec_Fetch_Site="cross-site")[0], 403)
        self.assertEqual(self.ask(server, "/console", **good)[0], 405)
        for bad in "", "[", "[" * 100_000, '{"words": [1]}', b"\xff":
            self.assertEqual(self.ask(server, "/console", bad, **good)[0], 400)
        self.assertEqual(server.stderr.count("console: ent_list"), 4)
        self.assertNotIn(self.token, server.stderr)
        self.shut_down(server)

    def test_an_operators_own_token_and_a_bad_one(self):
        self.write(WORLD)
        path = self.write({"admin.token": "short"}, under="data") / "admin.token"
        for mode, expected in (0o644, "chmod it to 600"), (0o600, "must be one word"):
            path.chmod(mode)
            result = self.cellwright("serve", "world", "--listen", "127.0.0.1:0", status=1)
            self.assertRegex(result.stderr, f"admin.token: .*{expected}")
        path.write_bytes(b"\xef\xbb\xbf  a-token-of-my-very-own\r\n")
        server = self.serve()
        status, _ = self.ask(server, "/console", '{"words": ["help"]}',
                             Authorization="Bearer a-token-of-my-very-own")
        self.assertEqual(status, 200)

    def test_a_taken_port_that_the_environment_names(self):
        self.write(WORLD)
        port = self.enterContext(socket.create_server(("127.0.0.1", 0))).getsockname()[1]
        result = self.cellwright("serve", "world", status=1, environment={
            "CELLWRIGHT_LISTEN": "127.0.0.1:0", "CELLWRIGHT_ADMIN": f"127.0.0.1:{port}"})
        self.assertIn(f"cannot listen on 127.0.0.1:{port}", result.stderr)
        self.assertNotIn("onStop ran", result.stderr)


class Logs(OperatingTest):
    def test_every_line_is_json(self):
        server = self.serve("--set", "log.format=json", "--set", "assets=missing",
                            files=TALKATIVE)
        self.assertEqual(server.stop(), 0)
        entries = [json.loads(line) for line in server.stderr.splitlines()]
        for entry in entries:
            self.assertRegex(entry["time"], r"^\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d\.\d{3}Z$")
        said = [(entry["level"], entry["message"]) for entry in entries]
        for expected in [("info", "imported"), ("warning", "beware"), ("info", "root: plain"),
                         ("info", 'two words and "quotes"\n{"level": "error"}'),
                         ("warning", "shop: 3 coins")]:
            self.assertIn(expected, said)
        thread, start = (message for level, message in said if level == "error")
        self.assertRegex(thread, "(?s)^a thread failed\nTraceback.*ZeroDivisionError")
        self.assertRegex(start, "(?s)^main: onStart failed\nTraceback.*\nKeyError: 'lost'$")
        self.assertIn("the folder of assets", server.stderr)
        self.assertNotIn("hidden", server.stderr)

    def test_a_server_that_cannot_start_says_why_in_json(self):
        self.write({**WORLD, "file": ""})
        self.write({"defs/entities.xml": "<root>"}, under="broken")
        taken = self.enterContext(socket.create_server(("127.0.0.1", 0))).getsockname()[1]
        variables = {"CELLWRIGHT_LOG_FORMAT": "json", "CELLWRIGHT_LISTEN": "127.0.0.1:0"}
        for arguments, status, cause in [
            (["broken"], 1, "entities.xml"),
            (["world", "--admin", f"127.0.0.1:{taken}"], 1, "cannot listen"),
            (["world", "--admin", "127.0.0.1:x"], 2, "--admin"),
            (["world", "--data", "world/file"], 1, "world/file"),
            (["world", "--role", "cell"], 2, "cluster.nats"),
            (["world", "--set", "accounts.token_keys=none"], 1, "token_keys"),
            (["world", "--set", "tick_rate=fast"], 2, "tick_rate"),
        ]:
            result = self.cellwright("serve", *arguments, status=status, environment=variables)
            [entry] = map(json.loads, result.stderr.splitlines())
            self.assertEqual(entry["level"], "error")
            self.assertIn(cause, entry["message"])

    def test_text_at_a_level(self):
        server = self.serve("--set", "log.level=warning", files=TALKATIVE)
        wait_for_log(server, "warning: shop: 3 coins\n")
        self.assertEqual(server.stop(), 0)
        self.assertNotIn("info:", server.stderr)
        self.assertIn("imported\n", server.stderr)
