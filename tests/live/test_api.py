"""The stubs' source against the running modules, and docs/api.md against that source."""

import ast
import json
import re
import sys

from harness import ROOT, LiveTest

sys.path.append(str(ROOT / "common/python"))
from _cellwright_stubs import GAME, PARTS, SUBMODULES, reference  # noqa: E402

PACKAGE = ROOT / "common/python/cellwright"

# Each public name, with its parameters where Python knows them, or a class's own members.
SURVEY = """
    import importlib
    import inspect
    import cellwright

    def parameters(value):
        if inspect.isfunction(value):
            return list(inspect.signature(value).parameters)

    def members(value):
        kind = value if isinstance(value, type) else type(value)
        owners = [each for each in kind.__mro__ if "cellwright" in each.__module__]
        names = {name for each in owners for name in vars(each)}
        names |= set() if value is kind else set(getattr(value, "__dict__", ()))
        return {name: parameters(getattr(kind, name, None)) for name in names
                if not name.startswith(("_", "n_"))}

    def survey(submodules, **samples):
        found = {}
        for module in ["", *submodules]:
            source = importlib.import_module(f"cellwright.{module}".rstrip("."))
            found[module] = {name: getattr(source, name) for name in source.__all__}
        for name, sample in samples.items():
            module, _, name = name.rpartition(".")
            found[module][name] = sample
        return {module: {name: members(value) if isinstance(value, type) or
                         f"{module}.{name}".lstrip(".") in samples else parameters(value)
                         for name, value in names.items()} for module, names in found.items()}
    """
TEST = f"""
    import json
    import cellwright
    from cellwright import console
    from cellwright.testing import Sim, cluster
    from survey import survey

    def test_survey():
        with Sim() as sim:
            ann = sim.join("ann")
            samples = {{
                "_Channel": cellwright.channel("a"), "_Transaction": cellwright.transaction(),
                "_Level": cellwright.levelOf(), "console.Result": console.Result(""),
                "testing.Sim": sim, "testing.Client": ann, "testing.Link": ann.link,
                "testing._Base": sim.base, "testing._Store": sim.store}}
            samples["testing._Cluster"] = cluster.Cluster(None)
            samples["testing._Member"] = cluster.Member(None, 1, "cell")
            found = {{"cell": survey({SUBMODULES["cell"]}, **samples)}}
            found["base"] = sim.base.eval("__import__('survey').survey(['accounts'])")
            found["client"] = ann.eval("__import__('survey').survey(['accounts'])")
        with open("survey.json", "w") as stream:
            json.dump(found, stream)
    """
# Public to the engine's other modules, and not to scripts.
INTERNAL = {"_Transaction.put_off", "_Transaction.roll_back"}
# A mailbox makes its attributes when they are asked for.
DYNAMIC = {f"Mailbox.{name}" for name in ("id", "className", "cell", "base", "client")}
SOURCES = ("client/script", "common/script", "server", "common/python/cellwright",
           "common/python/_cellwright_host")


def parameters_of(entry):
    if isinstance(entry.node, ast.FunctionDef | ast.AsyncFunctionDef):
        given = entry.node.args
        every = [*given.posonlyargs, *given.args, given.vararg, *given.kwonlyargs, given.kwarg]
        return [each.arg for each in every if each]


def members_of(entry, entries):
    inherited = [entries.get(ast.unparse(each)) for each in getattr(entry.node, "bases", ())]
    members = {name: member for each in inherited if each
               for name, member in members_of(each, entries).items()}
    return members | {each.name: each for each in entry.members}


def differences(running, entries):
    """Both are by name, for one module."""
    public = {name for name in entries if name[0] != "_" or name in running}
    for name in sorted((public ^ set(running)) - {"accounts"}):
        yield f"{name} is only in the {'stubs' if name in public else 'module'}"
    for name in sorted(public & set(running)):
        entry, found = entries[name], running[name]
        if isinstance(found, list) and parameters_of(entry) not in (None, found):
            yield f"{name} takes {found}"
        if not isinstance(found, dict) or not isinstance(entry.node, ast.ClassDef):
            continue
        members = {each: member for each, member in members_of(entry, entries).items()
                   if "_callback" not in member.decorators}
        for each in sorted(set(members) | set(found)):
            if f"{name}.{each}" in INTERNAL | DYNAMIC:
                continue
            if each not in members or each not in found:
                yield f"{name}.{each} is only in the {'stubs' if each in members else 'module'}"
            elif found[each] and found[each][1:] != (parameters_of(members[each]) or [])[1:]:
                yield f"{name}.{each} takes {found[each]}"


def every_entry():
    entries = [each for file in reference.SECTIONS for each in reference.entries_of(file)]
    return entries + [member for each in entries for member in each.members]


class Api(LiveTest):
    maxDiff = None

    def test_the_stubs_have_the_names_and_parameters_of_the_running_modules(self):
        self.new_world({
            "entities/common/survey.py": SURVEY, "tests/test_survey.py": TEST,
            "entities/base/main.py": "", "level.ent": '{ "classname" "worldspawn" }',
            "world.toml": 'level = "level.ent"'})
        self.cellwright("test", "world", "-k", "survey")
        found = []
        for role, modules in json.loads((self.folder / "survey.json").read_text()).items():
            for module, running in modules.items():
                entries = {each.name: each for file in ([module] if module else PARTS[role])
                           for each in reference.entries_of(file)}
                found += [f"{role} {module}: {each}" for each in differences(running, entries)]
        self.assertEqual(found, [], "describe them in common/python/_cellwright_stubs/api")

    def test_the_stub_of_a_games_client_follows_its_source(self):
        """Only an interpreter that has the wheel can import it."""
        source = "# page.md\n" + (PACKAGE / "client.py").read_text()
        own, stub = reference.entries_in(source), reference.entries_of(GAME)

        def outline(entries):
            return {(each.name, member.name): parameters_of(member)
                    for each in entries for member in each.members}

        self.assertEqual(outline(own), outline(stub))

    def test_each_submodule_that_the_docs_name_has_a_stub(self):
        pages = set((ROOT / "docs").glob("*.md")) - {ROOT / "docs/architecture.md"}
        text = "".join(page.read_text() for page in pages)
        named = set(re.findall(r"(?:\bcellwright\.|from cellwright import )(\w+)", text))
        submodules = {path.stem for path in PACKAGE.iterdir()}
        self.assertEqual(named & submodules, {"client", *SUBMODULES["cell"]})

    def test_the_stubs_have_the_callbacks_that_the_engine_names(self):
        text = "".join(path.read_text() for folder in SOURCES for pattern in ("*.c", "*.py")
                       for path in (ROOT / folder).rglob(pattern))
        named = set(re.findall(r'"(on[A-Z][A-Za-z]+)"', text)) | {"onReal"}  # a decorator
        self.assertEqual(named, {each.name for each in every_entry()
                                 if re.match("on[A-Z]", each.name)})

    def test_the_reference_is_current_and_explains_every_name(self):
        self.assertEqual([each.name for each in every_entry()
                          if not each.meaning and each.name[0] != "_"], [])
        is_current = (ROOT / "docs/api.md").read_text() == reference.page()
        self.assertTrue(is_current, "generate docs/api.md again, as its introduction says")
