"""What this side's scripts were told, for the tests and the log."""

import KBEngine

entries = []


def note(who, *what):
    entries.append((getattr(who, "className", who), *what))
    KBEngine.scriptLogType(KBEngine.LOG_TYPE_INFO)
    print(*entries[-1])


def noting(*names):
    """A mixin with callbacks that only note that they were called."""
    def callback(name):
        return lambda self, *arguments: note(self, name, *arguments)

    return type("Noting", (), {name: callback(name) for name in names})
