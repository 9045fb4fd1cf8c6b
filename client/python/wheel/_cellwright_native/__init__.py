"""One library holds the native modules that the `cellwright` command has built in."""

import os
import sys
from importlib.util import module_from_spec, spec_from_file_location


def load(name: str) -> None:
    spec = spec_from_file_location(name, os.path.join(os.path.dirname(__file__), "modules.so"))
    assert spec and spec.loader
    module = module_from_spec(spec)
    spec.loader.exec_module(module)
    sys.modules[name] = module
