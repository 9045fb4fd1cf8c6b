"""`client` and `bots` against `serve`."""

import json
import random
import select
import socket
import subprocess
import threading
import unittest

from harness import ENVIRONMENT, PROGRAM, TIMEOUT
from serving import AVATAR_DEF, WORLD, ServingTest, asking, next_event, wait_for_log

FIRST_PACKET_KIND = 6  # the datagrams below it are the handshake's


def has_ipv6():
    try:
        with socket.socket(socket.AF_INET6, socket.SOCK_DGRAM) as probe:
            probe.bind(("::1", 0))
        return True
    except OSError:
        return False


class Relay:
    """Passes datagrams between one client and a server, and keeps the client's."""

    def __init__(self, server_port):
        self.front, self.back = (socket.socket(type=socket.SOCK_DGRAM) for _ in range(2))
        self.front.bind(("127.0.0.1", 0))
        self.back.bind(("127.0.0.1", 0))
        self.address = f"127.0.0.1:{self.front.getsockname()[1]}"
        self.from_client = []
        self._server = ("127.0.0.1", server_port)
        self._is_closing = False
        self._thread = threading.Thread(target=self._run)
        self._thread.start()

    def send(self, datagram):
        self.back.sendto(datagram, self._server)

    def _run(self):
        while not self._is_closing:
            ready = select.select([self.front, self.back], [], [], 0.05)[0]
            if self.front in ready:
                datagram, client = self.front.recvfrom(2048)
                self.send(datagram)
                self.from_client.append(datagram)
            if self.back in ready:
                self.front.sendto(self.back.recv(2048), client)

    def close(self):
        self._is_closing = True
        self._thread.join()
        self.front.close()
        self.back.close()


class Talking(ServingTest):
    def check_calls_both_ways(self, listen):
        story = " ".join(map(str, range(4000))) + " é"  # some 16 datagrams
        server = self.serve(listen=listen, files=asking("'hello'", repr(story)))
        client = self.join(server.ready["game"])
        first = next_event(client, event="call")
        self.assertEqual(first, {"tick": first["tick"], "event": "call", "id": client.player,
                                 "type": "Avatar", "name": "answer", "value": ["HELLO"]})
        self.assertEqual(next_event(client, event="call")["value"], [story.upper()])
        self.assertEqual(client.stop(), 0, client.stderr)
        wait_for_log(server, "onLogout ran for guest")
        counters = self.shut_down(server)
        self.assertEqual((counters["calls"], counters["malformed"], counters["forged"]), (2, 0, 0))

    def test_calls_both_ways_over_ipv4(self):
        self.check_calls_both_ways("127.0.0.1:0")

    @unittest.skipUnless(has_ipv6(), "this machine has no ::1")
    def test_calls_both_ways_over_ipv6(self):
        self.check_calls_both_ways("[::1]:0")

    def test_a_property_larger_than_a_datagram(self):
        server = self.serve(files=asking("'-'.join(map(str, range(20000)))"))
        event = next_event(self.join(server.ready["game"]), event="set", name="story")
        self.assertEqual(event["value"], "-".join(map(str, range(20000))))

    def test_junk_and_replays_are_dropped_and_counted(self):
        server = self.serve(files=asking("'once'"))
        relay = Relay(server.port)
        self.addCleanup(relay.close)
        client = self.join(relay.address)
        next_event(client, event="call")

        packets = [each for each in relay.from_client[:] if each[0] >= FIRST_PACKET_KIND]
        noise = random.Random(1)
        junk = [b"", b"\x06", bytes(1500)] + [b"\xff" + noise.randbytes(n) for n in range(20)]
        altered = packets[-1][:5] + bytes([packets[-1][5], packets[-1][6] ^ 0x10]) + packets[-1][7:]
        for datagram in junk + packets + [altered]:
            relay.send(datagram)

        other = self.join(server.ready["game"], "--name", "other")
        next_event(other, event="call")
        next_event(client, event="enter", type="Avatar")
        counters = self.shut_down(server)
        self.assertEqual(counters["malformed"], len(junk))
        self.assertEqual(counters["replayed"] + counters["forged"], len(packets) + 1)
        self.assertGreaterEqual(counters["replayed"], len(packets))
        self.assertEqual((counters["logins"], counters["calls"]), (2, 2))

    def test_output_that_cannot_be_written_is_a_failure(self):
        address = self.serve().ready["game"]
        for command in ["client", "--connect", address], ["demo"]:
            with self.subTest(command), open("/dev/full", "w") as full:
                result = subprocess.run(
                    [PROGRAM, *command, "world"], cwd=self.folder, env=ENVIRONMENT, stdout=full,
                    stderr=subprocess.PIPE, encoding="utf-8", timeout=TIMEOUT)
                self.assertEqual(result.returncode, 1)
                self.assertEqual(result.stderr.count("cannot write the results: No space"), 1)

    def test_bots_with_and_without_scripts(self):
        for flags, calls in ([], 12), (["--no-scripts"], 0):
            with self.subTest(flags):
                server = self.serve(files=asking("'hello'"))
                result = self.cellwright("bots", "world", "--connect", server.ready["game"],
                                         "--count", 12, "--seconds", 3, "--json", *flags)
                figures = json.loads(result.stdout)
                self.assertGreater(figures.pop("bytes_per_second"), 0)
                self.assertAlmostEqual(figures.pop("mean_active"), 13, delta=1)
                self.assertEqual(figures, {"connected": 12, "dropped": 0})
                wait_for_log(server, "onLogout ran for bot11")
                counters = self.shut_down(server)
                self.assertEqual((counters["logins"], counters["calls"]), (12, calls))


class Refusals(ServingTest):
    def test_a_wrong_key(self):
        server = self.serve()
        wrong = self.cellwright("key", "--data", "other").stdout.strip()
        message = self.refusal(server.ready["game"], "--key", wrong)
        self.assertIn(f"the server's key differs: it has {server.ready['key']}", message)
        self.assertEqual(self.shut_down(server)["logins"], 0)

    def test_F36_other_definitions_name_the_type_on_both_sides(self):
        server = self.serve()
        self.write({**WORLD, "defs/Avatar.def": AVATAR_DEF.replace("UNICODE", "INT32", 1)}, "old")
        reason = "the entity definitions differ: type Avatar is not the same"
        self.assertIn(reason, self.refusal(server.ready["game"], world="old"))
        wait_for_log(server, reason)

    def test_onLogin(self):
        server = self.serve()
        self.assertIn("you are banned", self.refusal(server.ready["game"], "--name", "banned"))
        self.join(server.ready["game"], "--name", "welcome")

    def test_guests_off_loopback_need_to_be_allowed(self):
        closed = self.serve(listen="0.0.0.0:0")
        self.assertIn("net.allow_guests", closed.stderr)
        self.assertIn("does not allow guest logins", self.refusal(f"127.0.0.1:{closed.port}"))
        self.shut_down(closed)
        allowing = self.serve("--set", "net.allow_guests=true", listen="0.0.0.0:0")
        self.join(f"127.0.0.1:{allowing.port}")
        self.assertNotIn("net.allow_guests", allowing.stderr)
