"""`cellwright console`, against a real server. The simulator's tests cover each command."""

import json
import os
import pty
import select
import subprocess

from harness import ENVIRONMENT, PROGRAM, TIMEOUT
from operating import OperatingTest
from serving import AVATAR_DEF, WORLD, asking, next_event, wait_for_log

FILES = {
    "entities/cell/main.py": WORLD["entities/cell/main.py"] + """
        from cellwright import console

        @console.command
        def unlock(door: str, phrase: console.Secret):
            return f"{door} takes {len(phrase)} letters"

        @console.command
        def shout():
            return "\\x1b[2Jcleared"

        @console.command
        def spin():
            while True:
                pass
    """,
    "entities/cell/Avatar.py": WORLD["entities/cell/Avatar.py"] + """
            def onMessage(self, text):
                self.client.answer(text)
    """,
}

ON_THE_BASE = {"entities/base/Avatar.py": """
    import cellwright

    class Avatar(cellwright.Proxy):
        autoCell = False

        def onClientEnabled(self):
            self.addTimer(0.1, 0.1)
            raise ValueError("on the base")

        def onTimer(self, id, userData):
            pass

        def onDrain(self, seconds):
            print(seconds, "seconds left")
"""}

# Once the drain's own save is in, every write to a file fails, as on a full disk.
BREAKING_THE_STORE = """
    import resource
    import signal
    import cellwright

    class Avatar(cellwright.Entity):
        def ask(self, callerID, text):
            pass

        def onLogout(self):
            signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
            resource.setrlimit(resource.RLIMIT_FSIZE, (4000, 4000))
            self.story = "the last words"
"""


class Terminal:
    def __init__(self, folder):
        self.descriptor, other = pty.openpty()
        self.popen = subprocess.Popen([PROGRAM, "console"], cwd=folder, start_new_session=True,
                                      env={**ENVIRONMENT, "TERM": "dumb", "INPUTRC": os.devnull},
                                      stdin=other, stdout=other, stderr=other)
        os.close(other)

    def __enter__(self):
        self.type("")
        return self

    def __exit__(self, *_):
        self.popen.kill()
        self.popen.wait()
        os.close(self.descriptor)

    def type(self, keys):
        """Returns what is shown up to the next prompt."""
        os.write(self.descriptor, keys.encode())
        shown = b""
        while not shown.endswith(b"\ncellwright> "):
            assert select.select([self.descriptor], [], [], TIMEOUT)[0], shown
            shown += os.read(self.descriptor, 65536)
        return shown.decode()


class Console(OperatingTest):
    def pipe(self, text, *words):
        return subprocess.run([PROGRAM, "console", *words], cwd=self.folder, env=ENVIRONMENT,
                              input=text, encoding="utf-8", capture_output=True, timeout=TIMEOUT)

    def test_one_command_at_a_time(self):
        story = "\x1b]0;title\x07\x9b\u202e\nAvatar 99"
        server = self.serve("--set", "script.time_limit=0.5",
                            files={**FILES, **asking(ascii(story))})
        ann = self.join(server.ready["game"], "--name", "ann")
        next_event(ann, event="call", name="answer")
        shown = self.console("ent_info", "ann") + self.console("shout")
        self.assertTrue(all(line.isprintable() for line in shown.split("\n")), shown)
        self.assertNotIn("\nAvatar 99", shown)
        self.assertEqual(self.console_data("ent_info", ann.player)["properties"], {"story": story})

        rock = self.console_data("--admin", server.ready["admin"], "spawn", "Rock", "ann")["id"]
        next_event(ann, event="enter", id=rock)
        self.assertEqual(self.console("kill", "Rock"), "removed 2 entities\n")
        next_event(ann, event="leave", id=rock)
        self.assertIn("did you mean 'ent_list'", self.console("ent_lst", status=1))
        self.console("spin", status=1)
        self.assertIn("ScriptTimeout", server.stderr)
        self.assertGreaterEqual(self.console_data("profile", "0.2")["seconds"], 0.2)
        self.console("kick", "ann", "be", "nice")
        wait_for_log(ann, "be nice")
        self.shut_down(server)
        self.assertIn("no server is running", self.console("help", status=1))

    def test_a_pipe_a_secret_and_a_wrong_token(self):
        server = self.serve(files=FILES)
        result = self.pipe("\ufeff# a note\r\n\r\nunlock 'back door' sesame\r\nnonsense\nshout\n")
        self.assertEqual((result.returncode, result.stdout), (1, "back door takes 6 letters\n"))
        self.assertEqual(self.pipe("open sesame\n", "unlock", "gate").stdout,
                         "gate takes 11 letters\n")
        self.assertIn("console: unlock gate '***'", server.stderr)
        self.assertNotIn("sesame", server.stderr)
        (self.folder / "data/admin.token").write_text("x" * 32)
        self.assertIn("answered 401", self.console("help", status=1))

    def test_a_terminal_completes_edits_and_remembers(self):
        self.serve(files=FILES)
        with Terminal(self.folder) as terminal:
            self.assertIn("1 entity", terminal.type("ent_l\tRo\t\n"))
            self.assertIn("takes 6", terminal.type("unlock gate sesame\n"))
            self.assertIn("no command", terminal.type("unlok gate sesame\n"))
            os.write(terminal.descriptor, b"quit\n")
            self.assertEqual(terminal.popen.wait(TIMEOUT), 0)
        self.assertEqual((self.folder / "data/console.history").read_text(), "ent_list Rock \n")
        with Terminal(self.folder) as terminal:
            previous_line, erase_word = "\x10", "\x17"
            self.assertIn("0 entities", terminal.type(f"{previous_line}{erase_word}Avatar\n"))

    def test_drain(self):
        server = self.serve(files={**FILES, **asking()})
        ann = self.join(server.ready["game"], "--name", "ann")
        drain = self.start("console", "--json", "drain", "600", "Back soon.")
        warning = "The server is shutting down in 600 seconds. Back soon."
        next_event(ann, event="call", name="answer", value=[warning])
        self.assertEqual(self.ask(server, "/readyz"), (503, "draining\n"))
        self.assertEqual(self.ask(server, "/healthz")[0], 200)
        self.assertIn("shutting down", self.refusal(server.ready["game"], "--name", "bob"))
        self.assertEqual(self.metrics(server)["clients"], 1)
        ann.stop()
        self.assertTrue(json.loads(drain.read_line())["ok"])
        self.assertIn("onStop ran", server.stderr)
        self.assertEqual((drain.wait(), server.wait()), (0, 0))

        self.serve(files=FILES)
        self.console("kill", "Rock")
        self.assertEqual(self.console("saves"), "drain\n")
        self.console("load", "drain")
        self.assertEqual([each["type"] for each in self.console_data("ent_list")], ["Rock"])

    def test_a_drain_fails_if_the_last_changes_are_not_stored(self):
        stored = "<Flags> OWN_CLIENT </Flags> <Persistent> true </Persistent>"
        server = self.serve("--set", "store.shutdown_seconds=0.2", files={
            "defs/Avatar.def": AVATAR_DEF.replace("<Flags> OWN_CLIENT </Flags>", stored),
            "entities/cell/Avatar.py": BREAKING_THE_STORE})
        self.join(server.ready["game"], "--name", "ann")
        self.assertIn("may not be stored", self.console("drain", "0", status=1))
        self.assertEqual(server.wait(), 1)
        self.assertIn("the last changes were not stored", server.stderr)

    def test_reload(self):
        self.serve(files=FILES)
        script = self.folder / "world/entities/cell/main.py"
        text = script.read_text()
        script.write_text(text + "def broken(:\n")
        self.assertRegex(self.console("reload", status=1), r"main\.py:\d+")
        script.write_text(text.replace("def shout", "def yell").replace("letters", "characters"))
        self.assertEqual(self.console("reload"), "reloaded\n")
        self.assertEqual(self.console("unlock", "gate", "abc"), "gate takes 3 characters\n")
        self.assertIn("cleared", self.console("yell"))
        self.assertIn("no command", self.console("shout", status=1))

    def test_players_on_the_base_are_listed_profiled_warned_and_kicked(self):
        server = self.serve("--set", "log.format=json", files={**asking(), **ON_THE_BASE})
        ann = self.join(server.ready["game"], "--name", "ann")
        self.assertEqual(self.console_data("players"),
                         [{"name": "ann", "id": ann.player, "type": "Avatar"}])
        self.assertEqual(self.console_data("ent_list", "Avatar")[0]["name"], "ann")
        methods = self.console_data("profile", "0.5")["methods"]
        self.assertIn(("base", "Avatar.onTimer"), [(row["role"], row["method"]) for row in methods])
        self.assertEqual(self.metrics(server)["script_errors_total"], 1)
        drain = self.start("console", "drain", "600")
        wait_for_log(server, '"level": "info", "message": "600 seconds left"')
        self.console("kick", "ann", "enough")
        wait_for_log(ann, "enough")
        self.assertEqual((drain.wait(), server.wait()), (0, 0))
