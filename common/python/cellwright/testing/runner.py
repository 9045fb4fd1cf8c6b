"""`cellwright test`: finds the test_* functions, runs them, and reports to standard output."""

import ast
import inspect
import os
import re
import shlex
import sys
import traceback
from collections.abc import Callable, Iterator
from pathlib import Path
from types import ModuleType
from typing import Any, TextIO
from unittest import SkipTest

from _cellwright_host import diagnosis, importer
from _cellwright_sim import make_importable

from . import asserts, imports
from .sim import current_run

_MAY_HAVE_TESTS = re.compile(rb"^(\xef\xbb\xbf)?(async )?def test_|\0", re.MULTILINE)
_OWN_FOLDER = os.path.dirname(__file__)

Show = Callable[..., None]  # as in server/cli/progress_script.h


def _is_world(folder: Path) -> bool:
    return any((folder / name).exists() for name in ("defs", "world.toml", "scripts/entity_defs"))


def _has_tests(source: bytes) -> bool:
    if not _MAY_HAVE_TESTS.search(source.replace(b"\r", b"\n")):
        return False
    try:
        statements = ast.parse(source).body
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return True  # importing it then says what is wrong
    functions = ast.FunctionDef, ast.AsyncFunctionDef
    return any(isinstance(each, functions) and each.name.startswith("test_") for each in statements)


def _files_under(folder: Path) -> Iterator[Path]:
    """Leaves out files that define no test, and folders that are worlds of their own."""
    for entry in sorted(folder.iterdir()):
        if entry.name.startswith(".") or entry.name == "node_modules":
            continue
        if entry.is_dir() and not entry.is_symlink() and not _is_world(entry):
            yield from _files_under(entry)
        elif entry.suffix == ".py" and entry.is_file() and _has_tests(entry.read_bytes()):
            yield entry


def _import_file(path: Path) -> ModuleType:
    source = path.read_bytes()
    if b"\0" in source and (fault := diagnosis.fault_in(source)):
        raise SyntaxError(fault[1], (str(path), fault[0], 0, None))
    module = ModuleType(f"_cellwright_tests.{path.stem}")
    module.__file__ = str(path)
    setattr(module, asserts.EXPLAIN, asserts.explain)
    sys.modules[module.__name__] = module
    importer.forget()  # it restores sys.path
    if str(path.parent.resolve()) not in sys.path:
        sys.path.append(str(path.parent.resolve()))
    current_run.world_imports = []
    make_importable()
    exec(asserts.compile_test_file(source, str(path)), vars(module))
    current_run.world_imports = imports.of_world(module)
    return module


def _is_test_class(value: object, module: ModuleType) -> bool:
    is_own_class = isinstance(value, type) and value.__module__ == module.__name__
    return is_own_class and any(name.startswith("test_") for name in vars(value))


def _call(test: Callable[[], Any]) -> None:
    """Also ends the Sims that the test left running."""
    try:
        if inspect.iscoroutinefunction(test) or inspect.isgeneratorfunction(test):
            raise TypeError("a test must be a plain function, since nothing would run this one")
        make_importable()
        imports.repeat(current_run.world_imports)
        test()
        for sim in current_run.sims:
            sim.close()
    finally:
        for sim in current_run.sims:
            sim.close(checks=False)


def _traceback_of(exception: BaseException) -> str:
    report = traceback.TracebackException.from_exception(exception)
    frames = [frame for frame in report.stack if not frame.filename.startswith(_OWN_FOLDER)]
    report.stack = traceback.StackSummary.from_list(frames)
    return "".join(report.format()).rstrip()


class Runner:
    def __init__(self, out: TextIO, world: str, keyword: str, seed: int, show: Show) -> None:
        self.out, self.show = out, show
        self.world = world
        self.keyword = keyword
        self.seed = seed
        self.passed = self.failed = self.skipped = 0

    def say(self, text: str) -> None:
        self.show()
        print(text, file=self.out, flush=True)

    def fail(self, title: str, exception: BaseException) -> None:
        self.failed += 1
        self.say(f"FAIL {title}")
        self.say("\n".join(f"    {line}" for line in _traceback_of(exception).splitlines()))

    def say_how_to_repeat(self, path: Path, name: str) -> None:
        seed = current_run.sims[-1].seed if current_run.sims else self.seed
        command = ["cellwright", "test", self.world, str(path), "-k", name]
        command += ["--seed", str(self.seed)] if seed == self.seed else []
        cells = current_run.default_cells
        command += ["--cells", str(cells)] if cells > 1 else []
        self.say(f"    seed {seed}; to repeat it: {shlex.join(command)}")

    def run_test(self, path: Path, name: str, test: Callable[[], Any]) -> None:
        title = f"{path}::{name}"
        current_run.default_seed = self.seed
        try:
            _call(test)
        except SkipTest as reason:
            self.skipped += 1
            self.say(f"SKIP {title}: {reason}")
        except BaseException as exception:
            self.fail(title, exception)
            self.say_how_to_repeat(path, name)
        else:
            self.passed += 1
            self.say(f"PASS {title}")
        current_run.sims.clear()

    def run_file(self, path: Path, number: int, count: int) -> None:
        try:
            module = _import_file(path)
        except BaseException as exception:
            self.fail(str(path), exception)
            return
        for name, test in list(vars(module).items()):
            is_chosen = self.keyword in name or self.keyword in path.stem
            if name.startswith("test_") and callable(test) and is_chosen:
                self.show(f"running {name!a}; files done", number, count)
                self.run_test(path, name, test)
            elif is_chosen and _is_test_class(test, module):
                self.skipped += 1
                self.say(f"SKIP {path}::{name}: methods are not run; make them functions")


def _find(world: str, given: list[str]) -> list[Path]:
    files: list[Path] = []
    for name in given or ["tests"]:
        path = Path(name) if given and Path(name).exists() else Path(world, name)
        if not path.exists():
            raise FileNotFoundError(f"{name if given else path}: no such file or folder")
        files += _files_under(path) if path.is_dir() else [path]
    return files


def main(world: str, given: list[str], keyword: str, seed: int, cells: int, show: Show) -> int:
    """Returns the exit status."""
    current_run.default_cells = cells
    try:
        files = _find(world, given)
    except OSError as error:
        print(f"cellwright test: {error}", file=sys.stderr)
        return 1
    with open(1, "w", encoding="utf-8", errors="backslashreplace", closefd=False) as out:
        runner = Runner(out, world, keyword, seed, show)
        for number, path in enumerate(files):
            runner.run_file(path, number, len(files))
        skipped = f", {runner.skipped} skipped" if runner.skipped else ""
        runner.say(f"{runner.passed} passed, {runner.failed} failed{skipped}")
    if not runner.passed + runner.failed + runner.skipped:
        named = f" with {keyword!r} in its name" if keyword else ""
        print(f"cellwright test: no test_* function was found{named}", file=sys.stderr)
        return 1
    return 1 if runner.failed else 0
