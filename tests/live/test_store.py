"""The store of a real server, and `cellwright store`."""

import contextlib
import os
import pty
import re
import shutil
import signal
import sqlite3
import subprocess

from harness import ENVIRONMENT, PROGRAM, ROOT, TIMEOUT
from postgres import Postgres
from serving import WORLD, ServingTest, wait_for_log, wait_until

UNITS = ROOT / "tests/unit/store"

# It makes one account after another, and prints the number of each once it is confirmed.
BUSY = {"entities/cell/main.py": """
    import cellwright

    async def onStart(space):
        for number in range(100_000):
            await cellwright.accounts.create(f"user{number}", None)
            print(f"confirmed {number}")
"""}

FILLING = {"entities/cell/main.py": """
    import os, signal, cellwright

    async def onStart(space):
        with open("data/ballast", "wb", buffering=0) as ballast:
            ballast.write(bytes(1 << 21))
        made = cellwright.accounts.create("ann", None)
        await cellwright.sleep(1)
        print("confirmed while full:", made.done())
        os.remove("data/ballast")
        await made
        print("confirmed afterwards")
        os.kill(os.getpid(), signal.SIGTERM)
"""}


def confirmed(server):
    return len(re.findall(r"confirmed \d+", server.stderr))


def wait_for_more(server):
    count = confirmed(server)
    wait_until(lambda: confirmed(server) > count + 2, lambda: server.stderr)


class StoreTest(ServingTest):
    def old_store(self):
        """The fixture in `data`, and in `world` definitions that differ from its own."""
        shutil.copytree(UNITS / "world", self.folder / "world")
        (self.folder / "data").mkdir()
        with contextlib.closing(sqlite3.connect(self.folder / "data/store.sqlite")) as db:
            db.executescript((UNITS / "fixtures/format-1.sql").read_text())

    def dump(self, path="data/store.sqlite"):
        with contextlib.closing(sqlite3.connect(self.folder / path)) as db:
            return [line for line in db.iterdump() if "cw_store" not in line]


class Sqlite(StoreTest):
    def test_a_second_server_is_refused_the_data_folder_until_the_first_has_died(self):
        first = self.serve()
        second = self.cellwright("serve", "world", "--listen", "127.0.0.1:0", status=1)
        self.assertIn("data: the data folder is in use by another server", second.stderr)
        first.stop(signal.SIGKILL)
        self.shut_down(self.serve())

    def test_a_backup_of_a_busy_server_holds_all_that_was_confirmed(self):
        server = self.serve("--set", "tick_rate=100", files=BUSY)
        wait_for_more(server)
        count = confirmed(server)
        result = self.cellwright("store", "backup", "world", "copy.sqlite")
        self.assertEqual(result.stderr, "")
        self.assertGreaterEqual(int(re.search(r"accounts: (\d+)", result.stdout)[1]), count)
        self.assertEqual([path.name for path in self.folder.glob("copy*")], ["copy.sqlite"])
        self.assertEqual((self.folder / "copy.sqlite").stat().st_mode & 0o77, 0)
        refusal = self.cellwright("store", "restore", "world", "copy.sqlite", "--force", status=1)
        self.assertIn("in use by another server", refusal.stderr)
        self.cellwright("store", "restore", "world", "copy.sqlite", "--data", "other")
        self.assertEqual(self.dump("other/store.sqlite"), self.dump("copy.sqlite"))
        self.assertGreaterEqual(self.shut_down(server)["store_rows_written"], count)

    def test_a_dry_run_says_what_a_migration_then_does(self):
        self.old_store()
        before = self.dump()
        changes = "Hero.guild: added\nChest.items: converted to ARRAY of FIXED_DICT\n"
        self.assertEqual(self.cellwright("store", "migrate", "world", "--dry-run").stdout,
                         changes + "Would migrate 2 entities\n")
        self.assertEqual(self.dump(), before)
        self.assertEqual(self.cellwright("store", "migrate", "world").stdout,
                         changes + "Migrated 2 entities\n")
        self.assertEqual(self.cellwright("store", "migrate", "world").stdout,
                         "Migrated 0 entities\n")

    def test_no_command_accepts_definitions_that_would_lose_data(self):
        self.old_store()
        before = self.dump()
        chest = self.folder / "world/defs/Chest.def"
        chest.write_text(chest.read_text().replace("UINT8", "INT8"))
        for command in (["store", "migrate", "world", "--dry-run"], ["store", "migrate", "world"],
                        ["serve", "world", "--listen", "127.0.0.1:0"]):
            self.assertIn("Chest.items[0].count: 200 is outside INT8's range",
                          self.cellwright(*command, status=1).stderr)
            self.assertEqual(self.dump(), before)

    def test_wrong_calls_and_files_are_explained(self):
        self.write({**WORLD, "junk": "not a database, " * 20, "empty": ""})
        for arguments, status, text in [
            ("save world", 2, "ACTION is backup, restore, migrate or copy"),
            ("backup world", 2, "FILE is missing"),
            ("restore world file --dry-run", 2, "only migrate takes --dry-run"),
            ("backup world file", 1, "data/store.sqlite: unable to open"),
            ("backup world world/junk", 1, "it already exists"),
            ("restore world absent", 1, "absent: there is no such file"),
            ("restore world world/junk", 1, "world/junk: file is not a database"),
            ("restore world world/empty", 1, "world/empty: it holds no Cellwright store"),
            ("copy world", 1, "set store.url"),
        ]:
            self.assertIn(text, self.cellwright("store", *arguments.split(), status=status).stderr)

    def test_progress_shows_on_a_terminal(self):
        self.old_store()
        screen, terminal = pty.openpty()
        self.addCleanup(os.close, screen)
        self.addCleanup(os.close, terminal)
        subprocess.run([PROGRAM, "store", "backup", "world", "copy"], cwd=self.folder, check=True,
                       env={**ENVIRONMENT, "TERM": "xterm"}, stdout=terminal, stderr=terminal,
                       timeout=TIMEOUT)
        shown = b""
        while not shown.endswith(b"\n"):
            shown += os.read(screen, 4096)
        self.assertRegex(shown, rb"copying: 2 of 9 \(22%\).*\r\x1b\[KCopied entities: 2")

    def test_a_full_disk_keeps_the_world_running(self):
        (self.folder / "data").mkdir()
        on_small_disk = ["-rm", "sh", "-c", 'mount -t tmpfs -o size=1m none data && exec "$@"', "-"]
        if subprocess.run(["unshare", *on_small_disk, "true"], cwd=self.folder).returncode:
            self.skipTest("this user may not mount a file system of its own")
        self.write({**WORLD, **FILLING})
        log = self.cellwright(*on_small_disk, PROGRAM, "serve", "world", "--listen", "127.0.0.1:0",
                              program="unshare").stderr
        self.assertRegex(log, r"(?s)cannot commit.*disk is full.*committing again.*afterwards")
        self.assertIn("confirmed while full: False", log)


class PostgreSql(StoreTest):
    @classmethod
    def setUpClass(cls):
        cls.db = cls.enterClassContext(Postgres())

    def test_a_crash_of_the_database_loses_nothing_confirmed(self):
        url = self.db.create_database()
        server = self.serve("--set", f"store.url={url}", "--set", "tick_rate=100", files=BUSY)
        wait_for_more(server)
        self.db.stop()
        try:
            wait_for_log(server, "the store cannot commit")
            self.assertIn("PostgreSQL: connection to server", self.cellwright(
                "serve", "world", "--listen", "127.0.0.1:0", "--data", "other",
                "--set", f"store.url={url}", status=1).stderr)
        finally:
            self.db.start()
        wait_for_log(server, "the store is committing again")
        wait_for_more(server)
        server.stop(signal.SIGKILL)
        stored = int(self.db.query("SELECT count(*) FROM cw_accounts", url))
        self.assertIn(stored - confirmed(server), (0, 1))
        self.assertNotIn(self.db.password, server.stderr)
        self.assertFalse((self.folder / "data/store.sqlite").exists())

    def test_a_copy_to_postgresql_and_back_is_the_same_store(self):
        self.old_store()
        setting = ["--set", f"store.url={self.db.create_database()}"]
        self.assertEqual(self.cellwright("store", "copy", "world", *setting).stdout,
                         "Copied entities: 2, accounts: 1, saved spaces: 1\n")
        again = self.cellwright("store", "copy", "world", *setting, status=1)
        self.assertIn("--force", again.stderr)
        self.cellwright("store", "backup", "world", "back.sqlite", *setting)
        self.assertEqual(sorted(self.dump("back.sqlite")), sorted(self.dump()))

    def test_no_error_shows_the_password(self):
        self.write(WORLD)
        place = f"127.0.0.1:{self.db.port}/postgres"
        for url, text in [
            (f"postgresql://cellwright:secret@{place}", "password authentication failed"),
            (f"postgresql://cellwright:secret@{place}?sslmode=require", "SSL was required"),
            (f"postgresql://cellwright:secret%zz@{place}", "is not of the form"),
            (f"postgresql://cellwright:my@secret@{place}", "write @ as %40"),
            (f"postgresql://127.0.0.1:secret/1@{place}", "/ as %2F"),
            (f"mysql://cellwright:secret@{place}", "is not of the form"),
        ]:
            log = self.cellwright("serve", "world", "--listen", "127.0.0.1:0",
                                  "--set", f"store.url={url}", status=1).stderr
            self.assertIn(text, log)
            self.assertNotIn("secret", log)
