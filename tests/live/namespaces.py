"""Network namespaces of a test's own. They have no names, so nothing outlasts the test."""

import contextlib
import ctypes
import os
import shutil
import subprocess
import unittest

CLONE_NEWNET = 0x40000000
IP = shutil.which("ip", path=f"{os.environ['PATH']}:/usr/sbin")
libc = ctypes.CDLL(None, use_errno=True)


def check(result):
    if result != 0:
        raise OSError(ctypes.get_errno(), os.strerror(ctypes.get_errno()))


def open_current():
    return os.open("/proc/thread-self/ns/net", os.O_RDONLY)


@contextlib.contextmanager
def coming_back():
    before = open_current()
    try:
        yield
    finally:
        check(libc.setns(before, CLONE_NEWNET))
        os.close(before)


class Namespace:
    """Making one skips the test where that is not allowed."""

    def __init__(self):
        if not IP:
            raise unittest.SkipTest("there is no `ip` here")
        try:
            with coming_back():
                check(libc.unshare(CLONE_NEWNET))
                self._file = open_current()
        except OSError as error:
            raise unittest.SkipTest(f"cannot make a network namespace: {error}") from None
        self.ip("link set lo up")

    def close(self):
        os.close(self._file)

    @contextlib.contextmanager
    def entered(self):
        """For the sockets and processes that this thread makes."""
        with coming_back():
            check(libc.setns(self._file, CLONE_NEWNET))
            yield

    def ip(self, command):
        with self.entered():
            return subprocess.run([IP, *command.split()], check=True, capture_output=True)


class Cable:
    """A veth pair. `address` is that of the near end."""

    def __init__(self, near, far, number):
        self._near, self._name = near, f"cable{number}"
        self.address = f"10.77.{number}.1"
        try:
            near.ip(f"link add {self._name} type veth peer name {self._name} "
                    f"netns /proc/{os.getpid()}/fd/{far._file}")
        except subprocess.CalledProcessError as error:
            raise unittest.SkipTest(f"cannot make a veth pair: {error.stderr.decode()}") from None
        for side, host in (near, 1), (far, 2):
            side.ip(f"address add 10.77.{number}.{host}/24 dev {self._name}")
            side.ip(f"link set {self._name} up")

    def cut(self):
        """Packets vanish, and no connection is reset."""
        self._near.ip(f"link set {self._name} down")

    def mend(self):
        self._near.ip(f"link set {self._name} up")
