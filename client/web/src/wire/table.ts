/** The "Table" section of docs/replication.md. */
import { AT_ORIGIN } from "../motion/motion.js";
import { direction, isWithin, MAX_COORDINATE, MAX_SPEED, scale, vector } from "../motion/vector.js";
import { expect, UINT32_MAX, Reader } from "./bytes.js";
import { MAX_ALIAS, motionRecord, type WireRecord } from "./record.js";

const COLUMNS = 10;
const MAX_ROWS = 512;
const MAX_WIDTH = 32;
const STEPS_PER_SPEED = 16;
/** Rounding may take a coordinate or a speed this far beyond its limit. */
const ROUNDING = 2;

const angleOf = (steps: number): number => (((steps + 128) & 255) - 128) * ((2 * Math.PI) / 256);

function readColumns(reader: Reader): number[][] {
  const present = reader.varint(2 ** COLUMNS - 1);
  const layout = Array.from({ length: COLUMNS }, (_, column) =>
    (present >> column) & 1 ? [reader.signed(UINT32_MAX), reader.varint(MAX_WIDTH)] : [0, 0],
  );
  const length = reader.varint(MAX_ROWS);
  const cells = reader.bytes(Math.ceil(layout.reduce((sum, [, w]) => sum + w * length, 0) / 8));
  expect(!reader.left && layout[COLUMNS - 1][0] >= 0);
  let place = 0;
  return layout.map(([base, width]) =>
    Array.from({ length }, () => {
      let value = base;
      for (let bit = 0; bit < width; bit++, place++) {
        value += ((cells[place >> 3] >> (place & 7)) & 1) * 2 ** bit;
      }
      return value;
    }),
  );
}

export function readTable(bytes: Uint8Array): WireRecord[] {
  const reader = new Reader(bytes);
  const step = reader.byte() / 100;
  let alias = reader.varint(MAX_ALIAS) - 1;
  const [x, z, yaw, speed, course, y, climb, pitch, teleports, gap] = readColumns(reader);
  return gap.map((skipped, row) => {
    const heading = angleOf(yaw[row] + course[row]);
    const position = scale(vector(x[row], y[row], z[row]), step);
    const velocity = scale(
      vector(speed[row] * Math.sin(heading), climb[row], speed[row] * Math.cos(heading)),
      1 / STEPS_PER_SPEED,
    );
    alias += skipped + 1;
    expect(alias <= MAX_ALIAS && isWithin(position, MAX_COORDINATE + ROUNDING));
    expect(isWithin(velocity, MAX_SPEED + ROUNDING));
    return motionRecord(alias, {
      ...AT_ORIGIN,
      position,
      velocity,
      direction: direction(0, angleOf(pitch[row]), angleOf(yaw[row])),
      teleports: teleports[row] & 3,
    });
  });
}
