"""Running one command, for the admin listener or for a test."""

import inspect
import shlex
from collections.abc import Sequence
from types import FunctionType

from _cellwright_core import _report
from cellwright.tasks import Future, startTask

from . import (account_commands, entity_commands, inspector_commands, save_commands, server,
               server_commands)
from .commands import CommandError, Result, command, find_all
from .parameters import Signature
from .text import printable, suggestion, table

BUILT_IN = account_commands, entity_commands, inspector_commands, save_commands, server_commands
MAX_COMPLETIONS = 1000
# In a cluster the rest, a world's own included, see what one cell's scripts see.
CLUSTER_WIDE = account_commands, save_commands
ALSO_CLUSTER_WIDE: tuple[object, ...] = server_commands.players, server_commands.kick
OF_ONE_CELL = "This covers one cell of the cluster, and the ghosts that it has of its neighbours."


def _find(name: str) -> FunctionType:
    commands = find_all()
    if name not in commands:
        hint = suggestion(name, commands) or "; `help` lists them"
        raise CommandError(f"there is no command {name[:100]!r}{hint}")
    return commands[name]


def _is_member() -> bool:
    return bool(server.listener and server.listener.isMember())


def _is_cluster_wide(function: FunctionType) -> bool:
    return function in ALSO_CLUSTER_WIDE or inspect.getmodule(function) in CLUSTER_WIDE


def _with_scope(function: FunctionType, result: Result) -> Result:
    is_about_entities = inspect.getmodule(function) is entity_commands
    if is_about_entities and _is_member():
        result.text = f"{result.text}\n{OF_ONE_CELL}".lstrip()
    return result


@command
def help(command: str = "") -> str:
    """Lists the commands, or explains one."""
    if command:
        function = _find(command)
        return f"{Signature(function).usage()}\n\n{inspect.getdoc(function) or ''}".rstrip()
    commands = sorted(find_all().items())
    text = table((Signature(each).usage(), (inspect.getdoc(each) or "").partition("\n")[0])
                 for _, each in commands)
    if not _is_member():
        return text
    wide = ", ".join(name for name, each in commands if _is_cluster_wide(each))
    return f"{text}\n\nThese cover the whole cluster: {wide}. The rest cover this cell."


def _as_result(value: object) -> Result:
    if isinstance(value, Result):
        return value
    if value is None or isinstance(value, str):
        return Result(value or "")
    return Result(str(value), value)


def _check_text(words: Sequence[str]) -> None:
    """JSON can carry what the engine cannot take. The word is not shown, as it may be a secret."""
    for number, word in enumerate(words, 1):
        if "\0" in word:
            raise CommandError(f"word {number} has a NUL character")
        try:
            word.encode()
        except UnicodeEncodeError:
            raise CommandError(f"word {number} is not valid Unicode") from None


async def _run(words: Sequence[str]) -> Result | CommandError:
    try:
        _check_text(words)
        function = _find(words[0] if words else "")
        signature = Signature(function)
        values, keywords = signature.bind(words[1:])
        server.log(f"console: {printable(shlex.join([words[0], *signature.shown(words[1:])]))}")
        value = function(*values, **keywords)
        result = _as_result(await value if inspect.isawaitable(value) else value)
        return _with_scope(function, result)
    except CommandError as error:
        return error
    except Exception as error:
        _report(error, f"console: {words[0]}")
        return _failure(words[0], error)


def _failure(name: str, error: BaseException) -> CommandError:
    return CommandError(f"{name} failed: {type(error).__name__}: {error}")


def run(words: Sequence[str]) -> Future:
    """It ends with a Result or a CommandError."""
    outcome = Future()

    def conclude(task: Future) -> None:
        error = task.exception()
        value = _failure(words[0], error) if error else task.result()
        if isinstance(value, CommandError):
            outcome.set_exception(value)
        else:
            outcome.set_result(value)

    startTask(_run(words)).add_done_callback(conclude)
    return outcome


def has_secret(words: Sequence[str]) -> bool:
    return Signature(_find(words[0])).has_secret()


def complete(words: Sequence[str]) -> list[str]:
    """What the last word, which may be empty, could become."""
    *before, start = words or [""]
    commands = find_all()
    if before in ([], ["help"]):
        choices = list(commands)
    elif before[0] in commands:
        choices = list(Signature(commands[before[0]]).choices(len(before) - 1))
    else:
        choices = []
    return sorted(each for each in choices if each.startswith(start))[:MAX_COMPLETIONS]
