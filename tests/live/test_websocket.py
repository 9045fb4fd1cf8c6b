"""The game's TCP listener: WebSockets, and the page."""

import http.client
import json
import os
import socket
import struct

from harness import TIMEOUT
from operating import OperatingTest
from serving import WORLD, asking, next_event, wait_for_log, wait_until
from websocket_peer import BINARY, CLOSE, CONTINUATION, PING, PONG, TEXT, Relay, WebSocket, frame

PROXIED = "--set", "net.trusted_proxies=127.0.0.1, 10.0.0.0/8"


def read_to_end(connection):
    return b"".join(iter(lambda: connection.recv(65536), b""))


class WebTest(OperatingTest):
    def websocket(self, server, **headers):
        headers = {name.replace("_", "-"): value for name, value in headers.items()}
        return self.enterContext(WebSocket(server.port, headers))

    def connect(self, server):
        return self.enterContext(socket.create_connection(("127.0.0.1", server.port), TIMEOUT))


class Playing(WebTest):
    def test_it_shares_a_world_with_udp_and_survives_a_new_socket(self):
        server = self.serve(files=asking("'x' * 5000"))
        relay = self.enterContext(Relay(self.websocket(server)))
        ann = self.join(relay.address, "--name", "ann")
        next_event(ann, event="call", name="answer", value=["X" * 5000])
        old, relay.websocket = relay.websocket, self.websocket(server)
        old.socket.shutdown(socket.SHUT_RDWR)
        bob = self.join(server.ready["game"], "--name", "bob")
        next_event(ann, event="enter", id=bob.player)
        next_event(bob, event="enter", id=ann.player)
        counters = self.shut_down(server)
        self.assertEqual((counters["logins"], counters["address_changes"]), (2, 1))
        wait_for_log(ann, "the server is shutting down")

    def test_frames(self):
        server = self.serve()
        websocket = self.websocket(server)
        websocket.send(b"not ", BINARY, is_last=False)
        websocket.send(b"hello", PING)
        websocket.send(b"a datagram", CONTINUATION)
        websocket.send(b"")
        websocket.send(b"x" * 1200)
        websocket.send(b"again", PING)
        self.assertEqual([websocket.receive(), websocket.receive()],
                         [(PONG, b"hello"), (PONG, b"again")])
        for data, code in [
            (frame(b"text", TEXT), 1003),
            (frame(b"x" * 1201), 1009),
            (frame(b"x" * 700, is_last=False) + frame(b"x" * 700, CONTINUATION), 1009),
            (b"\x82\xff" + struct.pack(">Q", 2**62) + b"mask, and more", 1009),
            (b"\x82\x01x", 1002),
            (frame(struct.pack(">H", 1000), CLOSE), 1000),
        ]:
            websocket = self.websocket(server)
            websocket.socket.sendall(data)
            closing = struct.pack(">BBH", 0x80 | CLOSE, 2, code)
            self.assertEqual(read_to_end(websocket.socket), closing, data[:20])
        self.assertEqual(self.shut_down(server)["malformed"], 3)

    def test_a_peer_that_pings_and_never_reads_is_dropped(self):
        websocket = self.websocket(self.serve())
        pings = frame(b"x" * 125, PING) * 1000
        with self.assertRaises(ConnectionError):
            for _ in range(1000):
                websocket.socket.sendall(pings)

    def test_a_peer_that_never_reads_loses_datagrams_and_keeps_its_socket(self):
        server = self.serve()
        with socket.socket(socket.AF_INET, socket.SOCK_DGRAM) as catcher:
            catcher.bind(("127.0.0.1", 0))
            catcher.settimeout(TIMEOUT)
            self.start("client", "world", "--connect", f"127.0.0.1:{catcher.getsockname()[1]}")
            hellos = frame(catcher.recv(2048)) * 2000
        websocket = self.websocket(server)

        def overflows():
            websocket.socket.sendall(hellos)
            return self.metrics(server)["datagrams_unsent_total"] > 0

        wait_until(overflows, lambda: "the queue has no limit")
        self.assertEqual(self.metrics(server)["websockets"], 1)
        self.assertEqual({websocket.receive()[0] for _ in range(4000)}, {BINARY})

    def test_a_flood_of_frames_waits_its_turn(self):
        server = self.serve()
        self.websocket(server).socket.sendall(frame(b"x") * 9000)
        counts = []

        def has_all():
            counts.append(self.metrics(server)["malformed_total"])
            return counts[-1] == 9000

        wait_until(has_all, lambda: f"only {counts[-1]} were read")
        self.assertTrue([count for count in counts if 4000 <= count < 9000], counts)

    def test_silent_connections_are_closed(self):
        server = self.serve("--set", "net.timeout_seconds=0.5")
        silent, slow, websocket = self.connect(server), self.connect(server), self.websocket(server)
        slow.sendall(b"GET / HTTP/1.1\r\nHost: ")
        for connection in silent, slow, websocket.socket:
            self.assertEqual(read_to_end(connection), b"")


class Guards(WebTest):
    def test_origins(self):
        server = self.serve("--set", "net.origins=https://Friend.example:443/, http://b.example:81")
        own = f"127.0.0.1:{server.port}"
        for origin, host, status in [
            (f"http://{own}", own, 101),
            ("http://LOCALHOST:7", "localhost:7", 101),
            ("https://friend.example", own, 101),
            ("http://b.example:81", own, 101),
            ("http://friend.example", own, 403),
            ("https://friend.example.org", own, 403),
            ("http://127.0.0.1:1", own, 403),
            ("null", own, 403),
            ("http://rebound.example", "rebound.example", 403),
        ]:
            websocket = self.websocket(server, Origin=origin, Host=host)
            self.assertEqual(websocket.status, status, origin)
        self.assertIn("http://friend.example, which is not in net.origins", server.stderr)
        self.assertEqual(self.websocket(server, Sec_WebSocket_Version="8").status, 426)

    def test_a_trusted_proxy_names_the_peer_and_ends_the_trust_in_loopback(self):
        server = self.serve(*PROXIED, "--set", "net.connections_per_address=1")

        def via(hops):
            return self.websocket(server, X_Forwarded_For=hops)

        first = via("192.0.2.9, 203.0.113.7, 10.1.2.3")
        self.assertEqual([via(hops).status for hops in (
            "203.0.113.7", "::ffff:203.0.113.7", "192.0.2.9", "2001:db8::1", "2001:db8::2")],
            [429, 429, 101, 101, 429])
        with Relay(first) as relay:
            self.assertIn("guest", self.refusal(relay.address, "--name", "ann"))
        self.assertIn("from 203.0.113.7:", server.stderr)
        first.socket.close()
        wait_until(lambda: via("203.0.113.7").status == 101, lambda: "the place was never freed")

    def test_a_proxy_that_nobody_declared_does_not_make_its_peers_local_guests(self):
        server = self.serve()
        for header in ("Forwarded", "x_forwarded_for", "X_Forwarded_Proto", "X_Real_IP", "Via"):
            self.assertEqual(self.websocket(server, **{header: "192.0.2.9"}).status, 403, header)
        self.assertIn("set net.trusted_proxies", server.stderr)
        self.assertEqual(self.websocket(server).status, 101)
        server.stop()
        allowing = self.serve("--set", "net.allow_guests=true")
        self.assertEqual(self.websocket(allowing, X_Forwarded_For="192.0.2.9").status, 101)

    def test_an_untrusted_peer_cannot_name_another(self):
        server = self.serve("--set", "net.trusted_proxies=10.0.0.1")
        self.websocket(server, X_Forwarded_For="203.0.113.7", Origin="http://other.example")
        self.assertIn("refused a WebSocket from 127.0.0.1:", server.stderr)

    def test_bad_settings_and_a_taken_port(self):
        self.write(WORLD)
        taken = self.enterContext(socket.create_server(("127.0.0.1", 0))).getsockname()[1]
        for port, setting, expected in [
            (0, "net.origins=game.example", "'game.example' is not an origin"),
            (0, "net.trusted_proxies=10.0.0.0/33", "'10.0.0.0/33' is not an address"),
            (taken, "net.websocket=true", f"{taken} (TCP): address already in use"),
        ]:
            result = self.cellwright("serve", "world", "--listen", f"127.0.0.1:{port}",
                                     "--set", setting, status=1)
            self.assertIn(expected, result.stderr)
        self.serve("--set", "net.websocket=false", listen=f"127.0.0.1:{taken}")

    def test_bad_requests(self):
        server = self.serve()
        for request, status in [
            (b"\x16\x03\x01 not HTTP", 400),
            (b"GET /%00 HTTP/1.1\r\n\r\n", 400),
            (b"GET /%4 HTTP/1.1\r\n\r\n", 400),
            (b"GET /" + b"x" * 20_000, 431),
            (b"GET / HTTP/1.1\r\n" + b"a: b\r\n" * 101, 431),
            (b"POST / HTTP/1.1\r\nContent-Length: 1\r\n\r\n", 413),
            (b"POST / HTTP/1.1\r\nTransfer-Encoding: chunked\r\n\r\n1\r\nx", 413),
            (b"DELETE / HTTP/1.0\r\n\r\n", 405),
            (b"GET /server.json HTTP/1.1\r\nEmpty:\r\nHost: a.example\r\n"
             b"Connection: close\r\n\r\n", 403),
        ]:
            connection = self.connect(server)
            connection.sendall(request)
            self.assertEqual(int(read_to_end(connection).split()[1]), status, request[:40])
        self.shut_down(server)


class Page(WebTest):
    def test_a_folder_that_holds_what_is_the_servers_is_refused(self):
        self.write({**WORLD, "page/index.html": "", "page/secret": ""})
        (self.folder / "world/alias").symlink_to(".")
        self.cellwright("key", "--data", "world/page/keys")
        for page, more, exposed in [
            (".", [], "world"),
            ("alias", [], "world"),
            ("entities", [], "entities"),
            ("page", ["--data", "world/page/data"], "page/data"),
            ("page", ["--key-file", "world/page/keys/server.key"], "server.key"),
            ("page", ["--set", "cluster.nats_credentials=page/secret"], "page/secret"),
        ]:
            result = self.cellwright("serve", "world", "--listen", "127.0.0.1:0",
                                     "--set", f"net.page={page}", *more, status=1)
            self.assertRegex(result.stderr, f"net.page: .* download .*{exposed};")

    def test_files(self):
        big = os.urandom(300_000)
        server = self.serve("--set", "net.page=page", files={
            "page/index.html": "front", "page/a b/index.html": "inner", "page/big.wasm": big,
            "page/empty.js": "", "page/.env": "secret", "page2/secret": "secret"})
        (self.folder / "world/page/link").symlink_to("../page2/secret")
        os.mkfifo(self.folder / "world/page/pipe")
        connection = http.client.HTTPConnection("127.0.0.1", server.port, timeout=TIMEOUT)
        self.addCleanup(connection.close)

        def get(path, method="GET", **headers):
            connection.request(method, path, headers=headers)
            self.response = connection.getresponse()
            return self.response.status, self.response.read()

        self.assertEqual(get("/?x=1"), (200, b"front"))
        self.assertEqual(get("/a%20b/"), (200, b"inner"))
        self.assertEqual(get("/a%20b")[0], 301)
        self.assertEqual(get("/empty.js"), (200, b""))
        self.assertEqual(get("/big.wasm", "HEAD"), (200, b""))
        self.assertEqual(get("/big.wasm"), (200, big))
        self.assertEqual(self.response.headers["Content-Type"], "application/wasm")
        known = {"If-None-Match": self.response.headers["ETag"]}
        self.assertEqual(get("/big.wasm", **known), (304, b""))
        for path in "/.env", "/../page2/secret", "/%2e%2e/page2/secret", "/link", "/pipe", "/no":
            self.assertEqual(get(path)[0], 404, path)
        self.assertEqual(json.loads(get("/server.json")[1]), {"key": server.ready["key"]})

        pipelined = self.connect(server)
        pipelined.sendall(b"GET / HTTP/1.1\r\n\r\n" * 50 + b"GET / HTTP/1.0\r\n\r\n")
        self.assertEqual(read_to_end(pipelined).count(b"\r\n\r\nfront"), 51)
        self.connect(server).sendall(b"GET /big.wasm HTTP/1.1\r\n\r\n" * 100)
        self.shut_down(server)
