"""Puts a real server through round after round of logins, logouts, spawns, reloads and saves, and
fails if its memory grows. CELLWRIGHT names the program. See docs/robustness.md.
"""

import argparse
import contextlib
import http.client
import json
import os
import pathlib
import select
import shutil
import signal
import subprocess
import sys
import tempfile
import time

import growth
from harness import PROGRAM, ROOT, TIMEOUT, Process
from operating import parse_metrics
from serving import wait_until
from websocket_peer import Relay, WebSocket

RESIDENTS = 4  # stay throughout
STRANGERS = 30  # have new names in each round, and their rows are deleted
REGULARS = 15  # come back with tokens, and are loaded from the store
DESERTERS = 3  # are killed, and time out unless the next round's take their place first
SAVE_NAMES = 3


class PatientRelay(Relay):
    """Opens its WebSocket only when its client speaks, since the server closes an idle one."""

    def __init__(self, port):
        self.port = port
        super().__init__(None)

    def _run(self):
        if select.select([self._udp], [], [], TIMEOUT)[0]:
            with WebSocket(self.port) as self.websocket:
                super()._run()


class Inn:
    """A server of a copy of the world, and the clients that stay on it."""

    def __init__(self, folder, settings, cleanup):
        self.folder, self.cleanup = folder, cleanup
        shutil.copytree(ROOT / "tests/live/inn", folder / "world")
        (folder / "password").write_text("correct horse")
        assignments = [word for setting in settings for word in ("--set", setting)]
        self.server = self.start(cleanup, "serve", "world", "--json", "--data", "data", "--listen",
                                 "127.0.0.1:0", "--admin", "127.0.0.1:0", *assignments)
        self.ready = self.server.read_json()
        self.token = (folder / "data/admin.token").read_text().strip()
        self.reloads = self.saves = 0
        self.residents = self.bots(cleanup, "resident", RESIDENTS)
        await_service(self.residents, RESIDENTS)

    def start(self, cleanup, *arguments):
        process = Process(arguments, self.folder)
        cleanup.callback(process.stop, signal.SIGKILL)
        return process

    def bots(self, cleanup, name, count, *arguments, address=None):
        return self.start(cleanup, "bots", "world", "--connect", address or self.ready["game"],
                          "--name", name, "--count", count, *arguments)

    def ask(self, path, body=None):
        with contextlib.closing(
                http.client.HTTPConnection(self.ready["admin"], timeout=TIMEOUT)) as connection:
            connection.request("GET" if body is None else "POST", path, body,
                               {"Authorization": f"Bearer {self.token}"})
            return connection.getresponse().read()

    def console(self, *words, succeeds=True):
        answer = json.loads(self.ask("/console", json.dumps({"words": list(map(str, words))})))
        assert answer["ok"] == succeeds, f"{words}: {answer}"
        return answer.get("data")

    def metrics(self):
        return parse_metrics(self.ask("/metrics").decode())

    def receive_guests(self, number):
        tokens = self.folder / "tokens"
        tokens.write_bytes(subprocess.check_output(
            [PROGRAM, "token", "regular", "--count", str(REGULARS), "--data", "data"],
            cwd=self.folder))
        with contextlib.ExitStack() as cleanup:
            relay = cleanup.enter_context(PatientRelay(int(self.ready["game"].split(":")[1])))
            parties = {
                self.bots(cleanup, f"stranger{number}-", STRANGERS): STRANGERS,
                self.bots(cleanup, "regular", REGULARS, "--token-file", tokens): REGULARS,
                self.bots(cleanup, "browser", 1, "--password-file", "password", "--register",
                          address=relay.address): 1,
            }
            deserters = self.bots(cleanup, "deserter", DESERTERS)
            unwelcome = self.bots(cleanup, f"unwelcome{number}-", 2, "--no-scripts")
            for party, count in parties.items():
                await_service(party, count)
                assert party.wait() == 0, party.stderr
            await_service(deserters, DESERTERS)
            assert unwelcome.wait() == 1 and "closed to you" in unwelcome.stderr, unwelcome.stderr

    def spawn_and_save(self, number):
        for kind in "Soldier", "Ogre", "Parcel":
            self.console("spawn", kind, "resident0")
        self.ask("/inspect/frame?space=1&view=-99,-99,99,99&shapes=1")
        self.ask("/inspect/traffic")
        self.console("save", f"slot{number % SAVE_NAMES}")
        self.console("load", f"slot{number % SAVE_NAMES}")
        self.console("instance", f"room{number}")
        self.saves += 2
        for kind in "Monster", "Parcel":
            self.console("kill", kind)

    def reload(self, number):
        menu = self.folder / "world/entities/common/menu.py"
        if number % 4 == 0:
            menu.write_text(f"raise ImportError('no cook on day {number}')\n")
            self.console("reload", succeeds=False)
        menu.write_text(f"DISH = 'dish {number}'\n")
        self.console("reload")
        self.reloads += 1

    def census(self):
        counts = self.console("census")
        process = pathlib.Path(f"/proc/{self.server.popen.pid}")
        files = [os.path.realpath(each) for each in (process / "fd").iterdir()]
        return {"resident": int(self.metrics()["resident_memory_bytes"]), **counts,
                "files": len(files), "threads": len(os.listdir(process / "task"))}

    def close(self):
        """Returns what was done in all."""
        metrics = self.metrics()
        assert self.residents.stop() == 0, self.residents.stderr
        assert self.server.stop() == 0, self.server.stderr[-4000:]
        return {"logins": int(metrics["logins_total"]), "timeouts": int(metrics["timeouts_total"]),
                "reloads": self.reloads, "saves": self.saves,
                "commits": int(metrics["store_commits_total"]),
                "server_cpu_seconds": round(metrics["cpu_seconds_total"], 1)}


def await_service(bots, count):
    wait_until(lambda: bots.stderr.count("served") >= count or bots.popen.poll() is not None,
               lambda: bots.stderr)
    assert bots.stderr.count("served") >= count, bots.stderr


def soak(rounds, seconds, settings=(), on_census=lambda census: None):
    """Returns a census for each round, and the totals."""
    with tempfile.TemporaryDirectory() as folder, contextlib.ExitStack() as cleanup:
        inn = Inn(pathlib.Path(folder), settings, cleanup)
        censuses, start = [], time.monotonic()
        for number in range(rounds):
            inn.receive_guests(number)
            inn.spawn_and_save(number)
            inn.reload(number)
            time.sleep(max(0, start + seconds * (number + 1) / rounds - time.monotonic()))
            censuses.append({"seconds": round(time.monotonic() - start), **inn.census()})
            on_census(censuses[-1])
        return censuses, inn.close()


def print_row(cells):
    print("".join(f"{cell:>13,}" if isinstance(cell, int) else f"{cell:>13}" for cell in cells),
          flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--minutes", type=float, default=30, help="0 for no pauses (default 30)")
    parser.add_argument("--rounds", type=int, default=120, help="(default 120)")
    parser.add_argument("--set", action="append", default=[], metavar="KEY=VALUE",
                        help="override a setting of the server")
    asked = parser.parse_args()
    if asked.rounds < growth.FEWEST_CENSUSES:
        parser.error(f"--rounds must be at least {growth.FEWEST_CENSUSES}")
    print_row(["seconds", *growth.ALLOWANCES])
    censuses, totals = soak(asked.rounds, asked.minutes * 60, asked.set,
                            lambda census: print_row(census.values()))
    early, late = zip(*growth.levels(censuses).values())
    print()
    print_row(["2nd quarter", *early])
    print_row(["last quarter", *late])
    print_row(["may rise by", *growth.ALLOWANCES.values()])
    print(", ".join(f"{name.replace('_', ' ')}: {count:,}" for name, count in totals.items()))
    grown = growth.grown(censuses)
    print(f"These grew: {', '.join(grown)}" if grown else "Memory is flat")
    return bool(grown)


if __name__ == "__main__":
    sys.exit(main())
