import os
import pathlib
import re
import tempfile
import unittest
from unittest import mock

from _cellwright_host import settings_reader
from _cellwright_host.settings import SETTINGS

TYPES = {"Avatar": True, "Player": True, "Prop": False}
PAGE = pathlib.Path("docs/settings.md").read_text()


def read(toml=None, assignments=(), overrides=None, types=TYPES, is_foreign=False):
    with tempfile.TemporaryDirectory() as root:
        if toml is not None:
            data = toml if isinstance(toml, bytes) else toml.encode()
            pathlib.Path(root, "world.toml").write_bytes(data)
        values, problems = settings_reader.read(root, is_foreign, types, assignments, overrides)
    return values, [f"{pathlib.Path(file).name}:{line}: {text}" for _, file, line, text in problems]


class Settings(unittest.TestCase):
    def test_defaults_that_depend_on_the_world(self):
        for types, player in (TYPES, "Avatar"), ({"Player": True}, "Player"), ({"Avatar": 0}, ""):
            self.assertEqual(read(types=types)[0]["player"], player)
        self.assertEqual([read(is_foreign=each)[0]["dormancy"] for each in (0, 1)], [True, False])
        for entities, clients in (1_000_000, 10_000), (100, 50), (1, 1):
            values, problems = read(f"max_entities = {entities}")
            self.assertEqual((values["max_clients"], problems), (clients, []))

    def test_overrides(self):
        values, problems = read(
            "tick_rate = 20\n[interest]\nradius = 1\nmargin = 2",
            ["interest.radius=50", "player = Player", "dormancy=False", "max_entities=1e5"],
            {"interest.margin": 3, "net": {"allow_guests": True}})
        self.assertEqual(problems, [])
        names = ("tick_rate interest.radius interest.margin player dormancy max_entities "
                 "net.allow_guests").split()
        self.assertEqual([values[name] for name in names], [20, 50, 3, "Player", False, 1e5, True])

    def test_files_as_editors_save_them(self):
        text = "# café\r\n[interest]\r\nradius = 7\r\nmargin = -1\r\n"
        for encoding in ("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32",
                         "utf-32-le", "utf-32-be"):
            with self.subTest(encoding):
                values, problems = read(text.encode(encoding))
                self.assertEqual(values["interest.radius"], 7)
                self.assertEqual([problem[:13] for problem in problems], ["world.toml:4:"])

    def test_each_problem_has_its_line_and_cause(self):
        for toml, expected in [
            ("\n# café".encode("latin-1"), ":2: byte 0xe9 is not UTF-8"),
            ("\r\n\r# café".encode("latin-1"), ":3: byte 0xe9 is not UTF-8"),
            ("player = “Avatar”", "column 10, where it has U+201C (left double quotation mark)"),
            ("\nplayer =\xa0'Avatar'", "where it has U+00A0 (no-break space)"),
            ("tick_rate = 10,5", "column 15, where it has ','"),
            ("\x1a", "where it has U+001A (unprintable)"),
            (r'level = "levels\town.map"', ":1: level has a control character, which is how TOML"),
            ("\n\nplayer = Avatar", ":3: not valid TOML"),
            ("player = [", ":1: not valid TOML"),
            ("a = " + "[" * 5000, "nested too deeply"),
            ("#" * 2**21, "larger than"),
            ("\ntickrate = 1", ":2: unknown setting 'tickrate'; did you mean 'tick_rate'?"),
            ("radius = 1", "did you mean 'interest.radius'?"),
            ("[net]\n\ntick_rate = 1", ":3: unknown setting 'net.tick_rate'; did you mean 'tick_"),
            ("interest = 5", "is a table"),
            ("\ninterest = {radius = nan}", ":2: interest.radius must be a number from 0 to"),
            ("tick_rate = true", "not true"),
            ("tick_rate = '10'", "not '10'; leave out the quotes"),
            ("max_entities = 10.5", "a whole number"),
            ("dormancy = 1", "true or false"),
            ("player = 'avatar'", "is not a type of this world; did you mean 'Avatar'?"),
            ("player = 'Prop'", "needs a cell part and a client part"),
            ("max_entities = 5\nmax_clients = 6", ":2: max_clients (6) must not be above"),
            ("assets = 'art'", "does not exist"),
            ("cluster.name = 'a.>'", "must be 1 to 64 letters"),
            ("cluster.nats_key = 'key.pem'", "needs cluster.nats_certificate"),
        ]:
            with self.subTest(toml[:40]):
                [problem] = read(toml)[1]
                self.assertIn(expected, problem)

    def test_the_environment_is_between_the_file_and_set(self):
        variables = {"CELLWRIGHT_TICK_RATE": "30", "CELLWRIGHT_INTEREST_RADIUS": "7\r",
                     "CELLWRIGHT_MODEL_SEEDS": "0:1", "CELLWRIGHT_SKILL": "9",
                     "CELLWRIGHT_NET_ORIGIN": "*"}
        with mock.patch.dict(os.environ, variables):
            values, problems = read("tick_rate = 20\ninterest.radius = 1", ["tick_rate=40"])
        self.assertEqual((values["tick_rate"], values["interest.radius"]), (40, 7))
        self.assertEqual(len(problems), 2, problems)
        self.assertIn("did you mean CELLWRIGHT_NET_ORIGINS?", problems[0])
        self.assertIn("CELLWRIGHT_SKILL:0: skill must be a whole number", problems[1])

    def test_bad_overrides(self):
        problems = read(assignments=["tick_rate", "tick_rate=fast"], overrides={"x": 1})[1]
        self.assertEqual([problem.split(":")[0] for problem in problems],
                         ["--set", "--set", "settings"])

    def test_the_manual_matches_the_table(self):
        rows = re.findall(r"^\| `([a-z_.]+)` \| (.*?) \| (.*?) \|", PAGE, re.MULTILINE)
        self.assertEqual([name for name, _, _ in rows], list(SETTINGS))
        for name, default, allowed in rows:
            setting = SETTINGS[name]
            self.assertEqual(allowed, setting.allowed(), name)
            if name != "player":
                self.assertEqual(setting.parse(default.split("`")[1]), setting.default, name)

    def test_the_manuals_example_is_valid(self):
        values, problems = read(re.search(r"```toml\n(.*?)```", PAGE, re.DOTALL)[1])
        self.assertEqual((values["interest.radius"], problems), (200, []))
