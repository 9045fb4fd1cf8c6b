/** Both clients replay traces from the simulator, and must agree on events, state and replies. */
import assert from "node:assert/strict";
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { test, type TestContext } from "node:test";
import type { Level } from "../src/index.js";
import { cellwright, definitionsOf, ROOT, run, temporaryFolder } from "./support/program.js";
import { parseLine, replay } from "./support/replay.js";

const TRACES = join(ROOT, "tests/web/traces");
/** For poses: the two differ in their last digits, and angles are single precision. */
const TOLERANCE = 1e-5;

type Line = unknown[];

function isNear(a: unknown, b: unknown): boolean {
  if (typeof a === "number" && typeof b === "number") return Math.abs(a - b) <= TOLERANCE;
  if (!Array.isArray(a) || !Array.isArray(b)) return JSON.stringify(a) === JSON.stringify(b);
  return a.length === b.length && a.every((item, index) => isNear(item, b[index]));
}

const idOf = (line: Line) => line[2] as number;

/** Neither client promises the order of a list, or of temporaries that end together. */
function normalised(lines: Line[]): Line[] {
  const endsTemporary = (line?: Line) =>
    !!line && (line[0] === "leave" || line[0] === "forget") && idOf(line) < 0;
  const result: Line[] = [];
  for (const line of lines) {
    let at = result.length;
    while (
      endsTemporary(line) &&
      endsTemporary(result[at - 1]) &&
      idOf(result[at - 1]) < idOf(line)
    )
      at--;
    const entities =
      line[0] === "state" && (line.slice(2) as number[][]).sort((a, b) => a[0] - b[0]);
    result.splice(at, 0, entities ? [...line.slice(0, 2), ...entities] : line);
  }
  return result;
}

function assertSame(ours: Line[], theirs: Line[], name: string) {
  for (const [index, line] of theirs.entries()) {
    const message = `${name}, line ${index + 1}`;
    const own = ours[index] ?? [];
    if (line[0] !== "state")
      assert.equal(
        JSON.stringify(own),
        JSON.stringify(line),
        `${message}: ${JSON.stringify([own, line])}`,
      );
    for (let i = 0; i < Math.max(line.length, own.length); i++) {
      if (!isNear(own[i], line[i])) assert.fail(`${message}: ${JSON.stringify([own[i], line[i]])}`);
    }
  }
  assert.equal(ours.length, theirs.length, name);
}

/** Records the scenario, compares the clients on each of its traces, and returns all their lines. */
async function compare(t: TestContext, world: string, scenario: string): Promise<Line[]> {
  const folder = temporaryFolder(t);
  cellwright(["test", world, join(TRACES, "tests/test_recording.py"), "-k", scenario], {
    TRACES: folder,
  });
  const read = (name: string) => readFileSync(join(folder, name), "utf8");
  const definitions = definitionsOf(world, folder);
  const level = existsSync(join(folder, "level.json"))
    ? (JSON.parse(read("level.json")) as Level)
    : undefined;
  const names = readdirSync(folder).filter((name) => name.endsWith(".trace"));
  assert.ok(names.length >= 2);
  let all: Line[] = [];
  for (const name of names) {
    const printed = run(process.env.CELLWRIGHT_REPLAY ?? "", [
      world,
      join(folder, name),
      join(TRACES, "assets"),
    ]);
    const { output, client } = await replay(read(name), definitions, level);
    assertSame(normalised(output), normalised(printed.trimEnd().split("\n").map(parseLine)), name);

    const held = client.entities().map(({ id, properties }) => [id, properties.tiles ?? []]);
    assert.deepEqual(
      [held, client.whereabouts?.spaceData ?? []].map(
        (pairs) => Object.fromEntries(pairs) as object,
      ),
      JSON.parse(read(name.replace(".trace", ".json"))),
    );
    assert.deepEqual([client.stats.badRecords, client.stats.refreshes], [0, 0]);
    all = all.concat(output);
  }
  return all;
}

test("both clients agree on tables and unhurried packets", async (t) => {
  const lines = await compare(t, TRACES, "brawl");
  assert.ok(lines.filter(([kind]) => kind === "enter").length >= 30);
});

test("both clients agree under loss, reordering and duplication", async (t) => {
  const lines = await compare(t, TRACES, "chaos");
  const shown = lines
    .filter(([kind]) => kind === "state")
    .flatMap((line) => line.slice(2) as Line[]);
  const has = (kind: string, holds: (line: Line) => unknown = () => true) =>
    lines.some((line) => line[0] === kind && holds(line));
  const covered = {
    enter: has("enter", (line) => idOf(line) > 0 && !line[5]),
    return: has("enter", (line) => line[5]),
    leave: has("leave"),
    drop: has("forget", (line) => !line[6]),
    destroy: has("forget", (line) => idOf(line) > 0 && line[6]),
    temporary: has("enter", (line) => idOf(line) < 0),
    parcel: has("set", (line) => line[4] === "blob" && String(line[7]).length === 6000),
    edits: has("slice") && has("nested", (line) => line[4] === "data"),
    call: has("call"),
    space: has("space"),
    wrap:
      has("set", (line) => Number(line[1]) > 2 ** 31) ||
      has("enter", (line) => Number(line[1]) > 2 ** 31),
    pending: shown.some((entity) => entity[1] === 0),
    rider: shown.some((entity) => (entity[3] as number[])[9]),
  };
  assert.deepEqual(
    Object.entries(covered).filter(([, isCovered]) => !isCovered),
    [],
  );
});

test("both clients predict a driven player alike", async (t) => {
  const lines = await compare(t, join(ROOT, "tests/world/course"), "driving");
  const counts = lines.filter(([kind]) => kind === "state").map((line) => line[1] as number[]);
  assert.ok(counts.some((each) => each[5] > 300));
  assert.deepEqual(new Set(counts.map((each) => each[7])), new Set([0, 1]));
});

test("both clients follow a player that changes, or has no cell part", async (t) => {
  const lines = await compare(t, join(ROOT, "tests/world/realm"), "players");
  const shown = lines
    .filter(([kind]) => kind === "state")
    .flatMap((line) => line.slice(2) as number[][]);
  assert.ok(new Set(shown.filter((entity) => entity[2]).map(([id]) => id)).size >= 3);
});

test("both clients keep their entities through the loss of a cell and of a gateway", async (t) => {
  const lines = await compare(t, TRACES, "failures");
  const of = (kind: string, type: string) =>
    lines.filter((line) => line[0] === kind && line[3] === type);
  const greetings = lines.filter(([kind, bytes]) => kind === "sent" && /^01/.test(String(bytes)));
  const players = lines.filter(([kind]) => kind === "state").at(-1) as Line[];
  assert.equal(players.slice(2).filter((entity) => entity[2]).length, 1);
  assert.ok(new Set(greetings.map(([, bytes]) => bytes)).size >= 4, "a second key in each trace");
  const player = String(lines.find(([kind]) => kind === "enter")?.[3]);
  assert.deepEqual([of("enter", player).length, of("leave", player).length], [2, 0]);
  assert.ok(
    of("forget", "Thing").some((line) => !line[6]),
    "one that ended meanwhile is swept",
  );
});
