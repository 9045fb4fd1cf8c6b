"""Definitions as an author meets them: through `cellwright check --defs-only`."""

import itertools
import re

import digest_by_hand
from defining import DefinitionTest, defaulted, engine_world, only_a, prop, properties, root, tag
from harness import ROOT

PAGE = (ROOT / "docs/definitions.md").read_text()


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
