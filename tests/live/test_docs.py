"""A code block whose first line names a file is part of a world, and that world's tests pass."""

import re

from harness import ROOT, LiveTest

FILE = re.compile(r"(?ms)^```\w+\n(?:#|//|<!--) (\S+\.\w+)(?: -->)?\n(.*?)^```")
PAGES = sorted((ROOT / "docs").glob("*.md"))
TESTED_ELSEWHERE = {"definitions", "tutorial", "web-client"}


class Docs(LiveTest):
    def test_the_examples_run_in_a_new_world(self):
        for page in [ROOT / "README.md", *PAGES]:
            files = dict(FILE.findall(page.read_text()))
            if page.stem in TESTED_ELSEWHERE or not files:
                continue
            with self.subTest(page.name):
                world = page.stem
                if world != "worlds":  # which starts from an empty folder
                    self.cellwright("new", world)
                self.write(files, under=world)
                tests = [name for name in files if name.startswith("tests/")]
                self.assertTrue(tests)
                self.assertIn(" passed, 0 failed", self.cellwright("test", world, *tests).stdout)

    def test_every_link_leads_somewhere_and_the_readme_lists_every_page(self):
        for page in [ROOT / "README.md", *PAGES]:
            for target in re.findall(r"\]\(([^)#:]+)[)#]", page.read_text()):
                self.assertTrue((page.parent / target).exists(), f"{page.name} links to {target}")
        for page in PAGES:
            self.assertIn(f"(docs/{page.name})", (ROOT / "README.md").read_text())
