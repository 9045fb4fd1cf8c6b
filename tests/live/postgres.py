"""A PostgreSQL server of a test's own, in a temporary folder and on a free loopback port.

`python3 postgres.py [SETTING=VALUE...] COMMAND...` runs a command with the server's URL in
CELLWRIGHT_TEST_POSTGRES.
"""

import os
import pathlib
import pwd
import re
import secrets
import signal
import socket
import subprocess
import sys
import tempfile
import time

TIMEOUT = 60  # seconds; it only ends a test that hangs


def program(name):
    """Debian keeps the server's programs off the PATH."""
    folders = sorted(pathlib.Path("/usr/lib/postgresql").glob("*/bin"),
                     key=lambda folder: float(folder.parent.name))
    return str(folders[-1] / name) if folders else name


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


class Postgres:
    """Keyword arguments are settings of the server, such as `max_connections=50`."""

    def __init__(self, **settings):
        self.settings = {"listen_addresses": "127.0.0.1", "unix_socket_directories": "", **settings}
        self.password = secrets.token_hex(12)
        self.port = free_port()
        self.options = ""  # what ends each URL
        self.popen = None
        self._databases = 0

    def __enter__(self):
        self._temporary = tempfile.TemporaryDirectory(prefix="cellwright-postgres-")
        self.folder = pathlib.Path(self._temporary.name)
        self._options = {"cwd": self.folder, "stdin": subprocess.DEVNULL}
        if os.geteuid() == 0:  # which the server refuses to be
            user = pwd.getpwnam("nobody")
            os.chown(self.folder, user.pw_uid, user.pw_gid)
            self._options.update(user=user.pw_uid, group=user.pw_gid, extra_groups=[])
        try:
            (self.folder / "password").write_text(self.password)
            (self.folder / "password").chmod(0o644)
            subprocess.run(
                [program("initdb"), "--pgdata=data", "--username=cellwright", "--pwfile=password",
                 "--auth=scram-sha-256", "--encoding=UTF8", "--no-locale", "--no-sync"],
                check=True, stdout=subprocess.DEVNULL, timeout=TIMEOUT, **self._options)
            self.start()
        except BaseException:
            self.__exit__()
            raise
        return self

    def __exit__(self, *exception):
        self.stop()
        self._temporary.cleanup()

    @property
    def url(self):
        return self.url_of("postgres")

    def url_of(self, database, port=None):
        place = f"127.0.0.1:{port or self.port}/{database}{self.options}"
        return f"postgresql://cellwright:{self.password}@{place}"

    def require_tls(self, certificate, key, authority):
        """From now on a client needs a certificate from `authority`, as well as the password."""
        self.stop()
        owner = self.folder.stat()
        for setting, path in [("ssl_cert_file", certificate), ("ssl_key_file", key),
                              ("ssl_ca_file", authority)]:
            copy = self.folder / "data" / setting
            copy.write_bytes(path.read_bytes())
            copy.chmod(0o600)
            os.chown(copy, owner.st_uid, owner.st_gid)
            self.settings.update({"ssl": "on", setting: copy})
        (self.folder / "data/pg_hba.conf").write_text(
            "hostssl all all 127.0.0.1/32 scram-sha-256 clientcert=verify-ca\n")
        self.start()

    def start(self):
        """Returns once it takes connections."""
        settings = [f"--{name}={value}" for name, value in self.settings.items()]
        with open(self.folder / "log", "a") as log:
            self.popen = subprocess.Popen(
                [program("postgres"), "-D", "data", "-p", str(self.port), *settings],
                stdout=log, stderr=log, **self._options)
        deadline = time.monotonic() + TIMEOUT
        while self._status() != [str(self.popen.pid), "ready"]:
            is_starting = self.popen.poll() is None and time.monotonic() < deadline
            assert is_starting, (self.folder / "log").read_text()
            time.sleep(0.02)

    def _status(self):
        try:
            lines = (self.folder / "data/postmaster.pid").read_text().splitlines()
        except FileNotFoundError:
            return []
        return [line.strip() for line in lines[:1] + lines[7:8]]

    def stop(self):
        """As in a crash: there is no checkpoint, and `start` recovers from the log."""
        if self.popen:
            self.popen.send_signal(signal.SIGQUIT)
            self.popen.wait(TIMEOUT)
            self.popen = None

    def query(self, statement, url=None):
        """The result as text, a line for each row."""
        return subprocess.run(
            [program("psql"), "-XAtq", "-v", "ON_ERROR_STOP=1", "-d", url or self.url],
            input=statement, check=True, stdout=subprocess.PIPE, text=True,
            timeout=TIMEOUT).stdout.strip()

    def create_database(self):
        """Returns the URL of a new, empty one."""
        self._databases += 1
        self.query(f"CREATE DATABASE world{self._databases}")
        return self.url_of(f"world{self._databases}")


def main(arguments):
    settings = {}
    while re.match(r"\w+=", arguments[0]):
        name, _, settings[name] = arguments.pop(0).partition("=")
    with Postgres(**settings) as server:
        environment = {**os.environ, "CELLWRIGHT_TEST_POSTGRES": server.url}
        return subprocess.call(arguments, env=environment)


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
