/** A bad network on demand, to see how a game behaves on one. */
import type { Transport, TransportListener } from "./transport.js";

/** The settings apply to each direction, and may be changed at any time. */
export class ImpairedTransport implements Transport {
  /** The chance that a datagram is lost. */
  loss = 0;
  /** Seconds. */
  delay = 0;
  private isClosed = false;

  constructor(private readonly inner: Transport) {}

  get isLoopback(): boolean {
    return this.inner.isLoopback;
  }

  private pass(deliver: () => void): void {
    if (Math.random() < this.loss) return;
    if (this.delay > 0) setTimeout(() => this.isClosed || deliver(), this.delay * 1000);
    else deliver();
  }

  open(listener: TransportListener): void {
    this.inner.open({
      receive: (datagram) => this.pass(() => listener.receive(datagram)),
      fail: (reason) => listener.fail(reason),
    });
  }

  send(datagram: Uint8Array): void {
    this.pass(() => this.inner.send(datagram));
  }

  close(): void {
    this.isClosed = true;
    this.inner.close();
  }
}
