"""Passwords and tokens on a real server, with PyJWT standing in for a game's backend."""

import json
import signal
import time

import jwt
from cryptography.hazmat.primitives import serialization
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey
from serving import ServingTest, wait_for_log

PASSWORD = "correct hörse battery"
REGISTER = ("--set", "accounts.allow_registering=true")


class Accounts(ServingTest):
    def token(self, *arguments):
        return self.cellwright("token", *arguments).stdout.strip()

    def test_a_password_outlives_a_kill_and_is_never_written_down(self):
        server = self.serve(*REGISTER)
        self.write({"password": f"\ufeff{PASSWORD}\r\n".encode("utf-16-le")}, under=".")
        self.join(server.ready["game"], "--name", "ann", "--password-file", "password",
                  "--register").stop()
        server.stop(signal.SIGKILL)

        again = self.serve()
        address = again.ready["game"]
        self.assertIn("has an account", self.refusal(address, "--name", "ann"))
        self.assertIn("is wrong", self.refusal(address, "--name", "ann", "--password", "hörse"))
        client = self.join(address, "--name", "ann", "--password", PASSWORD)
        client.stop()
        self.shut_down(again)
        stored = b"".join(each.read_bytes() for each in (self.folder / "data").iterdir())
        self.assertIn(b"$argon2id$v=19$m=65536,t=2", stored)
        self.assertNotIn("hörse".encode(), stored)
        self.assertNotIn("hörse", server.stderr + again.stderr + client.stderr)

    def test_guessing_is_throttled_alike_for_a_name_that_does_not_exist(self):
        address = self.serve().ready["game"]
        refusals = [
            self.cellwright("client", "world", "--connect", address, status=1,
                            environment={"CELLWRIGHT_PASSWORD": "a guess"}).stderr
            for _ in range(6)
        ]
        self.assertEqual(["is wrong" in each for each in refusals], [True] * 5 + [False])
        self.assertIn("too many failed logins", refusals[-1])

    def test_F31_a_token_works_once_even_across_a_kill(self):
        server = self.serve()
        token = self.token("ann", "--seconds", 300)
        self.join(server.ready["game"], "--token", token)
        server.stop(signal.SIGKILL)
        again = self.serve()
        self.assertIn("used already", self.refusal(again.ready["game"], "--token", token))
        self.assertIn("'ann'", again.stderr)
        for part in token.split(".")[1:]:
            self.assertNotIn(part, server.stderr + again.stderr)

    def test_a_stock_library_reads_our_tokens_and_signs_with_our_secret(self):
        address = self.serve().ready["game"]
        secret = self.token("--secret")
        claims = jwt.decode(self.token("ann", "--claims", '{"vip": true}'), secret, ["HS256"])
        self.assertEqual((claims["sub"], claims["vip"]), ("ann", True))
        self.join(address, "--token", jwt.encode({"sub": "zoë", "exp": time.time() + 99}, secret))

    def test_a_backends_public_key_replaces_the_servers_secret(self):
        key = Ed25519PrivateKey.generate()
        pem = key.public_key().public_bytes(serialization.Encoding.PEM,
                                            serialization.PublicFormat.SubjectPublicKeyInfo)
        address = self.serve(files={
            "backend.pem": b"\xef\xbb\xbf" + pem.replace(b"\n", b"\r\n"),
            "world.toml": '[accounts]\ntoken_keys = "backend.pem"\ntoken_audience = "eu"',
        }).ready["game"]
        claims = {"sub": "ann", "exp": int(time.time()) + 200, "aud": "eu"}
        self.join(address, "--token", jwt.encode(claims, key, "EdDSA"))
        for token in (jwt.encode(claims, Ed25519PrivateKey.generate(), "EdDSA"),
                      self.token("ann", "--audience", "eu")):
            self.assertIn("signature is wrong", self.refusal(address, "--token", token))

    def test_a_bad_file_of_keys_stops_the_server(self):
        self.new_world({"keys": "# ours\ntoo short"})
        log = self.cellwright("serve", "world", "--listen", "127.0.0.1:0", "--set",
                              "accounts.token_keys=keys", status=1).stderr
        self.assertIn("world/keys:2: a shared secret must be 32", log)

    def test_bots_take_a_token_each_or_one_password(self):
        server = self.serve(*REGISTER)
        address = server.ready["game"]
        self.write({"tokens": self.token("bot", "--count", 3)}, under=".")
        bots = ("bots", "world", "--connect", address, "--json", "--no-scripts")
        log = self.cellwright(*bots, "--token-file", "tokens", status=2).stderr
        self.assertIn("10 needed, 3 given", log)
        for name, how in (("bot", ("--token-file", "tokens")),
                          ("pat", ("--name", "pat", "--password", PASSWORD, "--register"))):
            crowd = self.start(*bots, "--count", 3, *how)
            for number in range(3):
                wait_for_log(server, f"{name}{number} joined")
            crowd.stop()
            self.assertEqual(json.loads(crowd.read_line())["dropped"], 0)
