"""What scripts get from the rest of Python: packages, logging and a debugger."""

import re
import socket
import subprocess
import sys
import time
from unittest import mock

from debug_client import DebugClient
from harness import ENVIRONMENT, TIMEOUT, LiveTest

PACKAGES = "lib/python3.11/site-packages"
ROLES = ("cell", "base", "client")
NO_ENVIRONMENT = {"VIRTUAL_ENV": ""}


class Packages(LiveTest):
    def setUp(self):
        super().setUp()
        script = "import dice\nprint('{} has', dice.NAME)\n"
        self.world = self.new_world(
            {f"entities/{role}/main.py": script.format(role) for role in ROLES})

    def environment(self, path):
        subprocess.run([sys.executable, "-m", "venv", "--without-pip", self.folder / path],
                       check=True)
        return self.write({f"{PACKAGES}/dice/__init__.py": f"NAME = {path!r}",
                           f"{PACKAGES}/dice/py.typed": ""}, under=path)

    def assert_each_role_has(self, path, *arguments, environment=NO_ENVIRONMENT):
        result = self.cellwright("test", "world", "-k", "cached", *arguments,
                                 environment=environment)
        for role in ROLES:
            self.assertIn(f"{role} has {path}\n", result.stderr)
        return result

    def test_the_setting_comes_first_and_the_worlds_own_last(self):
        result = self.cellwright("check", "world", status=1, environment=NO_ENVIRONMENT)
        self.assertIn("No module named 'dice'", result.stderr)
        self.environment("world/.venv")
        self.assert_each_role_has("world/.venv")
        active = {"VIRTUAL_ENV": str(self.environment("active"))}
        self.assert_each_role_has("active", environment=active)
        self.environment("world/chosen")
        self.assert_each_role_has("world/chosen", "--set", "script.venv=chosen", environment=active)

    def test_an_editable_install_is_followed_and_hides_the_systems_package(self):
        source = self.write({"dice.py": "from debugpy import NAME",
                             "debugpy.py": "NAME = 'source'"}, under="source")
        self.write({f".venv/{PACKAGES}/dice.pth": str(source)})
        self.assert_each_role_has("source")

    def test_one_for_another_python_is_named(self):
        other = self.write({"lib/python3.12/site-packages/dice.py": ""}, under="other")
        self.environment("world/.venv")
        cause = "other is for Python 3.12, and scripts run on 3.11"
        result = self.assert_each_role_has("world/.venv", environment={"VIRTUAL_ENV": str(other)})
        self.assertIn(cause, result.stderr)
        for value, message in ("../other", cause), ("typo", "typo is no virtual environment"):
            result = self.cellwright("test", "world", "--set", f"script.venv={value}", status=1)
            self.assertIn(message, result.stderr)

    def test_mypy_sees_them(self):
        self.environment("world/.venv")
        self.write({"entities/cell/main.py": "import dice\ncount: int = dice.NAME\n"})
        result = self.cellwright("check", "world", "--types", status=1, environment={
            **NO_ENVIRONMENT, "MYPY_CACHE_DIR": str(self.folder / "cache")})
        self.assertEqual(re.findall(r"error: .*\[(.*)\]", result.stderr), ["assignment"])


class Logging(LiveTest):
    def test_each_role_logs_in_a_test_and_for_real(self):
        script = "import logging\nlogging.getLogger('shop').warning('from the %s', {!r})\n"
        self.new_world({f"entities/{role}/main.py": script.format(role) for role in ROLES})
        tested = self.cellwright("test", "world", "-k", "cached").stderr
        server = self.start("serve", "world", "--listen", "127.0.0.1:0", "--json")
        address = server.read_json()["game"]
        client = self.cellwright("client", "world", "--connect", address, "--name", "ann",
                                 "--seconds", 1.5)
        for role in ROLES:
            self.assertIn(f"from the {role}", tested)
        self.assertIn("shop: from the cell", server.stderr)
        self.assertIn("shop: from the base", server.stderr)
        self.assertIn("from the client", client.stderr)


class Debugger(LiveTest):
    LIMIT = 0.05

    def setUp(self):
        super().setUp()
        # The debugger's compiled tracer leaks objects, which the sanitizer would report.
        self.enterContext(mock.patch.dict(ENVIRONMENT, PYDEVD_USE_CYTHON="NO"))
        self.world = self.new_world({
            "entities/base/main.py": "",
            "entities/cell/Avatar.py": """
                import cellwright

                class Avatar(cellwright.Entity):
                    def onSpawn(self):
                        secret = len(self.loginName) * 14
                        self.doorsOpened = secret
                        print("went on with", self.doorsOpened)
                """})

    def attach(self, *arguments):
        process = self.start(*arguments, "--debug", 0, "--set", f"script.time_limit={self.LIMIT}")
        deadline = time.monotonic() + TIMEOUT
        while not (found := re.search(r"at 127\.0\.0\.1:(\d+)\n", process.stderr)):
            self.assertTrue(time.monotonic() < deadline and process.popen.poll() is None,
                            process.stderr)
            time.sleep(0.05)
        debugger = DebugClient(int(found[1]))
        self.addCleanup(debugger.close)
        debugger.attach(self.world / "entities/cell/Avatar.py", 6)
        return process, debugger

    def stop_and_go_on(self, debugger):
        thread, frame = debugger.wait_for_stop()
        self.assertEqual((frame["name"], frame["line"]), ("onSpawn", 6))
        time.sleep(10 * self.LIMIT)
        self.assertEqual(debugger.evaluate(frame, "secret, self.doorsOpened"), "(42, 0)")
        debugger.ask("continue", threadId=thread)

    def test_in_a_test(self):
        process, debugger = self.attach("test", "world", "-k", "cached")
        self.stop_and_go_on(debugger)
        self.assertEqual(process.wait(), 0, process.stderr)
        self.assertIn("went on with 42", process.stderr)

    def test_in_a_server(self):
        for waiting in [], ["--debug-wait"]:
            server, debugger = self.attach("serve", "world", "--listen", "127.0.0.1:0", "--json",
                                           *waiting)
            client = self.start("client", "world", "--connect", server.read_json()["game"],
                                "--name", "ann", "--json")
            self.stop_and_go_on(debugger)
            client.read_json()
            self.assertEqual((client.stop(), server.stop()), (0, 0), server.stderr)
            self.assertIn("went on with 42", server.stderr)
            self.assertNotIn("ScriptTimeout", server.stderr)

    def test_waiting_needs_a_port(self):
        result = self.cellwright("serve", "world", "--debug-wait", status=2)
        self.assertIn("--debug-wait needs --debug PORT", result.stderr)

    def test_a_port_that_is_taken(self):
        with socket.create_server(("127.0.0.1", 0)) as taken:
            port = taken.getsockname()[1]
            result = self.cellwright("test", "world", "--debug", port, status=1)
        self.assertIn(f"cannot listen on 127.0.0.1:{port}", result.stderr)
