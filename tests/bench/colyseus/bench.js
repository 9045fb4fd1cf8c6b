// Encodes the town with @colyseus/schema, one StateView per client, and prints one line of JSON.
//
//     npm ci && node bench.js [TICKS]
//
// `cpu_ms_per_tick` is the encoding alone: the calls that Colyseus's serializer makes for a patch.
// Assigning the fields and editing the views is `tracking_ms_per_tick`. Moving, finding who sees
// whom and sending are in neither.
import assert from "node:assert/strict";

import { Decoder, Encoder, StateView, schema, t } from "@colyseus/schema";

import { PLAYERS, Town } from "./town.js";

const WARM_UP_TICKS = 10;
const DEFAULT_TICKS = 30;
const MAX_TICKS = 10000;
const CHECKED_CLIENTS = 5;
const HEADER_SIZE = 1; // a Colyseus message starts with its protocol code

// All views of a tick share one buffer. This is room for the first, so it never has to grow.
Encoder.BUFFER_SIZE = 16 * 1024 * 1024;

const Entity = schema(
  { x: t.float32(), y: t.float32(), z: t.float32(), yaw: t.float32() },
  "Entity",
);
const State = schema({ entities: t.map(Entity).view() }, "State");

class Room {
  state = new State();
  encoder = new Encoder(this.state);
  entities = [];
  views = [];

  constructor(walkers) {
    walkers.forEach(({ x, z, yaw }, number) => {
      this.entities.push(new Entity({ x, y: 0, z, yaw }));
      this.state.entities.set(String(number), this.entities[number]);
    });
    for (let player = 0; player < PLAYERS; player++) {
      this.views.push(new StateView());
      this.views[player].add(this.entities[player]);
    }
  }

  track(walkers, { entered, left }) {
    walkers.forEach((walker, number) => {
      const entity = this.entities[number];
      entity.x = walker.x;
      entity.z = walker.z;
      entity.yaw = walker.yaw; // the library skips a value that has not changed
    });
    for (const [player, other] of left) {
      this.views[player].remove(this.entities[other]);
    }
    for (const [player, other] of entered) {
      this.views[player].add(this.entities[other]);
    }
  }

  /** One patch per client. */
  encode() {
    const cursor = { offset: HEADER_SIZE };
    this.encoder.encode(cursor);
    const sharedOffset = cursor.offset;
    const patches = this.views.map((view) => this.encoder.encodeView(view, sharedOffset, cursor));
    this.encoder.discardChanges();
    return patches;
  }
}

/** The figures count only if the patches give a client the right entities in the right places. */
function checkClient(town, player, decoder, patch) {
  decoder.decode(patch, { offset: HEADER_SIZE });
  const { entities } = decoder.state;
  const expected = [player, ...town.views[player]];
  assert.equal(entities.size, expected.length);
  for (const number of expected) {
    for (const field of ["x", "z", "yaw"]) {
      assert.equal(entities.get(String(number))[field], Math.fround(town.walkers[number][field]));
    }
  }
}

function timed(action) {
  const start = process.cpuUsage();
  const result = action();
  const { user, system } = process.cpuUsage(start);
  return { result, milliseconds: (user + system) / 1000 };
}

function run(ticks) {
  const town = new Town();
  const room = new Room(town.walkers);
  const decoders = Array.from({ length: CHECKED_CLIENTS }, () => new Decoder(new State()));
  const total = { encoding: 0, tracking: 0, bytes: 0, visible: 0, entered: 0, left: 0 };
  for (let tick = -WARM_UP_TICKS; tick < ticks; tick++) {
    town.step();
    const changes = town.updateViews();
    const tracking = timed(() => room.track(town.walkers, changes));
    const encoding = timed(() => room.encode());
    const patches = encoding.result;
    decoders.forEach((decoder, player) => checkClient(town, player, decoder, patches[player]));
    total.entered += changes.entered.length;
    total.left += changes.left.length;
    if (tick >= 0) {
      total.tracking += tracking.milliseconds;
      total.encoding += encoding.milliseconds;
      total.bytes += patches.reduce((sum, patch) => sum + patch.length, 0);
      total.visible += town.views.reduce((sum, view) => sum + view.size + 1, 0); // with its own
    }
  }
  const rounded = (value) => Number(value.toFixed(3));
  return {
    workload: "town",
    ticks,
    cpu_ms_per_tick: rounded(total.encoding / ticks),
    tracking_ms_per_tick: rounded(total.tracking / ticks),
    bytes_per_visible_entity_per_tick: rounded(total.bytes / total.visible),
    entered: total.entered,
    left: total.left,
    node: process.version,
  };
}

const ticks = Number(process.argv[2] ?? DEFAULT_TICKS);
if (process.argv.length > 3 || !Number.isInteger(ticks) || ticks < 1 || ticks > MAX_TICKS) {
  console.error(`usage: node bench.js [TICKS], from 1 to ${MAX_TICKS}`);
  process.exit(2);
}
console.log(JSON.stringify(run(ticks)));
