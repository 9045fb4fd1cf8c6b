"""The client's end of a WebSocket, and a relay through which a UDP client uses one."""

import base64
import hashlib
import os
import select
import socket
import struct
import threading

from harness import TIMEOUT

CONTINUATION, TEXT, BINARY, CLOSE, PING, PONG = 0, 1, 2, 8, 9, 10


def frame(payload, opcode=BINARY, is_last=True):
    mask = os.urandom(4)
    size = len(payload)
    length = bytes([0x80 | size]) if size < 126 else struct.pack(">BH", 0x80 | 126, size)
    masked = bytes(byte ^ mask[i % 4] for i, byte in enumerate(payload))
    return bytes([is_last << 7 | opcode]) + length + mask + masked


class WebSocket:
    """`status` is 101 if the server took it. `wrap` may put TLS around the socket."""

    def __init__(self, port, headers=None, wrap=lambda plain: plain):
        self.socket = wrap(socket.create_connection(("127.0.0.1", port), TIMEOUT))
        key = base64.b64encode(os.urandom(16)).decode()
        fields = {"Host": f"127.0.0.1:{port}", "Upgrade": "websocket", "Connection": "Upgrade",
                  "Sec-WebSocket-Version": "13", "Sec-WebSocket-Key": key, **(headers or {})}
        lines = "".join(f"{name}: {value}\r\n" for name, value in fields.items())
        self.socket.sendall(f"GET /play HTTP/1.1\r\n{lines}\r\n".encode())
        head = b""
        while not head.endswith(b"\r\n\r\n"):
            head += self.read(1)
        self.status = int(head.split()[1])
        digest = hashlib.sha1(f"{key}258EAFA5-E914-47DA-95CA-C5AB0DC85B11".encode()).digest()
        assert self.status != 101 or base64.b64encode(digest) in head, head

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.socket.close()

    def read(self, size):
        data = b""
        while len(data) < size:
            if not (more := self.socket.recv(size - len(data))):
                raise EOFError
            data += more
        return data

    def send(self, payload, opcode=BINARY, is_last=True):
        self.socket.sendall(frame(payload, opcode, is_last))

    def receive(self):
        """The next frame's opcode and payload."""
        first, size = self.read(2)
        if size == 126:
            [size] = struct.unpack(">H", self.read(2))
        return first & 15, self.read(size)


class Relay:
    """Passes the datagrams of one client, sent to `address`, through `websocket`."""

    def __init__(self, websocket):
        self.websocket = websocket
        self._udp = socket.socket(socket.AF_INET, socket.SOCK_DGRAM)
        self._udp.bind(("127.0.0.1", 0))
        self.address = "127.0.0.1:%d" % self._udp.getsockname()[1]
        self._is_running = True
        self._thread = threading.Thread(target=self._run, daemon=True)
        self._thread.start()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self._is_running = False
        self._thread.join()
        self._udp.close()

    def _run(self):
        client = None
        while self._is_running:
            websocket = self.websocket
            stream = websocket.socket
            both = stream, self._udp
            try:
                has_pending = getattr(stream, "pending", int)()
                ready = [stream] if has_pending else select.select(both, [], [], 0.05)[0]
                if self._udp in ready:
                    datagram, client = self._udp.recvfrom(2048)
                    websocket.send(datagram)
                if stream in ready:
                    self._udp.sendto(websocket.receive()[1], client)
            except (EOFError, OSError):
                if websocket is self.websocket:
                    return
