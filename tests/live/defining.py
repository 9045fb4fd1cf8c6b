"""Writing definitions, and reading what `cellwright check --defs-only` says of them."""

import itertools
import json
import re

from harness import LiveTest


def tag(name, *content):
    return f"<{name}>{''.join(content)}</{name}>"


def root(*lines):
    """The first of the lines is line 2."""
    return "\n".join(["<root>", *lines, "</root>"])


def prop(name, kind="INT8", flags="ALL_CLIENTS", more=""):
    return tag(name, tag("Type", kind), tag("Flags", flags), more)


def properties(*items):
    return tag("Properties", "\n".join(items))


def defaulted(kind, default):
    return properties(prop("p", kind, more=tag("Default", default)))


def repeat(pattern, count):
    return "".join(pattern.format(i) for i in range(count))


def only_a(*lines):
    return {"defs/entities.xml": root("<A/>"), "defs/A.def": root(*lines)}


def engine_world(entry, **defs):
    files = {f"scripts/entity_defs/{name}.def": text for name, text in defs.items()}
    return {"scripts/entities.xml": root(entry), **files}


class DefinitionTest(LiveTest):
    numbers = itertools.count()

    def check(self, files, *expected, status=0):
        """Each of `expected` is part of one problem, and there are no others."""
        world = self.write(files, under=f"world{next(self.numbers)}")
        result = self.cellwright("check", "--defs-only", "--json", world, status=status)
        problems = re.findall(r"^.*: (?:error|warning): .*$", result.stderr, re.MULTILINE)
        for text in expected:
            self.assertIn(text, "\n".join(problems))
        self.assertEqual(len(problems), len(expected), result.stderr)
        return None if status else json.loads(result.stdout)["types"]

    def refuse(self, files, *expected):
        self.check(files, *expected, status=1)
