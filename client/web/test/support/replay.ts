/** Plays a trace to the TypeScript client. Its lines match those of tests/web/replay_trace.c. */
import { setImmediate as nextTurn } from "node:timers/promises";
import { Client, type Definitions, type EntityOf, type Level, type Pose } from "../../src/index.js";
import type { TransportListener, UntypedWorld } from "../../src/index.js";

const LISTS = ["pending", "active", "cached"] as const;

const hexadecimal = (bytes: Uint8Array) => Buffer.from(bytes).toString("hex");
const bytesOf = (text: string) => new Uint8Array(Buffer.from(text, "hex"));

/** Integers beyond 2^53 become text, here and in `parseLine`, so that no digit is lost. */
function jsonOf(value: unknown): unknown {
  if (value === undefined || (typeof value === "number" && !Number.isFinite(value))) return null;
  if (typeof value === "bigint")
    return Number.isSafeInteger(Number(value)) ? Number(value) : String(value);
  if (value instanceof Uint8Array) return hexadecimal(value);
  if (Array.isArray(value)) return value.map(jsonOf);
  if (typeof value !== "object" || !value) return value;
  const keyOf = (key: unknown) =>
    typeof key === "string" ? key : JSON.stringify(key).replaceAll(",", ", ");
  const entries: [unknown, unknown][] = value instanceof Map ? [...value] : Object.entries(value);
  return Object.fromEntries(entries.map(([key, item]) => [keyOf(jsonOf(key)), jsonOf(item)]));
}

export function parseLine(line: string): unknown[] {
  const quoted = line.replace(/(?<=[[, ])-?\d{16,}(?=[\]},])/g, (digits) =>
    Number.isSafeInteger(+digits) ? digits : `"${digits}"`,
  );
  return JSON.parse(quoted) as unknown[];
}

/** The C client's login also lists the server-only types, and records name types by that list. */
function withRecordedTypes(
  definitions: Definitions<UntypedWorld>,
  lines: string[][],
): Definitions<UntypedWorld> {
  const empty = {
    isReplicated: false,
    isClientOnly: false,
    sentCount: 0,
    ancestors: [],
    properties: [],
    clientMethods: [],
    exposedMethods: [],
  };
  const types = lines
    .filter(([command]) => command === "type")
    .map(
      ([, name, digest]) =>
        definitions.types.find((type) => type.name === name) ?? { ...empty, name, digest },
    );
  return { ...definitions, types };
}

function stateOf(client: Client, hasValues: boolean): unknown[] {
  const { badRecords, refreshes, recordBytes, cacheHits, corrections, ...stats } = client.stats;
  const counts = [
    badRecords,
    refreshes,
    recordBytes,
    cacheHits,
    corrections,
    stats.predictions,
    stats.mispredictions,
  ];
  const numbersOf = ({ position: at, velocity: speed, roll, pitch, yaw, vehicle }: Pose) => [
    at.x,
    at.y,
    at.z,
    speed.x,
    speed.y,
    speed.z,
    roll,
    pitch,
    yaw,
    vehicle,
  ];
  const entities = LISTS.flatMap((list, number) =>
    client
      .entities(list)
      .map((entity) => [
        ...[
          entity.id,
          number,
          +entity.isPlayer,
          numbersOf(entity.pose),
          numbersOf(entity.latestPose),
        ],
        ...(hasValues ? Object.values(entity.properties) : []),
      ]),
  );
  return [
    "state",
    [...counts, +client.isOnGround, stats.roundTripSeconds, client.serverTime],
    ...entities,
  ];
}

function logEvents(client: Client, print: (line: unknown[]) => void) {
  const log = (
    kind: string,
    { tick, entity }: { tick: number; entity: EntityOf },
    ...details: unknown[]
  ) => print([kind, tick, entity.id, entity.type, ...details]);
  client.on("prepare", (event) => log("prepare", event, 0, 0, 0, 0));
  client.on("enter", (event) => log("enter", event, event.bytes, +event.isFromCache, 0, 0));
  client.on("leave", (event) => log("leave", event, event.bytes, 0, 0, 0));
  client.on("forget", (event) => log("forget", event, 0, 0, +event.isDestroyed, 0));
  client.on("space", (event) => log("space", event, 0, 0, 0, event.oldSpace));
  client.on("call", (event) => log("call", event, event.name, ...event.arguments));
  client.on("set", (event) => {
    const { name, value, old, edit } = event;
    const { start, end } = edit?.slice ?? { start: 0, end: 0 };
    if (edit)
      log(edit.slice ? "slice" : "nested", event, name, start, end, value, edit.old, ...edit.path);
    else log("set", event, name, 0, 0, value, old);
  });
  client.on(
    "error",
    ({ error }) => /cannot load "missing"/.test(String(error)) || print(["error", String(error)]),
  );
}

export async function replay(trace: string, definitions: Definitions<UntypedWorld>, level?: Level) {
  const lines = trace
    .trimEnd()
    .split("\n")
    .map((line) => line.split(" "));
  const output: unknown[][] = [];
  const print = (line: unknown[]) => void output.push(jsonOf(line) as unknown[]);
  const loads: (() => void)[] = [];
  let [now, name, secret, isPaused] = [0, "", "", false];
  let listener: TransportListener | undefined;
  const client = new Client(withRecordedTypes(definitions, lines), {
    clock: () => now / 1000,
    random: () => bytesOf(secret),
    prerequisites: ({ properties: { style } }) => (typeof style === "string" ? [style] : []),
    loader: {
      load: (name) =>
        new Promise((resolve, reject) =>
          loads.push(() => (name === "missing" ? reject(new Error("absent")) : resolve(name))),
        ),
    },
  });
  if (level) client.addLevel(level);
  logEvents(client, print);

  const update = async () => {
    if (!isPaused && loads.length) {
      for (const finish of loads.splice(0)) finish();
      await nextTurn();
    }
    client.update();
  };
  const commands: Record<string, (words: string[], numbers: number[]) => unknown> = {
    type: () => undefined,
    name: (words) => ([name] = words),
    key: (words) => ([secret] = words),
    connect: ([time, key]) => {
      [now, secret] = [+time, key];
      const send = (datagram: Uint8Array) => print(["sent", datagram]);
      void client.connect(
        { isLoopback: true, open: (given) => (listener = given), send, close() {} },
        { name },
      );
    },
    receive: ([time, datagram]) => {
      now = +time;
      listener?.receive(bytesOf(datagram));
      return update();
    },
    update: ([time]) => {
      now = +time;
      return update();
    },
    drive: (_, [x, y, z, yaw, pitch, jump]) =>
      client.drive({ wishVelocity: { x, y, z }, yaw, pitch, jump: !!jump }),
    move: (_, [x, y, z]) => client.move({ x, y, z }),
    upload: (_, [size]) => client.player?.cell.upload(new Uint8Array(size)),
    pause: (_, [flag]) => (isPaused = !!flag),
    look: (_, [hasValues]) => print(stateOf(client, !!hasValues)),
  };
  for (const [command, ...words] of lines) await commands[command](words, words.map(Number));
  return { output, client };
}
