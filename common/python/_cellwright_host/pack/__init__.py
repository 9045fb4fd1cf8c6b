"""`cellwright pack`: a world with only what its clients need. See docs/install.md."""

from __future__ import annotations

import json
import os
import shutil
import tempfile
from collections.abc import Callable
from typing import Any

from .. import Problem
from .contents import Contents
from .definitions import Filter
from .scripts import Scripts
from .sources import Sources, is_inside

MANIFEST = "pack.json"
WORKSHOP = ".cellwright-pack-"  # a killed command leaves one behind

Show = Callable[..., None]  # as in server/cli/progress_script.h


def _find_stranger(out: str) -> str | None:
    """A file under `out` that no pack wrote, and that replacing the folder would lose."""
    try:
        with open(os.path.join(out, MANIFEST), "rb") as stream:
            known = {MANIFEST, *json.load(stream)["files"]}
    except (OSError, ValueError, LookupError, TypeError):
        known = set()
    for parent, folders, files in os.walk(out):
        folders[:] = [name for name in folders if not name.startswith(WORKSHOP)]
        links = [name for name in folders if os.path.islink(os.path.join(parent, name))]
        for name in files + links if os.path.basename(parent) != "__pycache__" else ():
            if (relative := os.path.relpath(os.path.join(parent, name), out)) not in known:
                return relative
    return None


def _settings_text(values: dict[str, object], time_limit: float) -> str:
    """A JSON string is a TOML one too."""
    lines = [f"{key} = {json.dumps(value, ensure_ascii=False)}"
             for key, value in values.items() if value]
    return "\n".join([*lines, "", "[script]", f"time_limit = {time_limit}", ""])


def _included(contents: Contents, names: list[str]) -> list[str]:
    root, files = contents.sources.root, list[str]()
    for path in (os.path.abspath(os.path.join(root, name)) for name in names):
        if not is_inside(path, root) or not os.path.exists(path):
            contents.report(path, "--include takes a path inside the world's folder", True)
        elif contents.is_private(path):
            contents.report(path, "this is the server's, and is never shipped", True)
        else:
            files += contents.walk(path) if os.path.isdir(path) else [path]
    return files


def _fill(folder: str, texts: dict[str, str], copies: dict[str, str], show: Show) -> int:
    """Returns the size of it all."""
    size = 0
    names = sorted({*texts, *copies})
    for done, name in enumerate(names):
        show("writing", done, len(names))
        path = os.path.join(folder, name)
        os.makedirs(os.path.dirname(path), exist_ok=True)
        if name in texts:
            with open(path, "w", encoding="utf-8", errors="surrogateescape") as stream:
                stream.write(texts[name])
        else:
            shutil.copyfile(copies[name], path)
        size += os.path.getsize(path)
    return size


def _publish(out: str, fill: Callable[[str], int]) -> int:
    """Leaves what `out` holds as it was unless `fill` succeeds. It works inside that folder, which
    may be a mount point or the current one."""
    os.makedirs(out, exist_ok=True)
    earlier = os.listdir(out)
    with tempfile.TemporaryDirectory(prefix=WORKSHOP, dir=out) as workshop:
        new = os.path.join(workshop, "new")
        size = fill(new)
        for name in earlier:
            os.rename(os.path.join(out, name), os.path.join(workshop, f"old-{name}"))
        for name in os.listdir(new):
            os.rename(os.path.join(new, name), os.path.join(out, name))
    return size


def write(
    description: tuple[Any, ...],
    settings: tuple[str, bytes, bytes, list[str], float],
    folder: bytes,
    extra: list[str],
    level_files: Callable[[bytes], list[str]],
    verify: Callable[[bytes], None],
    show: Show,
) -> tuple[int, int, list[Problem]]:
    """Returns how many files and bytes it wrote."""
    sources = Sources(description)
    player, secrets, time_limit = settings[0], settings[3], settings[4]
    level, assets = map(os.fsdecode, settings[1:3])
    out = os.path.realpath(os.fsdecode(folder))
    contents = Contents(sources, secrets, out)
    texts, converters = Filter(sources, player).write()

    def choose() -> None:
        scripts = Scripts(contents)
        for converter in converters:
            scripts.name(converter)
        scripts.add_all(_included(contents, extra))
        assets_name = contents.add_assets(os.path.abspath(assets))
        main = os.path.abspath(os.path.join(sources.root, level)) if level else None
        levels = sorted({*contents.find_levels(), *filter(None, [main])})
        for done, path in enumerate(levels):
            show("reading levels", done, len(levels))
            contents.add_level(path, level_files, path == main)
        if main and os.path.isabs(level):
            contents.report(main, "to ship a level, name it from the world's folder", True)
        texts["world.toml"] = _settings_text({
            "player": player,
            "extends": sources.stock_root and "stock",
            "level": level,
            "assets": assets_name != "assets" and os.path.isdir(assets) and assets_name,
        }, time_limit)
        texts[MANIFEST] = json.dumps({"files": sorted({*texts, *contents.copies})}, indent=1) + "\n"

    def fill(new: str) -> int:
        size = _fill(new, texts, contents.copies, show)
        if sources.dialect != "cellwright":  # by which the layout is recognised
            os.makedirs(os.path.join(new, sources.name_in_pack(sources.scripts), "entity_defs"),
                        exist_ok=True)
        verify(os.fsencode(new))
        return size

    size = 0
    try:
        show("choosing files")
        if os.path.isfile(out):
            contents.report(out, "this is a file, and --out takes a folder", True)
        elif stranger := _find_stranger(out):
            contents.report(out, f"this folder holds {stranger}, which no pack wrote", True)
        else:
            choose()
        if not any(problem[0] for problem in contents.problems):
            size = _publish(out, fill)
    except OSError as error:
        contents.report(error.filename or out, error.strerror or str(error), True)
    except ValueError as error:
        contents.report(sources.root, f"a client could not use its pack: {error}", True)
    show()
    return len({*texts, *contents.copies}), size, contents.problems
