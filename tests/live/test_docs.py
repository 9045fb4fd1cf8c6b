"""A code block whose first line names a file is part of a world, and that world's tests pass."""

import re

from harness import ROOT, LiveTest

PAGES = ["README.md", "docs/scripting.md", "docs/testing.md", "docs/visibility.md"]
PAGES += ["docs/physics.md", "docs/client-scripts.md", "docs/visual-entities.md", "docs/worlds.md"]
PAGES += ["docs/prediction.md"]
PAGES += ["docs/gameplay.md", "docs/stock.md", "docs/components.md"]
PAGES += ["docs/accounts.md", "docs/async.md"]
PAGES += ["docs/base.md"]
PAGES += ["docs/persistence.md"]
PAGES += ["docs/console.md", "docs/inspector.md"]
PAGES += ["docs/saves.md", "docs/reload.md"]
PAGES += ["docs/cluster-failures.md", "docs/cluster-scripts.md"]
FILE = re.compile(r"(?ms)^```\w+\n(?:#|//|<!--) (\S+\.\w+)(?: -->)?\n(.*?)^```")


class Docs(LiveTest):
    def test_the_examples_run_in_a_new_world(self):
        for number, page in enumerate(PAGES):
            with self.subTest(page):
                files = dict(FILE.findall((ROOT / page).read_text()))
                world = f"world{number}"
                if page != "docs/worlds.md":  # which starts from an empty folder
                    self.cellwright("new", world)
                self.write(files, under=world)
                tests = [name for name in files if name.startswith("tests/")]
                self.assertTrue(tests)
                self.assertIn(" passed, 0 failed", self.cellwright("test", world, *tests).stdout)

    def test_every_link_leads_somewhere_and_the_readme_lists_every_page(self):
        pages = sorted((ROOT / "docs").glob("*.md"))
        for page in [ROOT / "README.md", *pages]:
            for target in re.findall(r"\]\(([^)#:]+)[)#]", page.read_text()):
                self.assertTrue((page.parent / target).exists(), f"{page.name} links to {target}")
        for page in pages:
            self.assertIn(f"(docs/{page.name})", (ROOT / "README.md").read_text())
