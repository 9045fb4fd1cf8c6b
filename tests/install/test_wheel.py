"""The wheel, installed offline into a virtual environment, and games that use it."""

import os
import pathlib
import re
import sys
import tempfile
import textwrap

from building import InstallTest, run
from harness import PROGRAM, ROOT
from serving import WORLD, asking, wait_for_log

GAME_ENVIRONMENT = {"PYTHONPATH": "", "PYTHONDONTWRITEBYTECODE": "1"}
if sanitizer := os.environ.get("SANITIZER"):
    GAME_ENVIRONMENT |= {"LD_PRELOAD": sanitizer, "ASAN_OPTIONS": "detect_leaks=0",
                         "PYTHONMALLOC": "malloc"}

PRELUDE = """
import sys, time
ADDRESS = sys.argv[1]

def until(client, kind, **fields):
    deadline = time.monotonic() + 60
    while time.monotonic() < deadline:
        for event in client.poll():
            if event.kind == kind and fields.items() <= event._asdict().items():
                return event
        time.sleep(0.005)
    raise AssertionError(f"no {kind} came")

def refusal(function, *arguments, **keywords):
    try:
        function(*arguments, **keywords)
    except BaseException as error:
        return f"{type(error).__name__}: {error}"
    raise AssertionError("it was allowed")
"""

# It presses space until the door is drawn open, and then the left arrow until the door has moved.
HEADLESS = """
import collections, os, runpy, pygame
example = runpy.run_path(sys.argv[2])
flip, deadline = pygame.display.flip, time.monotonic() + 60

held = collections.defaultdict(bool)
pygame.key.get_pressed = lambda: held

def inspect_frame():
    flip()
    assert time.monotonic() < deadline
    screen = pygame.display.get_surface()
    door = screen.get_at((320 + 3 * 24, 240))[:3]
    if held[pygame.K_LEFT]:
        far_right = {screen.get_at((x, 240))[:3] for x in range(430, 640)}
        if far_right & {example["OPEN"], example["ACTIVE"]}:
            pygame.event.post(pygame.event.Event(pygame.QUIT))
    elif door == example["ACTIVE"]:
        pygame.event.post(pygame.event.Event(pygame.KEYDOWN, key=pygame.K_SPACE))
    elif door == example["OPEN"]:
        assert screen.get_at((320, 240))[:3] == example["PLAYER"]
        pygame.image.save(screen, os.environ.get("FRAME", "frame.png"))
        print("the door is drawn open")
        held[pygame.K_LEFT] = True

pygame.display.flip = inspect_frame
sys.argv = ["game.py", "pack", "--connect", ADDRESS]
example["main"]()
"""


class Wheel(InstallTest):
    @classmethod
    def setUpClass(cls):
        folder = pathlib.Path(cls.enterClassContext(tempfile.TemporaryDirectory()))
        run("cmake", "--build", PROGRAM.parent, "--target", "wheel")
        # Debian's own pip and pygame serve it, so nothing is fetched.
        run(sys.executable, "-m", "venv", "--without-pip", "--system-site-packages", folder)
        cls.python = folder / "bin/python"
        run(cls.python, "-m", "pip", "--isolated", "install", "--no-index", "--no-compile",
            "--disable-pip-version-check", "--find-links", PROGRAM.parent / "dist", "cellwright")

    def play(self, script, files=None, world=WORLD, arguments=(), environment=None):
        """Runs a game against a server of the world, and returns all that it printed."""
        self.write({**world, **(files or {})})
        self.server = self.serve("world")
        (self.folder / "game.py").write_text(PRELUDE + textwrap.dedent(script))
        return run(self.python, "-X", "faulthandler", "game.py", self.server.address, *arguments,
                   folder=self.folder, environment={**GAME_ENVIRONMENT, **(environment or {})})

    def test_scripts_run_in_the_games_interpreter_and_the_game_uses_their_entities(self):
        self.assertEqual(self.play("""
            import cellwright
            from cellwright.client import Client
            for name in "ann", "bob":
                with Client("world", name) as client:
                    assert (client.state, client.player) == ("disconnected", None)
                    client.connect(ADDRESS)
                    event = until(client, "call", name="answer")
                    assert (event.entity, event.value) == (client.player, (name.upper(),))
                    assert type(client.player) is sys.modules["Avatar"].Avatar
                    assert cellwright.player() is client.player and client.state == "connected"
                    client.player.cell.ask("again")
                    until(client, "call", value=("AGAIN",))
                    assert client.player.story == "again" and client.stats.bytesReceived > 0
                    assert "Rock" in [each.className for each in client.entities.values()]
                    client.disconnect()
                    assert until(client, "disconnected").value is None
                    client.connect(ADDRESS)
                    player = until(client, "call").entity
                assert player.isDestroyed and "Avatar" not in sys.modules
        """, asking("cellwright.loginName()")), "")

    def test_it_leaves_the_games_signals_streams_path_and_modules_alone(self):
        self.assertEqual(self.play("""
            import _heapq, logging, os, re, signal
            signal.signal(signal.SIGPIPE, signal.SIG_DFL)

            def state():
                with open("/proc/thread-self/status") as status:
                    signals = re.findall(r"Sig(?:Blk|Ign|Cgt):\\s*(\\w+)", status.read())
                # The C library takes signals 32 and 33 once any thread starts.
                return ([int(mask, 16) & ~(3 << 31) for mask in signals], sys.stdout, sys.stderr,
                        sys.path[:], sys.excepthook, sys.gettrace(), _heapq.heappush,
                        logging.root.handlers[:], sys.dont_write_bytecode)

            def count_threads():
                return len(os.listdir("/proc/self/task"))

            before, finders = state(), sys.meta_path[:]
            from cellwright.client import Client
            assert count_threads() == 1
            with Client("world", "ann") as client:
                client.connect(ADDRESS)
                until(client, "call", value=("SHARED",))
                assert state() == before and count_threads() == 2
                import wheel
                assert "world" not in wheel.__file__
                sys.path.append("added by the game")
            assert sys.path.pop() == "added by the game"
            assert state() == before and sys.meta_path == finders
            with open("/proc/self/maps") as maps:
                assert "libpython" not in maps.read()
        """, {
            **asking("__import__('words').text"),
            "entities/common/words.py": "text = 'shared'",
            "entities/common/wheel.py": "",
            "entities/client/main.py": "def onConnected(): print('a script prints')",
        }), "a script prints\n")

    def test_scripts_find_their_own_modules_before_the_games(self):
        self.write({"main.py": "1 / 0", "components.py": "1 / 0", "hud.py": "text = 'hud'"}, ".")
        self.assertEqual(self.play("""
            from cellwright.client import Client
            with Client("world", "ann") as client:
                client.connect(ADDRESS)
                until(client, "call", value=("MAIN HUD",))
        """, {
            "defs/Rock.def": "<root><Components><a><Type>Lamp</Type></a></Components></root>",
            "defs/components/Lamp.def": "<root/>",
            "entities/client/components/Lamp.py": """
                import cellwright
                class Lamp(cellwright.EntityComponent): pass
            """,
            "entities/client/main.py": "text = 'main '",
            "entities/client/Avatar.py": """
                import cellwright, hud, main
                class Avatar(cellwright.Entity):
                    async def onEnterWorld(self):
                        await cellwright.sleep(0.01)
                        self.cell.ask(main.text + hud.text)
                        await cellwright.sleep(1000)
                    def answer(self, text): pass
            """}), "")

    def test_a_kbengine_world_leaves_the_games_output_alone(self):
        self.assertEqual(self.play("""
            from cellwright.client import Client
            for _ in range(2):
                with Client("world", "ann") as client:
                    client.connect(ADDRESS)
                    until(client, "enter")
                    print("the game prints")
        """, world={
            "scripts/entities.xml": '<root> <Avatar hasClient="true" hasCell="true"/> </root>',
            "scripts/entity_defs/Avatar.def": "<root/>",
            "scripts/client/Avatar.py": """
                import KBEngine
                KBEngine.scriptLogType(KBEngine.LOG_TYPE_ERR)
                class Avatar(KBEngine.Entity): pass
            """}), "the game prints\n" * 2)

    def test_a_scripts_error_is_logged_and_an_interrupt_reaches_the_game(self):
        output = self.play("""
            import logging
            from cellwright.client import Client
            logging.basicConfig(format="%(levelname)s from %(name)s: %(message)s")
            with Client("world", "ann") as client:
                sys.modules["main"].client = client
                client.connect(ADDRESS)
                assert refusal(until, client, "never") == "KeyboardInterrupt: "
                assert refusal(until, client, "never") == "SystemExit: 3"
                assert client.state == "connected"
        """, {"entities/client/main.py": """
            import signal, sys
            steps = [lambda: sys.exit(3), lambda: signal.raise_signal(signal.SIGINT),
                     lambda: client.close(), lambda: client.poll(), lambda: 1 / 0]

            def onFrame(dt):
                if steps:
                    steps.pop()()
        """})
        self.assertRegex(output, "(?s)ERROR from cellwright: .*onFrame failed.*ZeroDivisionError")
        self.assertEqual(output.count("RuntimeError: the client is busy"), 2)

    def test_a_game_that_never_closes_it_exits_cleanly_and_logs_out(self):
        self.assertEqual(self.play("""
            import threading
            from cellwright.client import Client

            def play():
                global client
                client = Client("world", "ann")
                client.connect(ADDRESS)
                until(client, "enter")

            thread = threading.Thread(target=play)
            thread.start()
            thread.join()
            assert "only the client's own thread" in refusal(client.poll)
        """, {"world.toml": "[net]\ntimeout_seconds = 1000"}), "")
        wait_for_log(self.server, "onLogout ran for ann")

    def test_wrong_uses_say_what_is_wrong(self):
        self.write({**WORLD, "entities/client/Avatar.py": "def ("}, under="broken")
        self.assertEqual(self.play("""
            from cellwright.client import Client
            assert "nowhere: error: there is no such folder" in refusal(Client, "nowhere")
            assert "client/Avatar.py:1: error" in refusal(Client, "broken")
            assert "64 hexadecimal digits" in refusal(Client, "world", key="abc")
            with Client("world", "banned") as client:
                assert "one client at a time" in refusal(Client, "world")
                assert refusal(client.connect, "no port").startswith("ConnectionError")
                assert "needs a password" in refusal(client.connect, ADDRESS, register=True)
                client.connect(ADDRESS)
                assert until(client, "disconnected").value == "you are banned"
            assert "the client is closed" in refusal(client.poll)
            client.close()
        """), "")

    def test_a_password_and_the_stock_classes(self):
        self.assertEqual(self.play("""
            from cellwright.client import Client
            with Client("world", "ann") as client:
                client.connect(ADDRESS, password="open sesame", register=True)
                assert until(client, "enter").entity.health == 100
                client.disconnect()
                client.connect(ADDRESS, password="a wrong one")
                client.poll()
                assert "password" in until(client, "disconnected").value
        """, world={"world.toml": 'extends = "stock"\n[accounts]\nallow_registering = true'}), "")

    def test_the_manuals_example(self):
        self.cellwright("new", "world")
        manual = (ROOT / "docs/python-client.md").read_text()
        [shown] = re.findall(r"(?s)```python\n(.*?)```", manual)
        script = shown.replace('"127.0.0.1:4000"', "ADDRESS").replace("myworld", "world")
        self.assertIn("the door creaks", self.play(script, world={}))

    def test_the_pygame_example_opens_a_door_from_a_pack(self):
        self.cellwright("new", "world")
        self.cellwright("pack", "world", "--out", "pack")
        # pygame 2.1.2 reads a file's name after freeing it, which the sanitizer must not see.
        environment = {"SDL_VIDEODRIVER": "dummy", "PYTHONMALLOC": "pymalloc"}
        output = self.play(HEADLESS, world={}, arguments=[ROOT / "client/examples/pygame/game.py"],
                           environment=environment)
        self.assertRegex(output, "(?s)creak.*the door is drawn open")
