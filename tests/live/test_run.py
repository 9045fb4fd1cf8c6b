"""`./run`, with stand-ins for the programs that install and build."""

import shutil
import subprocess

from harness import ROOT, TIMEOUT, LiveTest

# They stand for a machine with systemd, which lacks only NATS.
STAND_INS = {
    "dpkg-query": 'case "$*" in *nats-server) ;; *) echo installed ;; esac',
    "sudo": '"$@"',
    "systemctl": 'case "$*" in "cat nats-server.service") exit 1 ;; --quiet*) note "$@" ;; esac',
    "apt-get": 'note "$1"; [ "$1" = update ] || exit "$APT_STATUS"',
    "npm": 'note "$1"',
    "cmake": 'note "$1"',
}


class Run(LiveTest):
    def run_script(self, *arguments, apt_status=0):
        """Returns the exit status, and what it asked of the stand-ins."""
        checkout = self.write({"client/web/package-lock.json": "", "asked": ""}, under="checkout")
        note = f'note() {{ echo "${{0##*/}} $*" >>"{checkout}/asked"; }}'
        programs = self.write({name: f"#!/bin/sh\n{note}\n{body}\n"
                               for name, body in STAND_INS.items()}, under="bin")
        for name in STAND_INS:
            (programs / name).chmod(0o755)
        for name in "dirname", "getconf", "env":
            if not (programs / name).exists():
                (programs / name).symlink_to(shutil.which(name))
        result = subprocess.run(
            [shutil.which("bash"), shutil.copy(ROOT / "run", checkout), *arguments],
            env={"PATH": programs, "APT_STATUS": str(apt_status)}, capture_output=True,
            timeout=TIMEOUT)
        return result.returncode, (checkout / "asked").read_text().splitlines()

    def test_a_build_has_the_pages(self):
        self.assertEqual(self.run_script("build"), (0, ["npm ci", "cmake -S", "cmake --build"]))

    def test_a_package_starts_no_service_even_if_installing_fails(self):
        for apt_status in 0, 100:
            status, asked = self.run_script("demo", "--cells", "2", apt_status=apt_status)
            self.assertEqual(asked[:5], [
                "apt-get update", "systemctl --quiet mask --runtime nats-server.service",
                "apt-get install", "systemctl --quiet unmask --runtime nats-server.service",
                "systemctl --quiet disable nats-server.service"])
        self.assertEqual((status, len(asked)), (100, 5))
