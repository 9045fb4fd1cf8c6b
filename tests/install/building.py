"""Building and installing from a fresh clone, which is then deleted."""

import atexit
import functools
import os
import pathlib
import shutil
import subprocess
import tempfile

from harness import ROOT, LiveTest

BUILD_TIMEOUT = 500  # seconds
CLIENT_NEEDS = "libuv libsodium expat jansson zlib libzstd libprotobuf-c".split()
NPM_PACKAGES = ROOT / "client/web/node_modules"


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


def build_and_install(source, prefix):
    run("cmake", "--build", source / "build", "--parallel", "2")
    run("cmake", "--install", source / "build", "--prefix", prefix)


def without_the_servers_packages(folder):
    """An environment in which pkg-config knows only what the client needs."""
    folder.mkdir()
    for name in CLIENT_NEEDS:
        shutil.copy(run("pkg-config", "--variable=pcfiledir", name).strip() + f"/{name}.pc", folder)
    return {"PKG_CONFIG_LIBDIR": str(folder), "PKG_CONFIG_PATH": ""}


class Products:
    """The client alone, and then in the same build tree, to spare compiling it twice, the rest."""

    def __init__(self):
        self._folder = tempfile.TemporaryDirectory()
        atexit.register(self._folder.cleanup)
        folder = pathlib.Path(self._folder.name)
        source = folder / "clone"
        clone(source)
        if NPM_PACKAGES.is_dir():
            (source / "client/web/node_modules").symlink_to(NPM_PACKAGES)

        hidden = without_the_servers_packages(folder / "pkgconfig")
        self.refusal = configure(source, environment=hidden, status=1)
        configure(source, "-DCELLWRIGHT_CLIENT_ONLY=ON", "-DBUILD_TESTING=ON", environment=hidden)
        self.client_cache = (source / "build/CMakeCache.txt").read_text()
        self.client_commands = run("ninja", "-C", source / "build", "-t", "commands")
        build_and_install(source, folder / "first")
        self.client_prefix = (folder / "first").rename(folder / "moved")

        configure(source, "-DCELLWRIGHT_CLIENT_ONLY=OFF")
        self.prefix, self.unpacked = folder / "any prefix", folder / "unpacked"
        build_and_install(source, self.prefix)
        run("cpack", "-B", folder, folder=source / "build")
        [self.package] = folder.glob("cellwright_*.deb")
        run("dpkg-deb", "--extract", self.package, self.unpacked)
        shutil.rmtree(source)


products = functools.cache(Products)


class InstallTest(LiveTest):
    def serve(self, world):
        """Returns the server, which has its `address`."""
        server = self.start("serve", world, "--listen", "127.0.0.1:0", "--data", "data", "--json")
        server.ready = server.read_json()
        server.address = server.ready["game"]
        return server
