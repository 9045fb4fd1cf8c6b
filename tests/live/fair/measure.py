"""Prints what the inspector's requests cost a server of this world, as docs/inspector.md gives it.

usage: measure.py PROGRAM [PEBBLES]
"""

import http.client
import json
import os
import pathlib
import statistics
import subprocess
import sys
import tempfile
import time

ROUNDS = 40
REQUESTS = {
    "the whole world": "frame?space=1&view=-1e4,-1e4,1e4,1e4",
    "10,000 in view": "frame?space=1&view=99,99,299,299",
    "3,600 in view": "frame?space=1&view=99,99,219,219",
    "100 in view": "frame?space=1&view=99,99,119,119",
    "a step of a search": "search?text=nothing",
    "an entity with a list of 50,000": "entity?id={sign}",
}


def measure(pid: int, address: str, token: str) -> None:
    connection = http.client.HTTPConnection(address)

    def get(path: str) -> bytes:
        connection.request("GET", f"/token/{token}/inspect/{path}")
        return connection.getresponse().read()

    def milliseconds() -> float:
        """Of the processor, in the thread that ticks."""
        return int(pathlib.Path(f"/proc/{pid}/schedstat").read_text().split()[0]) / 1e6

    sign = json.loads(get("search?text=sign"))["found"][0]["id"]
    for name, path in REQUESTS.items():
        costs = []
        for _ in range(ROUNDS):
            time.sleep(0.02)
            start = milliseconds()
            size = len(get(path.format(sign=sign)))
            time.sleep(0.005)  # the count is brought up to date when the thread sleeps
            costs.append(milliseconds() - start)
        print(f"{name:32} {size / 1000:6.1f} kB {statistics.median(costs):6.2f} ms")


def main(program: str, pebbles: str = "100000") -> None:
    with tempfile.TemporaryDirectory() as data, subprocess.Popen(
            [program, "serve", os.path.dirname(__file__), "--listen", "127.0.0.1:0", "--data", data,
             "--json", "--set", "log.level=warning"],
            env={**os.environ, "FAIR_PEBBLES": pebbles}, stdout=subprocess.PIPE) as server:
        try:
            assert server.stdout
            address = json.loads(server.stdout.readline())["admin"]
            measure(server.pid, address, pathlib.Path(data, "admin.token").read_text().strip())
        finally:
            server.terminate()


if __name__ == "__main__":
    main(*sys.argv[1:])
