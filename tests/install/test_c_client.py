"""The C client, built without the server's dependencies, installed, and used from there."""

import re
import shlex

from building import InstallTest, products, run
from harness import ROOT

STRICT = ["-Wall", "-Wextra", "-Wshadow", "-Wconversion", "-pedantic", "-Werror"]
COMPILERS = [["cc", "-std=c11", "-D_POSIX_C_SOURCE=200809L", "-x", "c"],
             ["c++", "-std=c++11", "-x", "c++"]]


def awkward_definitions(names):
    """Each name is a property, a field, an argument and both kinds of method."""
    def each(pattern):
        return "".join(pattern.format(name) for name in names)

    arguments = f"<Args>{each('<{0}> INT8 </{0}>')}</Args>"
    fields = each("<{0}> <Type> ARRAY <of> STRING </of> </Type> </{0}>")
    return f"""<root>
        <Properties>
            {each('<{0}> <Type> INT8 </Type> <Flags> ALL_CLIENTS </Flags> </{0}>')}
            <record> <Type> FIXED_DICT <Properties> {fields} </Properties> </Type>
                <Flags> ALL_CLIENTS </Flags> </record>
        </Properties>
        <ClientMethods> {each('<{0}_/>')} <told> {arguments} </told> </ClientMethods>
        <CellMethods> {each('<{0}_><Exposed/></{0}_>')} <tell> <Exposed/> {arguments} </tell>
        </CellMethods>
        <BaseMethods> <tell> <Exposed/> </tell> </BaseMethods>
    </root>"""


class CClient(InstallTest):
    @classmethod
    def setUpClass(cls):
        cls.prefix = products().client_prefix
        [cls.library] = cls.prefix.rglob("libcellwright_client.so")
        cls.example = cls.prefix / "share/cellwright/examples/c"

    def flags(self):
        found = run("pkg-config", "--cflags", "--libs", "cellwright-client",
                    environment={"PKG_CONFIG_LIBDIR": str(self.library.parent / "pkgconfig")})
        return [*shlex.split(found), f"-Wl,-rpath,{self.library.parent}"]

    def test_it_needs_nothing_of_the_servers(self):
        self.assertIn("python-3.11-embed", products().refusal)
        self.assertNotRegex(products().client_cache, "(?i)sqlite|libpq|wslay|http_parser|cunit")
        self.assertNotRegex(products().client_commands, "python3|/server/|/node")
        self.assertNotRegex(run("ldd", self.library), "python|sqlite|libpq|wslay|http_parser")
        self.assertFalse((self.prefix / "bin").exists())

    def test_it_exports_what_its_header_declares_and_no_more(self):
        header = (self.prefix / "include/cellwright/client.h").read_text()
        declared = set(re.findall(r"(?m)^(?!typedef)\w[^(\n]*\b(cw_\w+)\(", header))
        lines = run("nm", "--dynamic", "--defined-only", self.library).splitlines()
        exported = {line.split()[2].partition("@")[0] for line in lines}
        self.assertIn("cw_client_create", declared)
        self.assertEqual(exported, declared | {"CELLWRIGHT_0"})
        self.assertIn("soname: [libcellwright_client.so.0]", run("readelf", "-d", self.library))

    def test_the_example_through_cmake(self):
        build = self.folder / "build"
        run("cmake", "-S", self.example, "-B", build, "-G", "Ninja",
            f"-DCMAKE_PREFIX_PATH={self.prefix}")
        run("cmake", "--build", build)
        world = self.new_world()
        self.assertIn("Door enters at x = 3.0\n",
                      run(build / "watch", world, self.serve(world).address))

    def test_the_example_through_pkg_config_with_the_installed_stock_and_with_a_pack(self):
        program = self.folder / "watch"
        run("cc", self.example / "watch.c", "-o", program, *self.flags())
        world = self.write({"world.toml": 'extends = "stock"'})
        self.cellwright("pack", world, "--out", "pack")
        address = self.serve(world).address
        for folder in world, self.folder / "pack":
            self.assertIn("Player enters at", run(program, folder, address))

    def test_the_manual_shows_the_example(self):
        [shown, *_] = re.findall(r"(?s)```c\n(.*?)```", (ROOT / "docs/c-client.md").read_text())
        self.assertIn(shown, (self.example / "watch.c").read_text())

    def compile_with_header(self, world, source):
        """Yields the program, built as C and then as C++."""
        self.assertEqual(self.cellwright("generate", "c", world, "--out", "out").stdout,
                         "out/world.h\n")
        for compiler in COMPILERS:
            run(*compiler, *STRICT, "-Iout", source, "-o", "typed", *self.flags(),
                folder=self.folder)
            yield self.folder / "typed"

    def test_the_generated_header_carries_every_kind_of_value_both_ways(self):
        world = ROOT / "tests/install/typed"
        address = self.serve(world).address
        for program in self.compile_with_header(world, world / "client.c"):
            self.assertEqual(run(program, world, address), "every value came back\n")

    def test_the_generated_header_compiles_whatever_the_names(self):
        names = ("int class NULL errno linux bool to event value data is_none this a-b a.b a_b "
                 "a__b a_b_2 größe 名前 x is B_get_c c").split()
        types = "A A_get_B A-b A_b new bytes vector3 int8_list is 門".split()
        aliases = "".join(f"<{name}> FIXED_DICT <Properties/> </{name}>" for name in types)
        uses = "".join(f"<Arg> {name} </Arg>" for name in types)
        world = self.write({
            "scripts/entities.xml": f"<root>{''.join(f'<{name}/>' for name in types)}</root>",
            "scripts/entity_defs/alias.xml": f"<root>{aliases}</root>",
            **{f"scripts/entity_defs/{name}.def": awkward_definitions(names).replace(
                "<told>", f"<each> {uses} </each> <told>") for name in types},
            "main.c": '#include <errno.h>\n#include "world.h"\n'
                      "int main(void) { return !sizeof world_new_get_class(NULL, 0); }\n"})
        self.assertEqual(len(list(self.compile_with_header(world, world / "main.c"))), 2)
        self.assertNotIn("__", re.sub('".*"', "", (self.folder / "out/world.h").read_text()))
