/** What carries datagrams. It may lose, delay, repeat and reorder them. */

export interface TransportListener {
  receive(datagram: Uint8Array): void;
  /** Nothing will ever get through. */
  fail(reason: string): void;
}

export interface Transport {
  /** Whether the server is on this machine, so that its key need not be pinned. */
  readonly isLoopback: boolean;
  /** Called once. Neither this nor `send` may call the listener before it returns. */
  open(listener: TransportListener): void;
  send(datagram: Uint8Array): void;
  close(): void;
}

export function isLoopbackHost(host: string): boolean {
  return /^(localhost|127(\.\d+){3}|\[::1\])$/.test(host);
}
