/** The version, limits and messages of docs/protocol.md. */
import { create, fromBinary, toBinary } from "@bufbuild/protobuf";
import type { DescMessage, MessageInitShape, MessageShape } from "@bufbuild/protobuf";

export const PROTOCOL_VERSION = 1;
export const MAX_DATAGRAM_SIZE = 1200;
export const MAX_PAYLOAD_SIZE = 1172;
export const REPLAY_WINDOW = 1024;
export const MAX_PARCEL_SIZE = 8 << 20;
export const MAX_REQUESTS_SIZE = 256 << 10;

/** Times are whole microseconds throughout the library. */
export const MILLISECOND = 1000;
export const SECOND = 1_000_000;

export enum DatagramKind {
  Hello = 1,
  Refusal,
  Challenge,
  Connect,
  Accept,
  Short,
  Long,
  Unhurried,
}

export function pack<D extends DescMessage>(schema: D, fields: MessageInitShape<D>): Uint8Array {
  return toBinary(schema, create(schema, fields));
}

/** Undefined if the bytes are malformed. */
export function unpack<D extends DescMessage>(
  schema: D,
  bytes: Uint8Array,
): MessageShape<D> | undefined {
  try {
    return fromBinary(schema, bytes, { readUnknownFields: false });
  } catch {
    return undefined;
  }
}
