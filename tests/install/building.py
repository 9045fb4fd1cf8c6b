"""Building and installing from a fresh clone, which is then deleted."""

import os
import pathlib
import shutil
import subprocess
import tempfile

from harness import ROOT, LiveTest

BUILD_TIMEOUT = 500  # seconds


def run(*command, status=0, environment=None, folder=None):
    """Returns all that it printed."""
    result = subprocess.run(
        list(map(str, command)), cwd=folder, env={**os.environ, **(environment or {})},
        stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, stderr=subprocess.STDOUT,
        encoding="utf-8", errors="replace", timeout=BUILD_TIMEOUT)
    assert result.returncode == status, f"{command} gave {result.returncode}:\n{result.stdout}"
    return result.stdout


def clone(target):
    """A clone would lack uncommitted work, so a checkout that has some is copied instead."""
    changes = shutil.which("git") and subprocess.run(
        ["git", "-C", ROOT, "status", "--porcelain"], capture_output=True)
    if changes and (ROOT / ".git").exists() and not changes.returncode and not changes.stdout:
        run("git", "clone", "--quiet", ROOT, target)
        return

    def generated(folder, names):
        at_root = ("build", "data") if folder == str(ROOT) else ()
        return [name for name in names if name in (".git", "node_modules", "__pycache__")
                or name.startswith(at_root)]

    shutil.copytree(ROOT, target, ignore=generated)


def configure(source, *options, **keywords):
    """Unoptimised, which takes a fraction of the time."""
    return run("cmake", "-S", source, "-B", source / "build", "-G", "Ninja",
               "-DCMAKE_BUILD_TYPE=None", "-DBUILD_TESTING=OFF", *options, **keywords)


class InstallTest(LiveTest):
    """The tests of a class share the folder `shared`."""

    @classmethod
    def setUpClass(cls):
        cls.shared = pathlib.Path(cls.enterClassContext(tempfile.TemporaryDirectory()))

    def serve(self, world):
        """Returns the server, which has its `address`."""
        server = self.start("serve", world, "--listen", "127.0.0.1:0", "--data", "data", "--json")
        server.ready = server.read_json()
        server.address = server.ready["game"]
        return server
