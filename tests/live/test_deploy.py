"""The nginx configuration and the systemd unit that ship with the server."""

import http.client
import os
import shutil
import socket
import ssl
import subprocess
import unittest

from harness import PROGRAM, ROOT, TIMEOUT
from serving import ServingTest, asking, next_event, wait_until
from websocket_peer import Relay, WebSocket

DEPLOY = ROOT / "server/admin/deploy"
NGINX = shutil.which("nginx", path=f"{os.environ['PATH']}:/usr/sbin")
TEMPORARIES = "client_body", "proxy", "fastcgi", "uwsgi", "scgi"


def is_listening(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


class Deploy(ServingTest):
    def start_nginx(self, game):
        """With the shipped file, in which only the addresses and the certificate differ."""
        subprocess.run(
            ["openssl", "req", "-x509", "-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:P-256",
             "-nodes", "-subj", "/CN=game.example", "-addext", "subjectAltName=DNS:game.example",
             "-keyout", "privkey.pem", "-out", "fullchain.pem"],
            cwd=self.folder, check=True, capture_output=True, timeout=TIMEOUT)
        with socket.create_server(("127.0.0.1", 0)) as probe:
            port = probe.getsockname()[1]
        site = (DEPLOY / "nginx.conf").read_text().replace("127.0.0.1:4000", game)
        site = site.replace("listen 443", f"listen 127.0.0.1:{port}")
        site = site.replace("/etc/ssl/game.example", str(self.folder))
        paths = "".join(f"{each}_temp_path {each};" for each in TEMPORARIES)
        self.write({"nginx.conf": f"daemon off; master_process off; pid nginx.pid; events {{}}\n"
                                  f"http {{ access_log off; {paths}\n{site} }}"}, under="")
        nginx = subprocess.Popen([NGINX, "-p", self.folder, "-c", "nginx.conf", "-e", "stderr"])
        self.addCleanup(nginx.wait)
        self.addCleanup(nginx.kill)
        wait_until(lambda: nginx.poll() is not None or is_listening(port), lambda: "no nginx")
        self.assertIsNone(nginx.poll())
        return port

    def test_a_client_plays_through_nginx_over_tls(self):
        server = self.serve("--set", "net.trusted_proxies=127.0.0.1", "--set", "net.page=page",
                            "--set", "net.allow_guests=true",
                            files={"page/index.html": "front", **asking("'hello'")})
        port = self.start_nginx(server.ready["game"])
        context = ssl.create_default_context(cafile=self.folder / "fullchain.pem")
        host = f"game.example:{port}"

        def secure(plain):
            return context.wrap_socket(plain, server_hostname="game.example")

        page = http.client.HTTPConnection(host)
        page.sock = self.enterContext(secure(socket.create_connection(("127.0.0.1", port))))
        page.request("GET", "/")
        self.assertEqual(page.getresponse().read(), b"front")

        headers = {"Host": host, "Origin": "https://other.example", "X-Forwarded-For": "192.0.2.1"}
        self.assertEqual(self.enterContext(WebSocket(port, headers, secure)).status, 403)
        self.assertIn("refused a WebSocket from 127.0.0.1:", server.stderr)

        headers["Origin"] = f"https://{host}"
        with WebSocket(port, headers, secure) as websocket, Relay(websocket) as relay:
            next_event(self.join(relay.address), event="call", value=["HELLO"])

    @unittest.skipUnless(shutil.which("systemd-analyze"), "there is no systemd here")
    def test_systemd_accepts_the_unit(self):
        unit = (DEPLOY / "cellwright@.service").read_text()
        for start in "=", "=-":
            unit = unit.replace(f"{start}cellwright ", f"{start}{PROGRAM} ")
        self.write({"cellwright@town.service": unit}, under="")
        result = subprocess.run(["systemd-analyze", "verify", "./cellwright@town.service"],
                                cwd=self.folder, capture_output=True, text=True, timeout=TIMEOUT)
        complaints = [line for line in result.stderr.splitlines() if "cellwright" in line]
        self.assertEqual((result.returncode, complaints), (0, []), result.stderr)
