"""A cluster of a test's own: NATS, PostgreSQL and `serve` processes, all on loopback."""

import json
import os
import pathlib
import shutil
import signal
import socket
import subprocess
import tempfile
import threading

from operating import OperatingTest
from postgres import Postgres, free_port
from serving import wait_until

# Long, so that a loaded machine dismisses nobody that a test has not stopped.
LEASE = float(os.environ.get("CELLWRIGHT_TEST_LEASE", 4))


class Nats:
    """`settings` is added to its configuration file."""

    def __init__(self, settings=""):
        self.port = free_port()
        self.url = f"nats://127.0.0.1:{self.port}"
        self.settings = f"host: 127.0.0.1\nport: {self.port}\n{settings}"
        self.popen = None

    def __enter__(self):
        self._temporary = tempfile.TemporaryDirectory(prefix="cellwright-nats-")
        self.folder = pathlib.Path(self._temporary.name)
        (self.folder / "nats.conf").write_text(self.settings)
        try:
            self.start()
        except BaseException:
            self.__exit__()
            raise
        return self

    def __exit__(self, *exception):
        self.stop()
        self._temporary.cleanup()

    def start(self):
        """Returns once it takes connections."""
        program = shutil.which("nats-server") or "/usr/sbin/nats-server"
        path = self.folder / "log"
        with open(path, "w") as log:
            self.popen = subprocess.Popen([program, "-c", "nats.conf"], cwd=self.folder,
                                          stdin=subprocess.DEVNULL, stdout=log, stderr=log)
        wait_until(lambda: "is ready" in path.read_text() or self.popen.poll() is not None,
                   path.read_text)
        assert self.popen.poll() is None, path.read_text()

    def stop(self):
        """As in a crash."""
        if self.popen:
            self.popen.kill()
            self.popen.wait()
            self.popen = None


class Tap:
    """Notes who sent each frame that passes through a NATS without credentials."""

    def __init__(self, nats):
        self.senders = []
        self._socket = socket.create_connection(("127.0.0.1", nats.port))
        self._socket.sendall(b'CONNECT {"verbose": false}\r\nSUB > 1\r\n')
        self._thread = threading.Thread(target=self._read, daemon=True)
        self._thread.start()

    def _read(self):
        with self._socket.makefile("rb") as stream:
            for line in stream:
                if line.startswith(b"MSG"):
                    # A frame starts with its sender, which here fits one byte.
                    self.senders.extend(stream.read(int(line.split()[-1]) + 2)[:1])
                elif line.startswith(b"PING"):
                    self._socket.sendall(b"PONG\r\n")

    def close(self):
        self._socket.shutdown(socket.SHUT_RDWR)
        self._thread.join()
        self._socket.close()


class ClusterTest(OperatingTest):
    """The class shares its services, and each test has its own database. Write `world` first."""

    @classmethod
    def setUpClass(cls):
        cls.nats = cls.enterClassContext(Nats())
        cls.postgres = cls.enterClassContext(Postgres(fsync="off"))

    def setUp(self):
        super().setUp()
        self.url = self.postgres.create_database()
        self.settings = {"cluster.nats": self.nats.url, "store.url": self.url,
                         "cluster.lease_seconds": LEASE}
        self.members = []

    def arguments(self, role, settings=None):
        assignments = {**self.settings, **(settings or {})}
        return ["serve", "world", "--json", "--role", role, "--listen", "127.0.0.1:0",
                "--data", f"data{len(self.members)}",
                *(f"--set={name}={value}" for name, value in assignments.items())]

    def add(self, *roles, arguments=()):
        """Starts one member after another, and returns them once each is ready."""
        for role in roles:
            member = self.start(*self.arguments(role), *arguments)
            member.data = f"data{len(self.members)}"
            self.members.append(member)
            member.ready = member.read_json()
            member.id = member.ready["member"]
        added = self.members[-len(roles):]
        for member in added:
            self.wait_for_readiness(member, 200)
        return added

    def wait_for_readiness(self, member, status):
        wait_until(lambda: self.ask(member, "/readyz")[0] == status,
                   lambda: f"{self.ask(member, '/readyz')}\n{member.stderr}")

    def wait_for_gauge(self, member, name, value):
        wait_until(lambda: self.metrics(member)[name] == value,
                   lambda: f"{name} is {self.metrics(member)[name]}\n{member.stderr}")

    def sql(self, statement):
        return self.postgres.query(statement, self.url)

    def freeze(self, member):
        member.popen.send_signal(signal.SIGSTOP)

    def thaw(self, member):
        member.popen.send_signal(signal.SIGCONT)

    def status_of(self, member):
        return json.loads(self.console("--data", member.data, "--json", "status"))["data"]
