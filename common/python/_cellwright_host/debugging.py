"""Letting a debugger attach to this interpreter, through debugpy."""

import os
import sys


def listen(port: int, waits: bool) -> str | None:
    """Returns why it cannot, if it cannot."""
    # Its warning is about breakpoints in the standard library's frozen modules.
    os.environ.setdefault("PYDEVD_DISABLE_FILE_VALIDATION", "1")
    sys.argv = sys.argv or [""]
    try:
        debugpy = __import__("debugpy")
    except ImportError:
        return "--debug needs debugpy: install python3-debugpy, or add it to a virtual environment"
    try:
        debugpy.configure(subProcess=False)
        host, port = debugpy.listen(("127.0.0.1", port))
    except RuntimeError as error:
        return f"--debug: cannot listen on 127.0.0.1:{port}: {error}"
    state = "Waiting for a debugger" if waits else "A debugger may attach"
    print(f"{state} at {host}:{port}", file=sys.stderr, flush=True)
    if waits:
        debugpy.wait_for_client()
    return None
