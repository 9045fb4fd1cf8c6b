"""`cellwright console`: the operator's end. server/cli/console.c calls `main`."""

import contextlib
import getpass
import http.client
import json
import locale
import os
import shlex
import signal
import sys
from typing import Any

from cellwright.console.text import printable, printable_lines

FAILED, INTERRUPTED = 1, 130
CONNECT_SECONDS = 10
# A server answers within an hour's drain, or closes the connection.
ANSWER_SECONDS = 4000
HISTORY_LENGTH = 1000


class Unreachable(Exception):
    pass


class Console:
    def __init__(self, address: str, token: str, prints_json: bool) -> None:
        self.address, self.token, self.prints_json = address, token, prints_json
        self.has_exited = False
        self.may_remember = False  # the last line

    def _connect(self) -> http.client.HTTPConnection:
        connection = http.client.HTTPConnection(self.address, timeout=CONNECT_SECONDS)
        connection.connect()
        return connection

    def post(self, path: str, words: list[str], seconds: float = ANSWER_SECONDS) -> Any:
        try:
            with contextlib.closing(self._connect()) as connection:
                connection.sock.settimeout(seconds)
                connection.request("POST", path, json.dumps({"words": words}),
                                   {"Authorization": f"Bearer {self.token}"})
                response = connection.getresponse()
                body = response.read()
        except (OSError, http.client.HTTPException) as error:
            cause = getattr(error, "strerror", None) or error
            raise Unreachable(f"no answer from an admin listener at {self.address}: {cause}")
        try:
            return json.loads(body)
        except ValueError:
            said = body[:200].decode(errors="replace").strip()
            raise Unreachable(f"{self.address} answered {response.status}: {said}") from None

    def run(self, words: list[str]) -> bool:
        answer = self.post("/console", words)
        while answer.get("needs"):
            words = [*words, _ask_for_secret(answer["needs"])]
            answer = self.post("/console", words)
        is_ok = bool(answer.get("ok"))
        # A line that failed may be a misspelt command with a password in it.
        self.may_remember = is_ok and not answer.pop("has_secret", False)
        if is_ok and isinstance(answer["data"], dict) and answer["data"].get("exits"):
            self.has_exited = True
        if is_ok and isinstance(answer["data"], dict) and "opens" in answer["data"]:
            answer["text"] = f"http://{self.address}/token/{self.token}{answer['data']['opens']}"
        if self.prints_json:
            print(json.dumps(answer), flush=True)
        elif not is_ok:
            _complain(str(answer.get("error")))
        elif answer["text"]:
            print(printable_lines(answer["text"]), flush=True)
        return is_ok

    def run_line(self, line: str) -> bool:
        self.may_remember = False
        try:
            words = [] if line.lstrip().startswith("#") else shlex.split(line)
        except ValueError as error:
            _complain(str(error).lower())
            return False
        self.has_exited = words in (["quit"], ["exit"])
        return self.has_exited or not words or self.run(words)

    def run_script(self) -> bool:
        """Stops at the first line that fails."""
        while not self.has_exited and (line := sys.stdin.readline()):
            if not self.run_line(line.lstrip("\ufeff")):
                return False
        return True

    def interact(self, history: str) -> None:
        import readline

        matches: list[str] = []

        def complete(start: str, index: int) -> str | None:
            if index == 0:
                matches.clear()
                before = shlex.split(readline.get_line_buffer()[:readline.get_begidx()])
                choices = self.post("/console/complete", [*before, start], CONNECT_SECONDS)
                matches.extend(f"{shlex.quote(each)} " for each in choices if each.isprintable())
            return matches[index] if index < len(matches) else None

        self.post("/console/complete", [""], CONNECT_SECONDS)
        readline.set_completer(complete)
        readline.set_completer_delims(" ")
        readline.parse_and_bind("tab: complete")
        readline.set_history_length(HISTORY_LENGTH)
        with contextlib.suppress(OSError):
            os.close(os.open(history, os.O_CREAT | os.O_WRONLY, 0o600))
            readline.read_history_file(history)
        print(f"Connected to {self.address}. `help` lists the commands, and `quit` leaves.")
        while not self.has_exited:
            try:
                known = readline.get_current_history_length()
                self.run_line(input("cellwright> "))
                if self.may_remember and readline.get_current_history_length() > known:
                    with contextlib.suppress(OSError):
                        readline.append_history_file(1, history)
            except Unreachable as error:
                _complain(str(error))
            except KeyboardInterrupt:
                print()
            except EOFError:
                print()
                return


def _ask_for_secret(name: str) -> str:
    if sys.stdin.isatty():
        return getpass.getpass(f"{printable(name)}: ")
    if line := sys.stdin.readline():
        return line.rstrip("\r\n")
    raise Unreachable(f"the {name} is missing: give it as a line of standard input")


def _complain(message: str) -> None:
    print(f"cellwright console: {printable_lines(message)}", file=sys.stderr)


def main(address: str, token: str, history: bytes, words: list[str], prints_json: bool) -> int:
    sys.stdout = sys.__stdout__  # the host points it at standard error, for scripts
    signal.signal(signal.SIGINT, signal.default_int_handler)
    with contextlib.suppress(locale.Error):
        locale.setlocale(locale.LC_CTYPE, "")
    console = Console(address, token, prints_json)
    try:
        if words:
            return 0 if console.run(words) else FAILED
        if not sys.stdin.isatty():
            return 0 if console.run_script() else FAILED
        console.interact(os.fsdecode(history))
        return 0
    except Unreachable as error:
        _complain(str(error))
        return FAILED
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 0
    except (KeyboardInterrupt, EOFError):
        return INTERRUPTED
