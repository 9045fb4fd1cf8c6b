/** A session's figures. */
import type { Session } from "./session.js";
import { SECOND } from "./wire/protocol.js";

const NONE = {
  /** Of datagrams, without what a WebSocket adds. */
  bytesReceived: 0,
  bytesSent: 0,
  datagramsReceived: 0,
  datagramsSent: 0,
  /** Of the bytes received, those in records and motions. */
  recordBytes: 0,
  enters: 0,
  /** Enters that came from the cache. */
  cacheHits: 0,
  /** Entities asked for whole. */
  refreshes: 0,
  checksumFailures: 0,
  badRecords: 0,
  /** Beyond what a pending entity may hold. */
  droppedCalls: 0,
  /** Of the player's position, by the server. */
  corrections: 0,
  /** The states that prediction was checked against, and those that moved it by over 1 cm. */
  predictions: 0,
  mispredictions: 0,
  worstPredictionError: 0,
  roundTripSeconds: 0,
  interpolationDelaySeconds: 0,
};

export type Stats = Readonly<typeof NONE>;

export function statsOf(session: Session | undefined): Stats {
  const flight = session?.connection.link?.channel.flight;
  return {
    ...NONE,
    ...session?.connection.traffic,
    ...session?.state.counts,
    ...session?.state.predictor?.counts,
    roundTripSeconds: flight?.isMeasured ? flight.roundTrip / SECOND : 0,
    interpolationDelaySeconds: session?.state.clock.delay ?? 0,
  };
}
