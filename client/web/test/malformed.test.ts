/** What no honest server sends is counted, and never thrown. */
import assert from "node:assert/strict";
import { test } from "node:test";
import { UpdateSchema } from "../src/generated/world_pb.js";
import { ANY_PYTHON } from "../src/schema/data_type.js";
import { entityTypesOf } from "../src/schema/definitions.js";
import { decodeValue } from "../src/schema/values.js";
import { Malformed, Reader, Writer } from "../src/wire/bytes.js";
import { pack } from "../src/wire/protocol.js";
import { Driver } from "../src/world/driver.js";
import { shownMotion } from "../src/world/poses.js";
import { Resources } from "../src/world/resources.js";
import { State } from "../src/world/state.js";
import { Updates } from "../src/world/updates.js";
import { definitionsOf, temporaryFolder } from "./support/program.js";

const AT_ORIGIN = Uint8Array.of(0, 0, 0, 0, 0);
const [ENTER, UPDATE, MOTION, VALUES, CHECKSUM] = [1, 0, 16, 32, 128];

test("malformed updates", async (t) => {
  const types = entityTypesOf(definitionsOf("tests/web/traces", temporaryFolder(t)));
  const slotOf = (name: string) => types[0].properties.findIndex((each) => each.name === name);
  const holdingOne = () => {
    const resources = new Resources(undefined, assert.ifError);
    const state = new State({ types, resources, prerequisitesOf: () => [], emit() {} });
    const updates = new Updates(state, new Driver(state, () => undefined));
    let sequence = 0;
    const apply = (records: Writer) =>
      updates.apply(
        pack(UpdateSchema, { tick: ++sequence, records: records.finish() }),
        sequence,
        10,
      );
    apply(new Writer().bytes(Uint8Array.of(ENTER | MOTION, 7, 0, 0)).bytes(AT_ORIGIN));
    return { state, apply, values: () => state.replicas.get(7)?.values };
  };
  const change = (version: number, bytes: number[]) =>
    new Writer()
      .byte(UPDATE | VALUES)
      .varint(0)
      .varint(version)
      .sized(Uint8Array.from(bytes));

  await t.test("an edit that does not fit changes nothing, and asks for the whole once", () => {
    const { state, apply, values } = holdingOne();
    const before = values();
    for (const version of [1, 2])
      apply(change(version, [2 * slotOf("small"), 2, 2 * slotOf("tiles") + 1, 0, 0, 5, 2]));
    assert.equal(values(), before);
    assert.deepEqual(state.refreshes, [7]);
  });

  await t.test("a wrong checksum asks for the whole", () => {
    const { state, apply } = holdingOne();
    apply(
      new Writer()
        .byte(UPDATE | CHECKSUM)
        .varint(0)
        .fixed(1, 4)
        .sized(Uint8Array.of(3)),
    );
    assert.deepEqual([state.counts.checksumFailures, state.refreshes], [1, [7]]);
  });

  await t.test("a value cannot nest too deep, or claim more items than it has bytes", () => {
    const nested = (depth: number) =>
      new Reader(Uint8Array.from([...Array<number[]>(depth).fill([11, 1]).flat(), 0]));
    decodeValue(ANY_PYTHON, nested(32));
    assert.throws(() => decodeValue(ANY_PYTHON, nested(33)), Malformed);
    assert.throws(
      () => decodeValue(ANY_PYTHON, new Reader(Uint8Array.of(11, 255, 255, 255, 255, 7, 0))),
      Malformed,
    );
  });

  await t.test("an entity's id has 31 bits", () => {
    const entity = (top: number) => new Reader(Uint8Array.of(14, 255, 255, 255, 255, top));
    assert.equal(decodeValue(ANY_PYTHON, entity(7)).data, 2 ** 31 - 1);
    assert.throws(() => decodeValue(ANY_PYTHON, entity(8)), Malformed);
  });

  await t.test("random records", () => {
    let seed = 1;
    const below = (limit: number) => (seed = (seed * 48271) % 2147483647) % limit;
    const noise = () => Array.from({ length: below(14) }, () => below([2, 4, 30, 256][below(4)]));
    const { state, apply, values } = holdingOne();
    const before = values();
    for (let version = 1; version < 5000; version++) apply(change(version, noise()));
    assert.notEqual(values(), before);
    for (let i = 0; i < 5000; i++)
      apply(new Writer().byte(below(256)).bytes(Uint8Array.from(noise())));
    for (const replica of state.replicas.values())
      assert.ok(Number.isFinite(shownMotion(state, replica).position.x));
    assert.ok(state.counts.badRecords > 1000);
  });
});
