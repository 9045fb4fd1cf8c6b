"""What needs a real process: files of settings, options, TCP listeners and the inspector."""

import contextlib
import json
import re
import resource
import socket
import struct
import urllib.request

from harness import TIMEOUT
from operating import OperatingTest
from page import limit, setting
from serving import WORLD, wait_until
from websocket_peer import CLOSE, PING, PONG, WebSocket

FRAME_ROW_SIZE = 40


def status_of(port, request):
    """None if the connection is closed unanswered."""
    with socket.create_connection(("127.0.0.1", port), TIMEOUT) as connection:
        return ask(connection, request)


def ask(connection, request=b"HEAD /healthz HTTP/1.1\r\n\r\n"):
    try:
        connection.sendall(request)
        return int(connection.recv(4096).split()[1])
    except (ConnectionError, IndexError):
        return None


class Programs(OperatingTest):
    def test_options(self):
        world = self.write(WORLD)
        most = limit("Times that an option may be given")
        self.cellwright("check", "--defs-only", world, *["--set", "skill=1"] * most)
        result = self.cellwright("check", world, *["--set", "skill=1"] * (most + 1), status=2)
        self.assertIn(f"at most {most} times", result.stderr)
        most = limit("Bots")
        for count, status, cause in (most, 1, "nowhere"), (most + 1, 2, "--count"):
            result = self.cellwright("bots", "nowhere", "--count", count, status=status)
            self.assertIn(cause, result.stderr)
        most = limit("The demo's cells")
        for count, status, cause in (most, 1, "nowhere"), (most + 1, 2, "--cells"):
            result = self.cellwright("demo", "nowhere", "--cells", count, status=status)
            self.assertIn(cause, result.stderr)

    def test_the_text_of_a_setting(self):
        most = limit("A setting's text")
        for size, status in (most, 0), (most + 1, 1):
            world = self.write({**WORLD, "world.toml": f"\n#\nstore.url = '{'x' * size}'"})
            said = self.cellwright("check", "--defs-only", world, status=status).stderr
        self.assertIn(f"world.toml:2: error: store.url has {most + 1:,} bytes", said)

    def test_the_inspector(self):
        matches = limit("Matches of the inspector's search")
        shown = limit("Entities in the inspector's frame")
        listed = limit("Spaces or players in the inspector's lists")
        server = self.serve(files={"entities/cell/main.py": f"""
            import cellwright

            def onStart(space):
                for name in ["few"] * {matches} + ["many"] * {matches + 1}:
                    cellwright.spawn("Rock", (-50, 0, 0), targetname=name)
                for x in [0] * {shown} + [50]:
                    cellwright.spawn("Rock", (x, 0, 0))
                for _ in range({listed - 1}):
                    cellwright.createSpace()

            def onLogin(name, data):
                for _ in range(2):
                    cellwright.createSpace()
                return "that was all"
        """})

        def get(path):
            address = f"http://{server.ready['admin']}/token/{self.token}/inspect/{path}"
            with urllib.request.build_opener(urllib.request.ProxyHandler({})).open(address) as got:
                return got.read()

        for name in "few", "many":
            self.assertEqual(len(json.loads(get(f"search?text={name}"))["found"]), matches)
        for east, is_sample in (1, False), (51, True):
            frame = get(f"frame?space=1&view=-1,-1,{east},1")
            end = 4 + int.from_bytes(frame[:4], "little")
            self.assertEqual(json.loads(frame[4:end])["isSample"], is_sample)
            self.assertEqual(len(frame) - end, shown * FRAME_ROW_SIZE)
        self.assertEqual(len(json.loads(get("overview"))["spaces"]), listed)
        self.refusal(server.ready["game"])
        # The default space is listed besides, if it is not among them.
        self.assertIn(len(json.loads(get("overview"))["spaces"]), (listed, listed + 1))
        self.shut_down(server)

    def test_a_file_of_passwords(self):
        most = limit("A file of passwords or tokens")
        for size, cause in (most, "nowhere"), (most + 1, f"over {most} bytes"):
            with open(self.folder / "password", "wb") as stream:
                stream.write(b"a long secret\n")
                stream.truncate(size)
            result = self.cellwright("client", "nowhere", "--password-file", "password", status=1)
            self.assertIn(cause, result.stderr)

    def test_a_log_entry(self):
        most = limit("A log entry") - 1
        test = f"""
            from cellwright.gameplay.state import engine
            from cellwright.testing import Sim
            def test_warnings():
                with Sim():
                    engine._warn("x" * {most})
                    engine._warn("y" * {most + 1})
        """
        said = self.cellwright("test", self.new_world({"a.py": test}), "world/a.py").stderr
        self.assertEqual([len(each) for each in re.findall("x{9,}|y{9,}", said)], [most, most])

    def test_registrations(self):
        server = self.serve("--set", "accounts.allow_registering=true",
                            "--set", setting("Registrations from an address") + "=1")
        options = server.ready["game"], "--password", "a long secret", "--register", "--name"
        self.join(*options, "ann").stop()
        self.assertIn("registrations_per_hour", self.refusal(*options, "bob"))
        self.shut_down(server)

    def test_listeners(self):
        _, files = resource.getrlimit(resource.RLIMIT_NOFILE)
        resource.setrlimit(resource.RLIMIT_NOFILE, (min(files, 4096), files))
        server = self.serve(
            "--set", "max_clients=1", "--set", "net.timeout_seconds=60",
            "--set", "net.trusted_proxies=127.0.0.1",
            "--set", setting("Connections to it from one address") + "=2")
        admin = int(server.ready["admin"].rpartition(":")[2])
        self.check_connections(server.port, 1 + limit("Connections to the game's port"))
        self.check_connections(admin, limit("Connections to the admin listener"))
        self.check_requests(admin)
        self.check_websockets(server.port)
        self.shut_down(server)

    def check_connections(self, port, most):
        with contextlib.ExitStack() as stack:
            held = [stack.enter_context(socket.create_connection(("127.0.0.1", port), TIMEOUT))
                    for _ in range(most + 1)]
            self.assertEqual([bool(ask(each)) for each in held[-2:]], [True, False])
            held[0].close()
            wait_until(lambda: status_of(port, b"HEAD / HTTP/1.1\r\n\r\n"),
                       lambda: "the place was never freed")

    def check_requests(self, port):
        start = b"GET /healthz HTTP/1.1\r\n"

        def with_body(size):
            head = f"POST /console HTTP/1.1\r\nContent-Length: {size}\r\n"
            head += f"Authorization: Bearer {self.token}\r\n\r\n"
            is_read = size <= limit("An admin request's body")
            return head.encode() + b'{"words": ["help"]}'.ljust(size) * is_read

        for row, make, refusal in [
            ("A request's head", lambda n: (start + b"a: ").ljust(n - 4, b"x") + b"\r\n\r\n", 431),
            ("A request's headers", lambda n: start + b"a: b\r\n" * n + b"\r\n", 431),
            ("An admin request's body", with_body, 413),
        ]:
            statuses = [status_of(port, make(limit(row) + more)) for more in (0, 1)]
            self.assertEqual(statuses, [200, refusal], row)

    def check_websockets(self, port):
        peers = [self.enterContext(WebSocket(port, {"X-Forwarded-For": "192.0.2.9"}))
                 for _ in range(3)]
        self.assertEqual([each.status for each in peers], [101, 101, 429])
        most = limit("A WebSocket's message")
        peers[0].send(bytes(most))
        peers[0].send(b"", PING)
        peers[1].send(bytes(most + 1))
        self.assertEqual([each.receive() for each in peers[:2]],
                         [(PONG, b""), (CLOSE, struct.pack(">H", 1009))])
