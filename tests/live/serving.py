"""A small world, and a real server of it on loopback."""

import re
import signal
import time

from harness import TIMEOUT, LiveTest

AVATAR_DEF = """
    <root>
        <Properties>
            <story> <Type> UNICODE </Type> <Flags> OWN_CLIENT </Flags> </story>
        </Properties>
        <ClientMethods> <answer> <Arg> UNICODE </Arg> </answer> </ClientMethods>
        <CellMethods> <ask> <Exposed/> <Arg> UNICODE </Arg> </ask> </CellMethods>
    </root>
"""

WORLD = {
    "defs/entities.xml": "<root> <Avatar/> <Rock/> </root>",
    "defs/Avatar.def": AVATAR_DEF,
    "defs/Rock.def": "<root> <Volatile> <position/> </Volatile> </root>",
    "entities/cell/main.py": """
        import cellwright

        def onStart(space):
            cellwright.spawn("Rock", (1, 0, 0))

        def onLogin(name, data):
            return "you are banned" if name == "banned" else None

        def onStop():
            print("onStop ran")
    """,
    "entities/cell/Avatar.py": """
        import cellwright

        class Avatar(cellwright.Entity):
            def ask(self, callerID, text):
                self.story = text
                self.client.answer(text.upper())

            def onLogout(self):
                print(f"onLogout ran for {self.loginName}")
    """,
}


def asking(*questions):
    """A client script that calls `ask` with the value of each expression."""
    return {"entities/client/Avatar.py": f"""
        import cellwright

        class Avatar(cellwright.Entity):
            def onEnterWorld(self):
                if self.isPlayer:
                    for question in [{", ".join(questions)}]:
                        self.cell.ask(question)

            def answer(self, text):
                pass
    """}


def wait_until(condition, describe):
    deadline = time.monotonic() + TIMEOUT
    while not condition():
        assert time.monotonic() < deadline, describe()
        time.sleep(0.02)


def wait_for_log(process, text):
    wait_until(lambda: text in process.stderr, lambda: f"no {text!r} in:\n{process.stderr}")


def next_event(client, **fields):
    """Skips a `client --json`'s events up to one with these fields."""
    deadline = time.monotonic() + TIMEOUT
    while not fields.items() <= (event := client.read_json()).items():
        assert time.monotonic() < deadline, f"no event had {fields}"
    return event


class ServingTest(LiveTest):
    def serve(self, *arguments, files=None, listen="127.0.0.1:0"):
        """Writes WORLD with `files` added, and returns its server once that is ready."""
        self.write({**WORLD, **(files or {})})
        server = self.start("serve", "world", "--listen", listen, "--json", *arguments)
        server.ready = server.read_json()
        server.port = int(server.ready["game"].rpartition(":")[2])
        return server

    def join(self, address, *arguments):
        """Returns a client once it has its player."""
        client = self.start("client", "world", "--connect", address, "--json", *arguments)
        client.player = next_event(client, event="enter", type="Avatar")["id"]
        return client

    def refusal(self, address, *arguments, world="world"):
        """What a client that cannot log in says."""
        result = self.cellwright("client", world, "--connect", address, *arguments, status=1)
        self.assertEqual(result.stdout, "")
        self.assertIn("cannot log in: ", result.stderr)
        return result.stderr

    def shut_down(self, server, how=signal.SIGTERM):
        """Returns the counters that it logs."""
        self.assertEqual(server.stop(how), 0, server.stderr)
        [line] = re.findall(r"^info: counters: (.*)$", server.stderr, re.MULTILINE)
        return {name: int(value) for name, value in (pair.split("=") for pair in line.split())}
