/** What a client tells its listeners. */
import type { EditDescription } from "../schema/edits.js";
import type { Data } from "../schema/values.js";
import type { LevelIdentity } from "../wire/record.js";

/** `tick` is that of the packet that caused the event, or else the newest. */
interface About<E> {
  entity: E;
  tick: number;
}

export interface EventsOf<E> {
  connected: { tick: number };
  /** Every entity has left and is forgotten by now. */
  disconnected: { reason: string; isError: boolean };
  /** It is in view, and pending until its prerequisites have loaded. */
  prepare: About<E>;
  /** `bytes` is the size of the record that said so. Enters and leaves strictly alternate. */
  enter: About<E> & { isFromCache: boolean; bytes: number };
  leave: About<E> & { bytes: number };
  /** It is about to go from every list. */
  forget: About<E> & { isDestroyed: boolean };
  /** `value` and `old` are the whole property. `edit` is there if only a part has changed. */
  set: About<E> & { name: string; value: Data; old: Data; edit?: EditDescription };
  call: About<E> & { name: string; arguments: readonly Data[] };
  /** The active player is now in another space. */
  space: About<E> & { oldSpace: number };
  /** The player is now in this level, or in none. */
  level: { level: LevelIdentity | undefined; tick: number };
  /** A load failed, a listener threw, or the server sent nonsense. The client goes on. */
  error: { error: unknown };
}
