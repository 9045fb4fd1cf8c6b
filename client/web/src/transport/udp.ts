/** Plain UDP, for Node. */
import { createSocket, type Socket } from "node:dgram";
import { isLoopbackHost, type Transport, type TransportListener } from "./transport.js";

export class UdpTransport implements Transport {
  readonly isLoopback: boolean;
  private readonly host: string;
  private readonly port: number;
  private socket?: Socket;
  private isConnected = false;
  private unsent = 0;
  private isClosed = false;

  /** HOST:PORT, with an IPv6 host in brackets. */
  constructor(address: string) {
    const [, host, port] = /^(.+):(\d+)$/.exec(address) ?? [];
    if (!host || +port < 1 || +port > 65535) throw new TypeError(`"${address}" is not HOST:PORT`);
    [this.host, this.port] = [host, +port];
    this.isLoopback = isLoopbackHost(host);
  }

  open(listener: TransportListener): void {
    const socket = (this.socket = createSocket(this.host.startsWith("[") ? "udp6" : "udp4"));
    socket.on("message", (message) => listener.receive(new Uint8Array(message)));
    socket.on("connect", () => (this.isConnected = true));
    // Once it is connected, an error is only a lost datagram.
    socket.on("error", (error) => {
      if (!this.isConnected) listener.fail(`cannot reach ${this.host}: ${error.message}`);
    });
    socket.connect(this.port, this.host.replace(/^\[|\]$/g, ""));
  }

  send(datagram: Uint8Array): void {
    if (!this.isConnected || this.isClosed) return;
    this.unsent++;
    this.socket?.send(datagram, () => {
      this.unsent--;
      if (this.isClosed) this.close();
    });
  }

  close(): void {
    this.isClosed = true;
    if (this.unsent) return;
    this.socket?.close();
    this.socket = undefined;
  }
}
