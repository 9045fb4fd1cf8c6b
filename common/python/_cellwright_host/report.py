"""Formatting a script's exception for the log."""

import traceback

from _cellwright_core import ScriptTimeout

MAX_FRAMES = 100
MAX_CHARACTERS = 20_000


def format_exception(error: BaseException) -> str:
    text = "".join(traceback.format_exception(error, limit=-MAX_FRAMES)).rstrip()
    if isinstance(error, ScriptTimeout) and not error.args:
        text += ": the script ran for longer than script.time_limit"
    if len(text) > MAX_CHARACTERS:
        half = MAX_CHARACTERS // 2
        text = f"{text[:half]}\n... {len(text) - 2 * half} characters left out ...\n{text[-half:]}"
    return text
