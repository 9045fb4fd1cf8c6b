/** One datagram in each binary message. A socket that closes is replaced, and the session goes on. */
import { isLoopbackHost, type Transport, type TransportListener } from "./transport.js";

const REOPEN_MILLISECONDS = 500;
/** Beyond this, datagrams are dropped rather than sent late. */
const MAX_BUFFERED_BYTES = 64 << 10;
const OPEN = 1;

/** Node has no WebSocket of its own before version 22. */
async function findWebSocket(): Promise<typeof WebSocket> {
  if ("WebSocket" in globalThis) return WebSocket;
  return (await import("ws")).default as unknown as typeof WebSocket;
}

export class WebSocketTransport implements Transport {
  readonly isLoopback: boolean;
  private socket?: WebSocket;
  private timer?: ReturnType<typeof setTimeout>;
  /** The newest datagram that found the socket still opening. */
  private waiting?: Uint8Array;
  private hasOpened = false;
  private isClosed = false;

  constructor(private readonly url: string) {
    if (!/^wss?:\/\//i.test(url)) throw new TypeError(`"${url}" must start with ws:// or wss://`);
    this.isLoopback = isLoopbackHost(new URL(url).hostname);
  }

  open(listener: TransportListener): void {
    findWebSocket()
      .then((Socket) => {
        if (!this.isClosed) this.adopt(new Socket(this.url), listener);
      })
      .catch((error: unknown) => listener.fail(`cannot open ${this.url}: ${String(error)}`));
  }

  private adopt(socket: WebSocket, listener: TransportListener): void {
    this.socket = socket;
    socket.binaryType = "arraybuffer";
    socket.onopen = () => {
      this.hasOpened = true;
      if (this.waiting) this.send(this.waiting);
    };
    socket.onmessage = ({ data }) => {
      if (data instanceof ArrayBuffer) listener.receive(new Uint8Array(data));
    };
    // A close follows every error, but Node throws an error that has no listener.
    socket.onerror = () => undefined;
    socket.onclose = () => {
      if (this.isClosed) return;
      if (this.hasOpened) this.timer = setTimeout(() => this.open(listener), REOPEN_MILLISECONDS);
      else listener.fail(`cannot open ${this.url}: no server is there, or it refuses this origin`);
    };
  }

  send(datagram: Uint8Array): void {
    const socket = this.socket?.readyState === OPEN ? this.socket : undefined;
    this.waiting = socket ? undefined : datagram;
    if (socket && socket.bufferedAmount < MAX_BUFFERED_BYTES) socket.send(datagram);
  }

  close(): void {
    this.isClosed = true;
    clearTimeout(this.timer);
    this.socket?.close();
  }
}
