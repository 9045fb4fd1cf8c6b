"""Settings and definitions, through `cellwright check`."""

from defining import (
    DefinitionTest, defaulted, engine_world, only_a, prop, properties, repeat, root, tag
)
from page import limit


class Definitions(DefinitionTest):
    def bound(self, row, make, message, status=1):
        """`message` may hold the figure, as {}, or the figure in MiB, as {mib}."""
        most = limit(row)
        self.check(make(most))
        self.check(make(most + 1), message.format(most, mib=most >> 20), status=status)

    def test_file_sizes(self):
        self.bound("A file of definitions",
                   lambda n: {**only_a(), "defs/A.def": root().ljust(n).encode()},
                   "larger than the limit of {mib} MiB")

        def four_files(total):
            entries, each = root(repeat("<T{}/>", 4)), total // 4
            files = {f"defs/T{i}.def": root().ljust(each).encode() for i in range(3)}
            last = root().ljust(total - 3 * each - len(entries)).encode()
            return {**files, "defs/entities.xml": entries, "defs/T3.def": last}
        self.bound("All files of definitions", four_files,
                   "together are larger than the limit of {mib} MiB")

    def test_elements(self):
        self.bound("XML elements and attributes in one load",
                   lambda n: engine_world("<A/>", A=root("<x y=''/>", "<x/>" * (n - 5))),
                   "more than {} elements")

    def test_types(self):
        def types(count):
            return {"defs/entities.xml": root(repeat("<T{}/>", count))}
        most = limit("Entity types")
        world = self.write({f"defs/T{i}.def": b"<root/>" for i in range(most)})
        self.cellwright("check", "--defs-only", self.write(types(most)))
        self.write(types(most + 1))
        result = self.cellwright("check", "--defs-only", world, status=1)
        self.assertIn(f"more than {most} entity types", result.stderr)

    def test_members(self):
        row = "A type's properties, or methods in one section"
        self.bound(row, lambda n: only_a(properties(repeat(prop("p{0}"), n))),
                   "more than {} properties")
        self.bound(row, lambda n: only_a(tag("CellMethods", repeat("<m{}/>", n))),
                   "more than {} methods")

    def test_arguments_fields_and_levels(self):
        self.bound("A method's arguments",
                   lambda n: only_a(tag("CellMethods", tag("m", tag("Arg", "INT8") * n))),
                   "at most {} arguments")
        field = tag("f{0}", tag("Type", "INT8"))
        self.bound("Fields of a FIXED_DICT", lambda n: only_a(
            properties(prop("p", "FIXED_DICT" + properties(repeat(field, n))))), "{} fields")
        self.bound("A type's detail levels",
                   lambda n: only_a(tag("LoDLevels", repeat(tag("level", "{}"), n))),
                   "at most {} detail levels")

    def test_nesting(self):
        self.bound("Nesting of a value", lambda n: only_a(
            properties(prop("p", "ARRAY<of>" * n + "INT8" + "</of>" * n))), "more than {} deep")
        self.bound("Nesting of a value", lambda n: only_a(defaulted("PYTHON", "[" * n + "]" * n)),
                   "is ignored", status=0)
        self.bound("Nesting of XML", lambda n: only_a("<x>" * (n - 1) + "</x>" * (n - 1)),
                   "more than {} deep")

        def chain(count):
            parents = {f"defs/P{i}.def": root(tag("Parent", f"P{i + 1}")) for i in range(1, count)}
            return {**only_a(tag("Parent", "P1")), **parents, f"defs/P{count}.def": root()}
        self.bound("Nesting of parents and interfaces", chain, "more than {} deep")

    def test_names_and_values(self):
        self.bound("A name in definitions", lambda n: only_a(properties(prop("n" * n))),
                   "longer than {} bytes")
        length_size = 3
        self.bound("One value", lambda n: only_a(defaulted("STRING", "x" * (n - length_size))),
                   "larger than {} bytes", status=0)

    def test_inherited_members(self):
        def heirs(total):
            # Sixteen types each count two files and the parent's methods; one more has the rest.
            rest = total - 16 * (2 + 65000) - 1
            files = {f"T{i}": root(tag("Parent", "P")) for i in range(16)}
            return engine_world(repeat("<T{}/>", 17), **files,
                                P=root(tag("CellMethods", repeat("<m{}/>", 65000))),
                                T16=root(tag("CellMethods", repeat("<m{}/>", rest))))
        most = limit("Parts of all defaults") // 4
        self.check(heirs(most))
        self.refuse(heirs(most + 1), f"the limit is {most} members")

    def test_parts_of_defaults(self):
        def arrays(total):
            # The file and its five properties count four each, and each array is a part too.
            sizes = [10**6] * 4 + [total - 4 * 10**6 - 6 * 4 - 5]
            return only_a(properties(*(prop(f"p{i}", f"ARRAY<of>INT8</of><size>{size}</size>")
                                       for i, size in enumerate(sizes))))
        self.bound("Parts of all defaults", arrays, "{} parts of defaults")

    def test_errors_shown(self):
        most = limit("Errors shown from one load")
        for count in most, most + 1:
            world = self.write(only_a(properties(repeat(prop("p{0}", "NO") + "\n", count))))
            said = self.cellwright("check", "--defs-only", world, status=1).stderr
            self.assertEqual(said.count("unknown type"), most)
            self.assertEqual("1 more" in said, count > most, said[-200:])
