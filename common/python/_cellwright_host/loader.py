"""Loading one role's scripts, and checking them against the definitions."""

from __future__ import annotations

import os
from importlib import import_module

from _cellwright_core import ScriptTimeout

from . import Problem, classnames, importer, role, stock
from .signatures import argument_range, is_async, yields

TYPE_CHECKING = False
if TYPE_CHECKING:
    from types import ModuleType
    from typing import Any

# What loader.c passes. A method: its name, its number of arguments, whether it gets its caller's
# id, and where it is declared. A lineage: a type's name and its ancestors', each with whether it is
# stock's. A world: the role, the dialect, the folders of its scripts, of the role's and of stock's,
# and the fields of each EntityType.
Method = tuple[str, int, bool, str, int]
Lineage = list[tuple[str, bool]]
World = tuple[str, str, str, str, str | None, list[tuple[object, ...]]]

ANSWERED_AT_ONCE = ("onLogin", "onLogOnAttempt", "prerequisites", "absorbDamage")


class Property:
    def __init__(self, is_on_base: int, is_for_others: int) -> None:
        self.is_on_base, self.is_for_others = is_on_base, is_for_others


class EntityType:
    def __init__(self, fields: tuple[Any, ...]) -> None:
        self.lineage: Lineage = fields[0]
        self.has_part: bool = fields[1]  # this role's
        self.is_client_only: bool = fields[2]
        self.script: str | None = fields[3]
        self.methods: list[Method] = fields[4]
        self.classnames: list[str] = fields[5]
        self.properties = {name: Property(*facts) for name, facts in fields[6]}
        self.components = [(slot, EntityType(kind)) for slot, kind in fields[7]]
        self.name, self.is_stock = self.lineage[0]


class Loader:
    def __init__(self, world: World, is_checking: bool = False) -> None:
        self.role, self.dialect, self.scripts, self.folder, self.stock, types = world
        self.types = [EntityType(fields) for fields in types]
        self.is_checking = is_checking
        self.is_lenient = is_checking and self.dialect != "cellwright"
        self.folders = importer.search_folders(self.role, self.dialect, self.scripts, self.folder)
        self.script_of = {each.name: each.script for each in self.types if each.script}
        self.stock_folders = stock.search_folders(self.stock, self.role)
        self.modules: dict[str, ModuleType | None] = {}
        self.component_classes: dict[str, type | None] = {}
        self.problems: list[Problem] = []
        self.is_out_of_time = False

    def report(self, file: str, line: int, message: str, is_error: bool = True) -> None:
        """Names a script the way the world was named, as the definitions' problems do."""
        inside = os.path.join(os.path.abspath(self.scripts), "")
        if file.startswith(inside):
            file = os.path.join(self.scripts, file.removeprefix(inside))
        self.problems.append((is_error, file, line, message))

    def report_exception(self, error: BaseException, script: str, is_error: bool = True) -> None:
        from . import diagnosis

        folder = self.stock if self.stock and self.is_stock(script) else self.scripts
        file, line, message = diagnosis.locate(error, script, folder)
        if self.is_lenient and diagnosis.needs_other_engine(error):
            is_error = False
            message += "; the scripts that need this were compiled, but not checked further"
        self.report(file, line, message, is_error)

    def main_script(self) -> str | None:
        names = ["main.py"]
        if self.dialect == "kbengine":
            names.append("kbemain.py")
        elif self.dialect == "bigworld" and self.role != "client":
            names.append("BWPersonality.py")
        for name in names:
            if os.path.isfile(path := os.path.join(self.folder, name)):
                return path
        return None

    def is_stock(self, script: str) -> bool:
        return os.path.dirname(os.path.abspath(script)) in self.stock_folders

    def import_script(self, script: str) -> ModuleType:
        folder, file = os.path.split(script)
        # The other engines put this folder on sys.path, and we leave it a package.
        if self.dialect == "cellwright" and folder == os.path.join(self.folder, "components"):
            return import_module(f"components.{file.removesuffix('.py')}")
        if self.is_stock(script):
            return stock.import_script(script)
        return importer.import_script(script)

    def module(self, script: str | None) -> ModuleType | None:
        if script and script not in self.modules:
            self.modules[script] = None
            try:
                if not self.is_out_of_time:
                    self.modules[script] = self.import_script(script)
            except BaseException as error:
                # The watchdog would go on to interrupt scripts that did nothing wrong.
                self.is_out_of_time = isinstance(error, ScriptTimeout)
                self.report_exception(error, script)
        return self.modules[script] if script else None

    def class_in(self, script: str, name: str, base: type | None = None) -> type | None:
        """None once a problem is reported."""
        module = self.module(script)
        if module is None:
            return None
        found = vars(module).get(name)
        if isinstance(found, type) and issubclass(found, base or entity_class()):
            return found
        if isinstance(found, type):
            wanted = base.__name__ if base else "Entity"
            message = f"class {name} must derive from cellwright.{wanted}"
        else:
            similar = [other for other in vars(module) if other.lower() == name.lower()]
            message = f"there is no class {name} in this file"
            message += f"; it has '{similar[0]}'" if similar and found is None else ""
        self.report(script, class_line(script, name), message)
        return None

    def nearest_script(self, lineage: Lineage) -> tuple[str, str] | None:
        """The first script among these types, and the name of its class."""
        for name, is_stock in lineage:
            folder = os.path.join(self.stock, self.role) if self.stock and is_stock else self.folder
            # A parent need not be in the list of types.
            if os.path.isfile(script := os.path.join(folder, f"{name}.py")):
                return script, name
        return None

    def with_stock_parent(self, found: type, source: tuple[str, str], lineage: Lineage) -> type:
        """A class has its stock parent's behaviour, whether or not it names that as a base."""
        inherited = self.nearest_script([each for each in lineage if each[1]])
        parent = self.class_in(*inherited) if inherited else None
        if parent is None or issubclass(found, parent):
            return found
        script, name = source
        try:
            if self.role == "client":
                stock.mix_player(self.module(script), name, parent)
            return stock.mix(found, parent)
        except TypeError:
            message = f"class {name} must derive from {parent.__module__}.{parent.__name__}"
            self.report(script, class_line(script, name), message)
            return found

    def check_stock_bases(self, found: type, source: tuple[str, str], lineage: Lineage) -> None:
        """A stock class needs the properties that its definition declares."""
        stock_names = {each.name for each in self.types if each.is_stock} | {source[1]}
        for base in found.__mro__:
            name = base.__name__
            if base.__module__ == f"stock.{name}" and name in stock_names:
                if (name, True) not in lineage:
                    message = f"class {source[1]} derives from the stock {name}, so "
                    message += f"{lineage[0][0]}.def needs <Parent> stock/{name} </Parent>"
                    self.report(source[0], class_line(*source), message, is_error=False)
                return

    def load_type(self, entity_type: EntityType) -> type | None:
        name, script, lineage = entity_type.name, entity_type.script, entity_type.lineage
        if not entity_type.has_part:
            return None
        source = (script, name) if script else self.nearest_script(lineage[1:])
        found = self.class_in(*source) if source else entity_class()
        if found is None:
            return None
        if self.stock and source and not self.is_stock(source[0]):
            found = self.with_stock_parent(found, source, lineage)
            self.check_stock_bases(found, source, lineage)
        if source or self.role != "client":
            for method in entity_type.methods:
                self.check_method(name, found, source, method)
        if script:
            self.warn_of_suspended(found, {method[0] for method in entity_type.methods})
            return found
        return type(found)(name, (found,), {"__module__": "cellwright"})

    def fit(self, entity_type: EntityType, found: type) -> None:
        """Gives a class, and on a client its player's class, their components and adaptor."""
        module = self.modules.get(entity_type.script or "") if self.role == "client" else None
        player = getattr(module, f"Player{entity_type.name}", None)
        is_player_class = isinstance(player, type) and issubclass(player, entity_class())
        for owner in [found, player][: 1 + is_player_class]:
            assert owner
            if entity_type.components or hasattr(owner, "@slots"):
                from . import component_classes

                component_classes.fit(self, entity_type, owner)
            if self.dialect != "cellwright":
                engines().fit(self, entity_type, owner)
            if adapt := getattr(owner, "_cellwright_adapt", None):
                adapt(entity_type)

    def check_method(
        self, type_name: str, owner: type, source: tuple[str, str] | None, method: Method
    ) -> None:
        name, count, gets_caller, file, line = method
        handler = unbound(owner, name)
        # A method that happens to be called `move` or `damage` must not hand ours to clients.
        module = str(getattr(handler, "__module__", ""))
        if module.startswith(("cellwright.gameplay", "cellwright.storage")):
            handler = None
        if handler is None and source and self.role == "client":
            player = getattr(self.module(source[0]), f"Player{source[1]}", None)
            handler = unbound(player, name) if isinstance(player, type) else None
        if handler is None and self.role == "client" and stock.declares(self.stock, file):
            return  # a client hears only those of stock's sounds and events that it wants
        # KBEngine's own clients are not written in Python, so their scripts are often partial.
        is_error = (self.dialect, self.role) != ("kbengine", "client")
        if not callable(handler) and not hasattr(handler, "__get__"):
            # A client runs with no script at all, so it also runs with one that ignores a call.
            is_error = is_error and (self.is_checking or self.role != "client")
            if source:
                message = f"class {source[1]} lacks the method {name}, declared at {file}:{line}"
                self.report(source[0], class_line(*source), message, is_error)
            else:
                script = os.path.join(self.folder, f"{type_name}.py")
                self.report(file, line, f"the method {name} needs a script, {script}", is_error)
            return

        least, most = argument_range(handler, True)
        passed = count + gets_caller
        fewest_passed = count if self.dialect == "kbengine" else passed
        if least > passed or most < fewest_passed:
            arguments = f"{count} argument{'' if count == 1 else 's'}"
            takes = ("self, the caller's id and " if gets_caller else "self and ") + arguments
            message = f"{type_name}.{name} must take {takes}, as declared at {file}:{line}"
            code = getattr(getattr(handler, "__wrapped__", handler), "__code__", None)
            place = (code.co_filename, code.co_firstlineno) if code else (file, line)
            self.report(*place, message, is_error)

    def warn_of_suspended(self, owner: type | ModuleType, declared: set[str]) -> None:
        for name, handler in list(vars(owner).items()):
            is_hook = name.startswith("set_") or (name.startswith("on") and name[2:3].isupper())
            if (is_hook or name in declared) and yields(handler):
                code = handler.__code__
                message = f"nothing will run the body of {name}, since it yields"
                self.report(code.co_filename, code.co_firstlineno, message, is_error=False)
            elif name in ANSWERED_AT_ONCE and is_async(handler):
                code = handler.__code__
                message = f"{name} cannot be async, since its result is needed at once"
                self.report(code.co_filename, code.co_firstlineno, message, is_error=True)

    def warn_of_hidden_modules(self) -> None:
        scripts = {os.path.abspath(script) for script in self.script_of.values()}
        for folder in self.folders:
            for file in sorted(os.listdir(folder)):
                name, extension = os.path.splitext(file)
                path = os.path.join(folder, file)
                if extension == ".py" and name in importer.RESERVED_NAMES and path not in scripts:
                    message = f"`import {name}` gives the standard module, not this file"
                    self.report(path, 0, message, is_error=False)
                elif self.stock and file in ("stock", "stock.py"):
                    message = "`import stock` gives the stock classes, not this"
                    self.report(path, 0, message, is_error=False)

    def module_of(self, entity_type: EntityType) -> ModuleType | None:
        """One that replaces a stock type, and has no script, has that type's module."""
        name, script = entity_type.name, entity_type.script
        if not script and (name, True) in entity_type.lineage[1:]:
            script, _ = self.nearest_script([(name, True)]) or (None, name)
        return self.modules.get(script or "")

    def open(self) -> None:
        importer.open_world(self.scripts, self.folders)
        if self.stock:
            stock.install(self.stock_folders)

    def load(self) -> tuple[list[type | None], list[ModuleType | None], ModuleType | None]:
        self.open()
        self.warn_of_hidden_modules()
        classes = [self.load_type(entity_type) for entity_type in self.types]
        for entity_type, found in zip(self.types, classes):
            if found:
                self.fit(entity_type, found)
        for faulty, message in classnames.register(self.role, self.types, classes):
            script = faulty.script or self.folder
            self.report(script, class_line(script, faulty.name) if faulty.script else 0, message)
        modules = [self.module_of(entity_type) for entity_type in self.types]
        if main := self.module(self.main_script()):
            self.warn_of_suspended(main, set())
        if self.dialect != "cellwright" and not self.is_checking:
            main = engines().adapt_main(self, main)
        return classes, modules, main

    def compile_all(self) -> int:
        needed = {*self.script_of.values(), self.main_script()}
        scripts = python_files(self.folder)
        for script in scripts + python_files(os.path.join(self.scripts, "common")):
            try:
                with open(script, "rb") as stream:
                    compile(stream.read(), os.path.abspath(script), "exec", dont_inherit=True)
            except (SyntaxError, ValueError, OSError, RecursionError, MemoryError) as error:
                # Other engines' folders have broken files that nothing imports.
                is_error = self.dialect == "cellwright" or script in needed
                self.report_exception(error, script, is_error)
        return len(scripts)


def engines() -> Any:
    return import_module("_cellwright_engines.fitting")


def entity_class() -> type:
    assert role.native
    entity: type = role.native.Entity
    return entity


def unbound(owner: type, name: str) -> Any:
    return next((vars(base)[name] for base in owner.__mro__ if name in vars(base)), None)


def class_line(script: str, name: str) -> int:
    with open(script, "rb") as stream:
        for number, line in enumerate(stream.read().removeprefix(b"\xef\xbb\xbf").splitlines(), 1):
            words = line.replace(b"(", b" ").replace(b":", b" ").split()
            if words[:2] == [b"class", name.encode()]:
                return number
    return 1


def python_files(folder: str) -> list[str]:
    paths = (
        os.path.join(parent, name)
        for parent, _, names in os.walk(folder)
        for name in names
        if name.endswith(".py") and not name.startswith(".")
    )
    return sorted(filter(os.path.isfile, paths))


def load(world: World) -> tuple[object, ...]:
    loader = Loader(world)
    loaded = loader.load()
    if loader.role != "client":
        from . import variables

        variables.starts = variables.record(importer.world_modules())
    return (*loaded, loader.problems)


def stage(world: World) -> tuple[object, ...]:
    from . import reloading

    return reloading.stage(world)


def make_importable(world: World) -> None:
    Loader(world).open()


def compile_all(world: World) -> tuple[int, list[Problem]]:
    loader = Loader(world)
    return loader.compile_all(), loader.problems


def check(world: World) -> tuple[int, list[Problem]]:
    loader = Loader(world, is_checking=True)
    count = loader.compile_all()
    loader.load()
    if loader.dialect != "cellwright":
        engines().report_lacking(loader, python_files(loader.folder))
    importer.forget()
    return count, loader.problems
