"""Starting and stopping `serve`, and what it survives."""

import signal
import socket
import stat

from serving import WORLD, ServingTest, asking, next_event, wait_for_log


class StartUp(ServingTest):
    def failure(self, files, listen="127.0.0.1:0"):
        """The one message of a server that does not start."""
        self.write({**WORLD, **files})
        result = self.cellwright("serve", "world", "--listen", listen, "--json", status=1)
        self.assertEqual(result.stdout, "")
        messages = [line for line in result.stderr.splitlines() if not line.startswith(" ")]
        self.assertEqual(len(messages), 1, result.stderr)
        return messages[0]

    def test_the_key_lasts_and_is_its_owners_alone(self):
        first = self.serve("--data", "state")
        self.assertEqual(first.ready.keys(), {"ready", "game", "admin", "key"})
        key = first.ready["key"]
        self.assertEqual(self.cellwright("key", "--data", "state").stdout, key + "\n")
        self.assertEqual(stat.S_IMODE((self.folder / "state/server.key").stat().st_mode), 0o600)
        self.shut_down(first)
        second = self.serve("--data", "state")
        self.assertEqual(second.ready["key"], key)
        self.join(second.ready["game"], "--key", key)

    def test_a_taken_port(self):
        with socket.socket(type=socket.SOCK_DGRAM) as taken:
            taken.bind(("127.0.0.1", 0))
            address = f"127.0.0.1:{taken.getsockname()[1]}"
            self.assertIn(f"{address}: the port is already in use", self.failure({}, address))

    def test_a_syntax_error(self):
        message = self.failure({"entities/cell/Rock.py": "import cellwright\nclass Rock(:\n"})
        self.assertRegex(message, r"entities/cell/Rock\.py:2: error: .*[Ss]yntax")

    def test_a_broken_definition(self):
        message = self.failure({"defs/Rock.def": """
            <root> <Properties>
                <mass> <Type> FLAOT </Type> <Flags> ALL_CLIENTS </Flags> </mass>
            </Properties> </root>
        """})
        self.assertRegex(message, r"defs/Rock\.def:2: error: .*FLAOT")

    def test_a_bad_admin_address(self):
        result = self.cellwright("serve", "world", "--listen", "127.0.0.1:0",
                                 "--admin", "127.0.0.1:70000", status=2)
        self.assertIn("--admin: ", result.stderr)


class ShutDown(ServingTest):
    def check_signal(self, number):
        server = self.serve()
        clients = [self.join(server.ready["game"], "--name", name) for name in ("ann", "bob")]
        counters = self.shut_down(server, number)
        self.assertEqual((counters["logins"], counters["players"]), (2, 0))
        ran = [line for line in server.stderr.splitlines() if "ran" in line.split()]
        self.assertCountEqual(ran[:-1], ["onLogout ran for ann", "onLogout ran for bob"])
        self.assertEqual(ran[-1], "onStop ran")
        for client in clients:
            self.assertEqual(client.wait(), 1)
            self.assertIn("disconnected: the server is shutting down", client.stderr)

    def test_sigint(self):
        self.check_signal(signal.SIGINT)

    def test_sigterm(self):
        self.check_signal(signal.SIGTERM)

    def test_a_client_that_has_died_does_not_hold_the_server_up(self):
        server = self.serve()
        self.join(server.ready["game"]).stop(signal.SIGKILL)
        self.shut_down(server)
        self.assertRegex(server.stderr, "onLogout ran for guest\nonStop ran\n")


class BadScripts(ServingTest):
    def survive(self, statement, *arguments):
        """Runs it in an exposed method, and returns the log about that call."""
        server = self.serve(*arguments, files={
            **asking("'bad'", "'good'"),
            "entities/cell/Avatar.py": f"""
                import sys
                import cellwright

                class Avatar(cellwright.Entity):
                    def ask(self, callerID, text):
                        if text == "bad":
                            {statement}
                        self.client.answer(text)
            """})
        client = self.join(server.ready["game"])
        self.assertEqual(next_event(client, event="call")["value"], ["good"])
        self.shut_down(server)
        self.assertIn(f"error: Avatar {client.player}: ask failed", server.stderr)
        self.assertRegex(server.stderr, r'Traceback.*\n.*cell/Avatar\.py", line 7, in ask')
        return server.stderr

    def test_an_exception(self):
        self.assertIn("ZeroDivisionError", self.survive("1 / 0"))

    def test_sys_exit(self):
        self.assertIn("SystemExit", self.survive("sys.exit(3)"))

    def test_a_runaway_callback(self):
        log = self.survive("while True: text = text.upper()", "--set", "script.time_limit=0.5")
        self.assertIn("ScriptTimeout", log)

    def test_a_missing_or_escaping_resource_is_reported_and_the_entity_enters(self):
        server = self.serve(files={
            "assets/rock.obj": "v 0 0 0",
            "secret.txt": "not an asset",
            "entities/cell/Rock.py": "import cellwright\nclass Rock(cellwright.Entity): pass",
            "entities/client/Rock.py": """
                import cellwright

                class Rock(cellwright.Entity):
                    def prerequisites(self):
                        return ["rock.obj", "moss.png", "../secret.txt"]

                    def onEnterWorld(self, resources):
                        print("entered with", list(resources))
            """})
        client = self.start("client", "world", "--connect", server.ready["game"], "--json")
        rock = next_event(client, event="enter", type="Rock")["id"]
        wait_for_log(client, "entered with ['rock.obj']")
        self.assertRegex(client.stderr, rf'Rock {rock}: cannot load "moss.png": .*no such file')
        self.assertRegex(client.stderr, rf'Rock {rock}: cannot load "../secret.txt": .*escapes')
        self.assertEqual(client.stop(), 0, client.stderr)
