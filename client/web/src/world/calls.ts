/** The server's calls to a client's entities. */
import type { EntityType } from "../schema/definitions.js";
import { dataOf, decodeValue, type Data } from "../schema/values.js";
import { expect, isAfter, Reader } from "../wire/bytes.js";
import type { Entry, Replica } from "./replica.js";
import type { State } from "./state.js";

const MAX_HELD_CALLS = 1024;
const MAX_HELD_BYTES = 1 << 20;

export interface Call {
  readonly number: number;
  readonly name: string;
  readonly arguments: readonly Data[];
  readonly size: number;
}

export function decodeCalls(type: EntityType, bytes: Uint8Array): Call[] {
  const calls: Call[] = [];
  for (const reader = new Reader(bytes); reader.left;) {
    const number = reader.varint();
    const method = type.clientMethods.at(reader.varint());
    const inner = new Reader(reader.sized());
    expect(method);
    const values = method.arguments.map((argument) => dataOf(decodeValue(argument, inner)));
    expect(!inner.left);
    calls.push({ number, name: method.name, arguments: values, size: inner.at });
  }
  return calls;
}

export function runCall(state: State, entity: Replica, call: Call, tick: number): void {
  state.host.emit("call", { entity, tick, name: call.name, arguments: call.arguments });
}

function hold(state: State, replica: Replica, entry: Entry, call: Call): void {
  const fits =
    entry.heldCalls.length < MAX_HELD_CALLS && entry.heldBytes + call.size <= MAX_HELD_BYTES;
  if (fits && !entry.hasDroppedCalls) {
    entry.heldCalls.push(call);
    entry.heldBytes += call.size;
    return;
  }
  state.counts.droppedCalls++;
  if (!entry.hasDroppedCalls) {
    entry.hasDroppedCalls = true;
    const limit = `${MAX_HELD_CALLS} calls or ${MAX_HELD_BYTES} bytes`;
    state.report(`it can hold ${limit} while it loads; the rest are dropped`, replica);
  }
}

/** Runs or holds those that it has not taken before. */
export function takeCalls(state: State, replica: Replica, calls: Call[], tick: number): void {
  if (replica.list === "cached") return;
  for (const call of calls) {
    if (replica.lastCall !== undefined && !isAfter(call.number, replica.lastCall)) continue;
    replica.lastCall = call.number;
    if (replica.entry) hold(state, replica, replica.entry, call);
    else runCall(state, replica, call, tick);
  }
}
