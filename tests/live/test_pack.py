"""`cellwright pack`: what it ships, what it keeps back, and that a client runs from the result."""

import json
import shutil

from harness import ROOT, SAMPLES, LiveTest
from serving import next_event

# Whatever must stay on the server has `secret` in its name or its text.
GUARD = """
    <root>
        <!-- a secret remark -->
        <Properties>
            <secretPlan> <Type> SECRET_PLAN </Type> <Flags> CELL_PRIVATE </Flags> </secretPlan>
            <mood> <Type> STRING </Type> <Flags> CELL_PRIVATE </Flags>
                <Default> secret </Default> </mood>
            <rank> <Type> RANK </Type> <Flags> ALL_CLIENTS </Flags> </rank>
            <post> <Type> INT8 </Type> <Flags> ALL_CLIENTS </Flags> </post>
        </Properties>
        <CellMethods> <salute/> <secretOrder/> </CellMethods>
    </root>
"""
# It shows what its parent hides, and hides what its parent shows.
AVATAR = """
    <root>
        <Parent> Guard </Parent>
        <Implements> <Interface> SecretLedger </Interface> </Implements>
        <Properties>
            <motto> <Type> UNICODE </Type> <Flags> OWN_CLIENT </Flags>
                <Default> &lt;é &amp; ü&gt; </Default> </motto>
            <mood> <Type> STRING </Type> <Flags> ALL_CLIENTS </Flags> </mood>
            <post> <Type> INT8 </Type> <Flags> CELL_PRIVATE </Flags> </post>
        </Properties>
        <ClientMethods> <greet> <Arg> UNICODE </Arg> </greet> </ClientMethods>
        <CellMethods> <ask> <Exposed/> <Arg> UNICODE </Arg> </ask> <salute> <Exposed/> </salute>
        </CellMethods>
    </root>
"""
ALIASES = """
    <root>
        <SMALL> UINT8 </SMALL>
        <RANK> SMALL </RANK>
        <SECRET_PLAN> FIXED_DICT <Properties> <secretStep> <Type> SMALL </Type> </secretStep>
        </Properties> </SECRET_PLAN>
    </root>
"""
LEDGER = """<root> <Properties>
    <secretDebt> <Type> INT32 </Type> <Flags> CELL_PRIVATE </Flags> </secretDebt>
</Properties> </root>"""


def world_of(engine, defs, scripts, aliases):
    return {
        f"{defs}/Guard.def": GUARD,
        f"{defs}/Avatar.def": AVATAR,
        f"{defs}/SecretAgent.def": "<root/>",
        f"{defs}/interfaces/SecretLedger.def": LEDGER,
        f"{defs}/{aliases}": ALIASES,
        f"{scripts}/cell/SecretAgent.py": f"""
            import {engine}
            class SecretAgent({engine}.Entity): pass
        """,
        f"{scripts}/cell/Avatar.py": f"""
            import {engine}
            import odds
            class Avatar({engine}.Entity):
                def ask(self, caller, text):
                    self.mood = "glad"
                    self.client.greet(text.upper())
                def salute(self, caller): pass
                def secretOrder(self): pass
        """,
        f"{scripts}/client/Avatar.py": f"""
            import {engine}
            from words import hello
            class Avatar({engine}.Entity):
                def prerequisites(self):
                    return ["ui/sign.txt"]
                def onEnterWorld(self):
                    self.cell.ask(hello.text() + self.motto)
                def greet(self, text): pass
        """,
        f"{scripts}/common/odds.py": "secret = 0.01",
        f"{scripts}/common/words/__init__.py": "",
        f"{scripts}/common/words/secret.py": "",
        f"{scripts}/common/words/hello.txt": "hello ",
        f"{scripts}/common/words/hello.py": """
            from .reading import read
            def text():
                return read("hello.txt")
        """,
        f"{scripts}/common/words/reading.py": """
            import pathlib
            def read(name):
                return pathlib.Path(__file__).with_name(name).read_text()
        """,
        "assets/ui/sign.txt": "a sign",
        "assets/.env": "secret",
        "tests/test_secret.py": "",
        "notes.txt": "secret",
    }


OURS = {
    **world_of("cellwright", "defs", "entities", "types.xml"),
    "defs/entities.xml": "<root> <SecretAgent/> <Avatar/> </root>",
    "world.toml": '[accounts]\ntoken_audience = "secret"',
}
BIGWORLD = {
    **world_of("BigWorld", "scripts/entity_defs", "scripts", "alias.xml"),
    "scripts/entities.xml": "<root> <SecretAgent/> <Avatar/> </root>",
    "scripts/server_common/secret.py": "",
    "scripts/bot/Avatar.py": "# secret",
}
KBENGINE = {
    **world_of("KBEngine", "scripts/entity_defs", "scripts", "types.xml"),
    "scripts/entities.xml": '<root> <SecretAgent/> <Avatar hasClient="true"/> </root>',
    "scripts/data/d_secret.py": "",
    "res/server/kbengine.xml": "<root> <dbmgr> <password> secret </password> </dbmgr> </root>",
}
# Only kbemain.py says whose this is, and its members then come in BigWorld's order.
KBENGINE_BY_ITS_SCRIPTS = {
    **world_of("KBEngine", "scripts/entity_defs", "scripts", "alias.xml"),
    "scripts/entities.xml": "<root> <SecretAgent/> <Avatar/> </root>",
    "scripts/cell/kbemain.py": "",
}


class Packing(LiveTest):
    def pack(self, *arguments, world="world", status=0):
        return self.cellwright("pack", world, "--out", "pack", *arguments, status=status)

    def shipped(self):
        folder = self.folder / "pack"
        return {str(path.relative_to(folder)): path.read_bytes()
                for path in folder.rglob("*") if path.is_file()}

    def assert_no_secret(self):
        for name, content in self.shipped().items():
            self.assertNotIn(b"secret", (name.encode() + content).lower(), name)

    def join_from_the_pack(self, world="world"):
        """Serves the world, deletes it, and returns the server and a client."""
        server = self.start("serve", world, "--listen", "127.0.0.1:0", "--data", "data", "--json")
        address = server.read_json()["game"]
        shutil.rmtree(self.folder / "world")
        return server, self.start("client", "pack", "--connect", address, "--json")

    def check_layout(self, files, world="world"):
        self.write(files)
        self.pack(world=world)
        self.assert_no_secret()
        _, client = self.join_from_the_pack(world)
        self.assertEqual(next_event(client, event="set", name="mood")["value"], "glad")
        self.assertEqual(next_event(client, event="call")["value"], ["HELLO <É & Ü>"])
        self.assertEqual(client.stop(), 0)
        self.assertEqual(client.stderr, "")

    def test_our_layout(self):
        self.check_layout(OURS)

    def test_a_bigworld_folder(self):
        self.check_layout(BIGWORLD)

    def test_a_bigworld_scripts_folder(self):
        self.check_layout({**BIGWORLD, "scripts/assets/ui/sign.txt": ""}, "world/scripts")

    def test_a_kbengine_folder(self):
        self.check_layout(KBENGINE)

    def test_a_kbengine_folder_that_only_its_scripts_tell(self):
        self.check_layout(KBENGINE_BY_ITS_SCRIPTS)

    def test_the_demo_has_its_level_and_the_client_side_of_stock(self):
        for name in "defs", "entities":
            shutil.copytree(ROOT / name, self.folder / "world" / name,
                            ignore=shutil.ignore_patterns("stock"))
        shutil.copy(ROOT / "world.toml", self.folder / "world")
        self.pack()
        shipped = self.shipped()
        self.assertIn("entities/levels/keep.map", shipped)
        self.assertEqual([name for name in shipped if "/cell/" in name], [])
        self.assertIn(b"<health>", shipped["defs/stock/Player.def"])
        self.assertNotIn(b"CELL_P", b"".join(shipped[each] for each in shipped if "Trig" in each))
        _, client = self.join_from_the_pack()
        next_event(client, event="enter", type="HouseDoor")
        self.assertEqual(client.stop(), 0)
        self.assertNotRegex(client.stderr, "error|warning")

    def test_a_servers_own_type_still_hides_the_stock_one_that_it_replaces(self):
        self.write({
            "world.toml": 'extends = "stock"',
            "defs/entities.xml": "<root> <Lamp/> <SecretAgent/> </root>",
            "defs/Lamp.def": "<root> <Classnames> light </Classnames> </root>",
            "defs/SecretAgent.def": "<root/>"})
        self.pack()
        listed = self.shipped()["defs/entities.xml"]
        self.assertIn(b'<Lamp hasClient="false"', listed)
        self.assertNotIn(b"Secret", listed)

    def test_components_go_only_if_clients_see_them(self):
        avatar = AVATAR.replace("<Properties>", """<Components>
            <lamp> <Type> Lamp </Type> </lamp> <secretSafe> <Type> SecretSafe </Type> </secretSafe>
            </Components> <Properties>""")
        lamp = LEDGER.replace("</Properties>", """<lit> <Type> RANK </Type>
            <Flags> ALL_CLIENTS </Flags> </lit> </Properties>""")
        self.check_layout({**OURS, "defs/Avatar.def": avatar, "defs/components/Lamp.def": lamp,
                           "defs/components/SecretSafe.def": LEDGER})
        self.assertIn(b"<lit>", self.shipped()["defs/components/Lamp.def"])

    def test_a_converter_goes_with_its_type(self):
        aliases = ALIASES.replace("<RANK> SMALL", """<RANK> FIXED_DICT <Properties/>
            <implementedBy> ranks.converter </implementedBy>""")
        self.write({**OURS, "defs/types.xml": aliases, "entities/common/ranks.py": ""})
        self.pack()
        self.assertIn("entities/common/ranks.py", self.shipped())

    def test_every_level_goes_with_the_files_that_it_reads(self):
        world = self.write({**OURS, "levels/broken.map": "{"})
        shutil.copytree(ROOT / "tests/unit/level/fixtures", world / "levels", dirs_exist_ok=True)
        self.assertIn("broken.map: warning: this level cannot be shipped", self.pack().stderr)
        self.assertEqual({name for name in self.shipped() if name.startswith("levels/")},
                         {f"levels/{name}" for name in ("arch.map", "yard.map", "town.tmj",
                                                        "town.tmx", "parts/coin.tj",
                                                        "parts/tiles.tsx")})
        shutil.copy(world / "levels/yard.map", self.folder)
        result = self.pack("--set", "level=../yard.map", status=1)
        self.assertIn("outside the world's folder", result.stderr)

    def test_nothing_of_the_servers_gets_out_among_the_assets_or_through_a_link(self):
        files = {name: text for name, text in OURS.items() if name != "notes.txt"}
        world = self.write({
            **files, "keys.txt": "secret", "run/server.key": "secret", "run/backup.db": "secret",
            **dict.fromkeys(["a.creds", "tls/a.pem", "tls/a.key", "console.history"], "secret"),
            "world.toml": """
                assets = "."
                accounts.token_keys = "keys.txt"
                [cluster]
                nats_credentials = "a.creds"
                nats_certificate = "tls/a.pem"
                nats_key = "tls/a.key"
            """})
        (self.folder / "outside").write_text("secret")
        (world / "assets/out").symlink_to(self.folder / "outside")
        (world / "assets/loop").symlink_to(world)
        (world / "entities/client/rules.py").symlink_to("../cell/Avatar.py")
        self.assertIn("assets/out: warning: this link is left out", self.pack().stderr)
        self.assert_no_secret()
        self.assertIn("assets/ui/sign.txt", self.shipped())

    def test_a_computed_import_is_named_and_can_be_included(self):
        self.write({**OURS, "entities/common/skins/red.py": "", "entities/common/blue.py": "",
                    "entities/client/main.py": "__import__('blue')\n__import__('skins.' + 'red')"})
        self.assertIn("client/main.py:2: warning: this imports by a computed", self.pack().stderr)
        self.assertIn("entities/common/blue.py", self.shipped())
        self.assertNotIn("entities/common/skins/red.py", self.shipped())
        self.pack("--include", "entities/common/skins")
        self.assertIn("entities/common/skins/red.py", self.shipped())
        for path, cause in ("entities/cell", "never shipped"), ("..", "inside the world's folder"):
            self.assertIn(cause, self.pack("--include", path, status=1).stderr)

    def test_it_replaces_an_earlier_pack_and_nothing_else(self):
        world = self.write(OURS)
        self.pack()
        (world / "assets/ui/sign.txt").unlink()
        self.write({".cellwright-pack-killed/new/world.toml": ""}, under="pack")
        self.pack()
        before = self.shipped()
        self.assertEqual({*json.loads(before["pack.json"])["files"], "pack.json"}, set(before))
        self.assertNotIn("assets/ui/sign.txt", before)
        self.write({"entities/client/main.py": "\ndef broken(:"})
        self.assertIn("client/main.py:1: error", self.pack(status=1).stderr)
        self.assertEqual(self.shipped(), before)
        (self.folder / "pack/game.exe").write_text("mine")
        self.assertIn("holds game.exe, which no pack wrote", self.pack(status=1).stderr)
        result = self.cellwright("pack", world, "--out", world, status=1)
        self.assertIn("no pack wrote", result.stderr)
        self.assertIn("--out DIR is needed", self.cellwright("pack", world, status=2).stderr)

    def test_every_world_of_the_tests_passes_the_check_of_its_pack(self):
        worlds = [path for path in [*ROOT.glob("tests/world/*"), *SAMPLES.glob("defs/*")]
                  if (path / "defs").is_dir() or (path / "scripts").is_dir()]
        self.assertGreater(len(worlds), 10)
        for world in worlds:
            with self.subTest(world.name):
                self.pack(world=world)
