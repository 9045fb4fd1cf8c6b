"""Definitions as an author meets them: through `cellwright check --defs-only`."""

import itertools
import json
import re

import digest_by_hand
from harness import ROOT, LiveTest

PAGE = (ROOT / "docs/definitions.md").read_text()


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


class Problems(DefinitionTest):
    def test_a_broken_list_hides_no_other_file(self):
        files = {**only_a(properties(prop("a", "NOPE"))), "defs/entities.xml": root("<A>")}
        self.refuse(files, "entities.xml:3: error: expected </A>", "A.def:2: error: unknown type")

    def test_a_broken_alias_file_neither_hides_nor_causes_problems(self):
        files = only_a(properties(prop("a", "SCORE"), prop("b", "UNIT8")))
        self.refuse({**files, "defs/types.xml": root("<x>", tag("SCORE", "INT8"))},
                    "types.xml:4: error: expected </x>", "A.def:3: error: unknown type UNIT8")

    def test_alias_errors(self):
        aliases = root(tag("X", "Y"), tag("Y", "INT8"), tag("Y", "INT16"), "<Z/>", tag("S", "S"),
                       tag("L", "ARRAY of INT8"), tag("FLOAT", "INT8"))
        self.refuse({**only_a(properties(prop("a", "X"))), "defs/types.xml": aliases},
                    ":2: error: the alias Y is used before", ":4: error: the alias Y is already",
                    ":5: error: <Z> names no type", ":6: error: the alias S is used before",
                    "write ARRAY <of>", ":8: warning: the alias FLOAT hides")

    def test_bigworld_keeps_the_first_of_a_repeated_alias(self):
        files = engine_world("<A/>", A=root(defaulted("Y", "200")))
        files["scripts/entity_defs/alias.xml"] = root(tag("Y", "UINT8"), tag("Y", "INT8"))
        self.check(files, "alias.xml:3: warning: the alias Y is already")

    def test_only_a_file_that_nothing_uses_is_mentioned(self):
        files = {**only_a(tag("Parent", "P")), "defs/P.def": root(properties(prop("a")))}
        types = self.check({**files, "defs/Q.def": root()}, "Q.def: warning: this file is not used")
        self.assertEqual([(t["name"], t["properties"]) for t in types], [("A", ["a"])])

    def test_misplaced_tags_and_unusable_names(self):
        self.refuse(only_a(properties(prop("a", more=tag("size", "3")), prop("class"),
                                      prop("__dict__")), tag("CellMethods", tag("hit", "INT8"))),
                    ":2: warning: <size> is ignored here", ":3: warning: class is a Python keyword",
                    ":4: error: Python keeps", ":5: warning: 'INT8' is ignored; write <Arg>")

    def test_bad_exposure_and_arguments(self):
        self.refuse(only_a(tag("ClientMethods", tag("a", "<Exposed/>")),
                           tag("BaseMethods", tag("b", tag("Exposed", "ALL_CLIENTS"))),
                           tag("CellMethods", tag("c", tag("Exposed", "false")),
                               tag("d", tag("Args", "INT8")))),
                    ":2: error: only cell and base", ":3: error: only a cell method",
                    "to keep clients out", ":4: error: write either <Arg>")

    def test_repeated_members(self):
        methods = tag("CellMethods", "<m/><m/><n/>\n", tag("n", tag("Arg", "INT8")))
        text = root(properties(prop("a"), prop("b"), prop("a")), methods)
        replaces = ":4: warning: this a replaces the one on line 2"
        self.refuse({**only_a(), "defs/A.def": text}, replaces, ":6: error: n is also declared")
        [a] = self.check(engine_world("<A/>", A=text), replaces, ":6: warning: n is also declared")
        self.assertEqual((a["properties"], a["methods"]["cell"]), (["a", "b"], ["m", "n"]))

    def test_kbengine_warns_of_one_name_on_two_sides(self):
        self.check(engine_world("<A hasCell='true'/>", P=root(properties(prop("a", flags="BASE"))),
                                A=root(tag("Parent", "P"), properties(prop("a")))),
                   "P.def:2: warning: a is also declared at")

    def test_bad_client_names(self):
        self.refuse({"defs/entities.xml": root("<A/><B/><C/><D/>"),
                     "defs/A.def": root(properties(prop("hp"))),
                     "defs/B.def": root(tag("ClientName", "A"), properties(prop("hp", "INT16"))),
                     "defs/C.def": root(tag("ClientName", "B")),
                     "defs/D.def": root(tag("ClientName", "Z"))},
                    "B.def:2: error: to be seen as A, B must declare hp",
                    "C.def:2: error: B has a <ClientName>", "D.def:2: error: <ClientName> Z is not")

    def test_bad_levels_and_dict_parents(self):
        self.refuse(only_a(tag("LoDLevels", tag("level", "5", tag("label", "CLOSE"))),
                           properties(prop("a", more=tag("DetailLevel", "CLOSR")),
                                      prop("b", "FIXED_DICT" + tag("Parent", "INT8")))),
                    ":3: error: A has no detail level CLOSR; did you mean CLOSE?",
                    ":4: error: the parent INT8 is not a FIXED_DICT")
        self.refuse(only_a("<DetailLevels/>"), "needs <NEAR>", "needs <MEDIUM>", "needs <FAR>")

    def test_bad_defaults_are_warnings(self):
        for kind, default, cause in [("VECTOR3", "1-2-3", "VECTOR3 needs 3 numbers"),
                                     ("VECTOR3", "(1 2 3", "VECTOR3 needs 3 numbers"),
                                     ("UINT64", str(2**64), "it is outside UINT64's range"),
                                     ("PYTHON", "open('x')", "write a Python literal"),
                                     ("PYTHON", "{1: 2, 1.0: 3}", "a dict has the same key twice")]:
            self.check(only_a(defaulted(kind, default)), f"is ignored: {cause}")


class Reading(DefinitionTest):
    def test_each_engine_has_its_member_order(self):
        for entry, order in [("<A/>", "pia"), ("<A hasBase='true'/>", "aip")]:
            own = root(tag("Parent", "P"), tag("Implements", tag("Interface", "I")),
                       tag("Interfaces", tag("type", "I")), properties(prop("a")))
            [a] = self.check(engine_world(entry, A=own, P=root(properties(prop("p"))),
                                          **{"interfaces/I": root(properties(prop("i")))}))
            self.assertEqual(a["properties"], list(order))

    def test_utf16_reads_like_utf8(self):
        text = root(properties(prop("größe"), prop("b", more=tag("Default", "\U0001f600"))))
        for encoding, mark in itertools.product(["utf-16-le", "utf-16-be"], ["\ufeff", ""]):
            data = (mark + text.replace("\n", "\r\n")).encode(encoding)
            [a] = self.check({**only_a(), "defs/A.def": data},
                             "A.def:3: warning: the default '\U0001f600' is ignored")
            self.assertEqual(a["properties"], ["größe", "b"])


class ReservedNames(DefinitionTest):
    def test_those_in_the_docs_are_refused(self):
        section = PAGE.split("## Reserved names")[1].split("\n## ")[0]
        names = re.findall(r"`(\w+)`", "".join(re.findall(r"^\|.*", section, re.MULTILINE)))
        self.assertLess({"id", "position", "client", "cell"}, set(names))
        self.refuse(only_a(properties(*map(prop, names))), *(f"built-in {n}," for n in names))

    def test_common_names_are_free(self):
        names = ["model", "name", "type", "health", "speed", "target", "owner", "layers", "yaw"]
        self.check(only_a(properties(*map(prop, names), prop("base", flags="CELL_PRIVATE"))))

    def test_an_engines_world_gets_only_a_warning(self):
        text = root(properties(prop("velocity"), prop("position", flags="BASE")))
        self.check(engine_world("<A/>", A=text), ":2: warning: every entity has a built-in velo")


class Limits(DefinitionTest):
    def bound(self, limit, make, message, status=1):
        self.check(make(limit))
        self.check(make(limit + 1), message, status=status)

    def test_file_sizes(self):
        self.bound(8 << 20, lambda n: {**only_a(), "defs/A.def": root().ljust(n).encode()},
                   "larger than the limit of 8 MiB")

        def four_files(total):
            entries = root(repeat("<T{}/>", 4))
            files = {f"defs/T{i}.def": root().ljust(8 << 20).encode() for i in range(3)}
            last = root().ljust(total - (24 << 20) - len(entries)).encode()
            return {**files, "defs/entities.xml": entries, "defs/T3.def": last}
        self.bound(32 << 20, four_files, "together are larger than the limit of 32 MiB")

    def test_elements(self):
        self.bound(1 << 20, lambda n: engine_world("<A/>", A=root("<x y=''/>", "<x/>" * (n - 5))),
                   "more than 1048576 elements")

    def test_types(self):
        def types(count):
            return {"defs/entities.xml": root(repeat("<T{}/>", count))}
        world = self.write({f"defs/T{i}.def": b"<root/>" for i in range(16384)})
        self.cellwright("check", "--defs-only", self.write(types(16384)))
        self.write(types(16385))
        result = self.cellwright("check", "--defs-only", world, status=1)
        self.assertIn("more than 16384 entity types", result.stderr)

    def test_members(self):
        self.bound(65535, lambda n: only_a(properties(repeat(prop("p{0}"), n))),
                   "more than 65535 properties")
        self.bound(65535, lambda n: only_a(tag("CellMethods", repeat("<m{}/>", n))),
                   "more than 65535 methods")

    def test_arguments_fields_and_levels(self):
        self.bound(64, lambda n: only_a(tag("CellMethods", tag("m", tag("Arg", "INT8") * n))),
                   "at most 64 arguments")
        field = tag("f{0}", tag("Type", "INT8"))
        self.bound(4096, lambda n: only_a(
            properties(prop("p", "FIXED_DICT" + properties(repeat(field, n))))), "4096 fields")
        self.bound(6, lambda n: only_a(tag("LoDLevels", repeat(tag("level", "{}"), n))),
                   "at most 6 detail levels")

    def test_nesting(self):
        self.bound(32, lambda n: only_a(
            properties(prop("p", "ARRAY<of>" * n + "INT8" + "</of>" * n))), "more than 32 deep")
        self.bound(32, lambda n: only_a(defaulted("PYTHON", "[" * n + "]" * n)),
                   "is ignored", status=0)
        self.bound(128, lambda n: only_a("<x>" * (n - 1) + "</x>" * (n - 1)), "more than 128 deep")

        def chain(count):
            parents = {f"defs/P{i}.def": root(tag("Parent", f"P{i + 1}")) for i in range(1, count)}
            return {**only_a(tag("Parent", "P1")), **parents, f"defs/P{count}.def": root()}
        self.bound(64, chain, "more than 64 deep")

    def test_names_and_values(self):
        self.bound(200, lambda n: only_a(properties(prop("n" * n))), "longer than 200 bytes")
        length_size = 3
        self.bound(1 << 20, lambda n: only_a(defaulted("STRING", "x" * (n - length_size))),
                   "larger than 1048576 bytes", status=0)

    def test_inherited_members(self):
        def heirs(total):
            # Sixteen types each count two files and the parent's methods; one more has the rest.
            rest = total - 16 * (2 + 65000) - 1
            files = {f"T{i}": root(tag("Parent", "P")) for i in range(16)}
            return engine_world(repeat("<T{}/>", 17), **files,
                                P=root(tag("CellMethods", repeat("<m{}/>", 65000))),
                                T16=root(tag("CellMethods", repeat("<m{}/>", rest))))
        self.bound(1 << 20, heirs, "the limit is 1048576 members")

    def test_parts_of_defaults(self):
        def arrays(total):
            # The file and its five properties count four each, and each array is a part too.
            sizes = [10**6] * 4 + [total - 4 * 10**6 - 6 * 4 - 5]
            return only_a(properties(*(prop(f"p{i}", f"ARRAY<of>INT8</of><size>{size}</size>")
                                       for i, size in enumerate(sizes))))
        self.bound(4 << 20, arrays, "4194304 parts of defaults")


class Docs(DefinitionTest):
    def test_the_example_world(self):
        files = dict(re.findall(r"```xml\n<!-- (\S+) -->\n(.*?)```", PAGE, re.DOTALL))
        methods = {"client": ["creak"], "cell": ["knock"], "base": []}
        self.assertEqual(self.check(files),
                         [{"name": "Door", "properties": ["glow", "isOpen"], "methods": methods}])

    def test_every_type_and_default_in_the_table(self):
        fields = properties(tag("a", tag("Type", "INT8")))
        parameters = {"ARRAY": tag("of", "INT8"), "TUPLE": tag("of", "INT8"), "FIXED_DICT": fields,
                      "USER_TYPE": tag("implementedBy", "a.b")}
        table = PAGE.split("| Type | Default, for example |\n|---|---|\n")[1].split("\n\n")[0]
        declared = []
        for row in table.splitlines():
            names, examples = row.split("|")[1:3]
            for name in re.findall(r"`([A-Z_0-9]+)`", names):
                for default in re.findall(r"`([^`]+)`", examples) or [""]:
                    declared.append(prop(f"p{len(declared)}", name + parameters.get(name, ""),
                                         more=tag("Default", default)))
        self.assertGreater(len(declared), 30)
        self.check(only_a(properties(*declared)))

    def test_the_digest_follows_from_the_text(self):
        page = (ROOT / "docs/value-encoding.md").read_text()
        self.assertIn(f"Its digest is `{digest_by_hand.chest().hex()}`", page)
