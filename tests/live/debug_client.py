"""Enough of the Debug Adapter Protocol to stop at a line and read a variable."""

import json
import socket

from harness import TIMEOUT


class DebugClient:
    def __init__(self, port):
        self._socket = socket.create_connection(("127.0.0.1", port), TIMEOUT)
        self._stream = self._socket.makefile("rb")
        self._count = 0
        self._unread = []

    def close(self):
        self._stream.close()
        self._socket.close()

    def send(self, command, **arguments):
        self._count += 1
        body = json.dumps(
            {"seq": self._count, "type": "request", "command": command, "arguments": arguments})
        self._socket.sendall(f"Content-Length: {len(body)}\r\n\r\n{body}".encode())
        return self._count

    def wait_for(self, key, value):
        while not (found := [each for each in self._unread if each.get(key) == value]):
            header = self._stream.readline()
            assert header, f"the debugger left before {key} {value}, after {self._unread}"
            self._stream.readline()
            self._unread.append(json.loads(self._stream.read(int(header.split()[1]))))
        self._unread.remove(found[0])
        assert found[0].get("success", True), found[0]
        return found[0].get("body")

    def ask(self, command, **arguments):
        return self.wait_for("request_seq", self.send(command, **arguments))

    def attach(self, path, line):
        """With a breakpoint there."""
        self.ask("initialize", adapterID="test", pathFormat="path", linesStartAt1=True)
        attaching = self.send("attach", justMyCode=True)
        self.wait_for("event", "initialized")
        self.ask("setBreakpoints", source={"path": str(path)}, breakpoints=[{"line": line}])
        self.ask("configurationDone")
        self.wait_for("request_seq", attaching)

    def wait_for_stop(self):
        """Returns the thread's id and its innermost frame."""
        thread = self.wait_for("event", "stopped")["threadId"]
        return thread, self.ask("stackTrace", threadId=thread)["stackFrames"][0]

    def evaluate(self, frame, expression):
        return self.ask("evaluate", expression=expression, frameId=frame["id"])["result"]
