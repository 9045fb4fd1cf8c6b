"""`cmake --install` and the Debian package, with the checkout and its build deleted."""

import json
import os
import re
import subprocess
import urllib.request

from building import NPM_PACKAGES, InstallTest, products, run
from harness import ENVIRONMENT, ROOT, TIMEOUT

STOCK_TEST = """
    from cellwright.testing import Sim

    def test_a_stock_player():
        with Sim() as sim:
            assert sim.join("ann").player.health == 100
"""


class Installed(InstallTest):
    def launch(self, program, *arguments):
        process = subprocess.Popen(["timeout", str(TIMEOUT), program, *arguments], cwd=self.folder,
                                   env=ENVIRONMENT, stdin=subprocess.DEVNULL,
                                   stdout=subprocess.PIPE, encoding="utf-8")
        self.enterContext(process)
        self.addCleanup(process.terminate)
        return process.stdout

    def check_installation(self, prefix):
        program = prefix / "bin/cellwright"
        self.assertNotRegex(run("readelf", "--dynamic", program), "RPATH|RUNPATH")
        self.cellwright("new", "world", program=program)
        self.write({"world.toml": 'extends = "stock"', "tests/test_it.py": STOCK_TEST}, "stock")
        for world in "world", "stock":
            result = self.cellwright("test", world, program=program)
            self.assertIn(" passed, 0 failed", result.stdout)

        server = self.launch(program, "serve", "world", "--listen", "127.0.0.1:0", "--json")
        address = json.loads(server.readline())["game"]
        self.cellwright("pack", "world", "--out", "pack", program=program)
        events = self.launch(program, "client", "pack", "--connect", address, "--json")
        self.assertTrue(any(json.loads(line).get("type") == "Door" for line in events))

        self.assertTrue((prefix / "share/cellwright/deploy/cellwright@.service").is_file())
        if NPM_PACKAGES.is_dir():
            self.check_pages(program, prefix / "share/cellwright/pages")

    def check_pages(self, program, pages):
        self.assertEqual(sorted(os.listdir(pages)), sorted(
            path.parent.name for path in ROOT.glob("client/web/pages/*/index.html")))
        lines = self.launch(program, "demo", "stock", "--count", "1")
        address = next(filter(None, (re.search(r"http://127\S+/", line) for line in lines)))[0]
        direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
        with direct.open(address, timeout=TIMEOUT) as page:
            self.assertEqual(page.read(), (pages / "demo/index.html").read_bytes())

    def test_a_prefix(self):
        self.check_installation(products().prefix)

    def test_the_package(self):
        self.check_installation(products().unpacked / "usr")

    def test_the_package_depends_on_python_and_on_each_library_that_it_links(self):
        field = run("dpkg-deb", "--field", products().package, "Depends")
        depends = {each.split()[0] for each in field.split(",")}
        dynamic = run("readelf", "--dynamic", products().unpacked / "usr/bin/cellwright")
        needed = re.findall(r"NEEDED.*\[(.*)\]", dynamic)
        self.assertIn("libpq.so.5", needed)
        folder = "*/" + run("cc", "-print-multiarch").strip()
        owners = {run("dpkg-query", "-S", f"{folder}/{name}").split(":")[0] for name in needed}
        self.assertEqual(depends, owners | {"python3.11"})

    def test_everyone_can_read_the_package_and_only_root_can_write(self):
        for line in run("dpkg-deb", "--contents", products().package).splitlines():
            self.assertRegex(line, r"^(drwxr-xr-x|-rw.r-.r-.|lrwxrwxrwx) root/root .* \./usr/")
