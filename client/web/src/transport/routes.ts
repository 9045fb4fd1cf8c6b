/** The ways to a server: one, or a cluster's gateways. Each is opened when it is first needed. */
import type { Transport, TransportListener } from "./transport.js";
import { WebSocketTransport } from "./websocket.js";

const MAX_ROUTES = 16;

export type Server = string | Transport;

const transportOf = (server: Server): Transport =>
  typeof server === "string" ? new WebSocketTransport(server) : server;

export class Routes {
  private readonly transports: Transport[];
  private readonly opened = new Set<Transport>();
  private readonly failed = new Set<number>();
  private listener?: TransportListener;

  constructor(private readonly servers: readonly Server[]) {
    if (!servers.length || servers.length > MAX_ROUTES) {
      throw new RangeError(`a client takes 1 to ${MAX_ROUTES} gateways`);
    }
    this.transports = servers.map(transportOf);
  }

  get count(): number {
    return this.transports.length;
  }

  get isLoopback(): boolean {
    return this.transports.every((transport) => transport.isLoopback);
  }

  /** The listener hears of a failure once every route has failed since the last datagram came. */
  open(listener: TransportListener): void {
    this.listener = listener;
    this.openRoute(0);
  }

  private openRoute(route: number): Transport {
    const transport = this.transports[route];
    if (this.opened.has(transport)) return transport;
    this.opened.add(transport);
    transport.open({
      receive: (datagram) => {
        this.failed.clear();
        this.listener?.receive(datagram);
      },
      fail: (reason) => {
        // A gateway that is down now may be up when its turn comes again.
        if (this.transports[route] === transport) {
          this.transports[route] = transportOf(this.servers[route]);
        }
        if (this.transports[route] !== transport && this.opened.delete(transport))
          transport.close();
        if (this.failed.add(route).size === this.count) this.listener?.fail(reason);
      },
    });
    return transport;
  }

  send(route: number, datagram: Uint8Array): void {
    this.openRoute(route).send(datagram);
  }

  close(): void {
    for (const transport of this.opened) transport.close();
  }
}
