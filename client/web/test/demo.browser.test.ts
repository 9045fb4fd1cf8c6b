/** Chromium plays `cellwright demo` with the keyboard and the mouse. */
import assert from "node:assert/strict";
import { test } from "node:test";
import type { Page } from "playwright-core";
import type { Camera } from "../pages/demo/camera.js";
import { Client, type Vector } from "../src/index.js";
import { UdpTransport } from "../src/transport/udp.js";
import { screenshot, withPage } from "./support/browser.js";
import { definitionsOf, ROOT, start, temporaryFolder, until } from "./support/program.js";

/** The page's own, for the functions that run there. */
declare const client: Client;
declare const camera: Camera;
declare const lost: () => number[];

const BOTS = process.env.CELLWRIGHT_SCREENSHOTS ? "36" : "4";
const NAME = "guest<img src=x onerror=alert(1)>";
const KEYS = { x: ["KeyA", "KeyD"], z: ["KeyS", "KeyW"] };

const positionOf = (page: Page) => page.evaluate(() => client.player?.pose.position as Vector);

/** The page holds the key itself, so that a slow test runner cannot make it overshoot. */
async function walk(page: Page, axis: "x" | "z", goal: number) {
  const isUp = goal > (await positionOf(page))[axis];
  await page.evaluate(
    ([axis, goal, isUp, code]) =>
      new Promise<void>((resolve, reject) => {
        const giveUpAt = performance.now() + 30_000;
        dispatchEvent(new KeyboardEvent("keydown", { code }));
        const timer = setInterval(() => {
          const { position, velocity } = client.player!.latestPose;
          const stopsAt = position[axis] + (velocity[axis] * Math.abs(velocity[axis])) / 80;
          const isThere = stopsAt > goal === isUp;
          if (!isThere && performance.now() < giveUpAt) return;
          dispatchEvent(new KeyboardEvent("keyup", { code }));
          clearInterval(timer);
          if (isThere) resolve();
          else
            reject(new Error(`stuck at ${JSON.stringify(position)}, short of ${axis} = ${goal}`));
        }, 10);
      }),
    [axis, goal, isUp, KEYS[axis][Number(isUp)]] as const,
  );
}

/** The brightest red in a house's sprite, on the next frame. */
function brightnessOf(page: Page, id: number) {
  return page.evaluate(async (id) => {
    await new Promise(requestAnimationFrame);
    const [x, y] = camera.project(client.entity(id)!.pose.position);
    const metre = camera.pixelsPerMetre;
    const pen = document.querySelector<HTMLCanvasElement>("#view")!.getContext("2d")!;
    const { data } = pen.getImageData(x - 2.5 * metre, y - 2.5 * metre, 5 * metre, 2.3 * metre);
    const reds = data.filter((_, index) => index % 4 === 0).sort();
    return reds[Math.floor(reds.length * 0.7)];
  }, id);
}

async function meetUdpClient(page: Page, other: Client) {
  const [ownId, otherId] = [await page.evaluate(() => client.player!.id), other.player!.id];
  const from = other.player!.pose.position;
  other.drive({ wishVelocity: { x: 0, y: 0, z: -3 }, yaw: 0 });
  await page.waitForFunction(
    ([id, z]) => (client.entity(id)?.pose.position.z ?? z) < z - 2,
    [otherId, from.z],
  );
  other.drive({ wishVelocity: { x: 0, y: 0, z: 0 }, yaw: 0 });

  const before = await positionOf(page);
  await page.keyboard.down("d");
  await until(
    "UDP sees the browser move",
    () => (other.entity(ownId)?.pose.position.x ?? 0) > before.x + 1,
  );
  await page.keyboard.up("d");
  assert.equal(other.entity(ownId)?.properties.name, NAME);
}

async function leaveAndReturn(page: Page) {
  const house = await page.evaluate(() => {
    const houses = client.entities().filter(({ type }) => type === "HouseDoor");
    const { id, properties } = houses.find(
      ({ pose }) => pose.position.x === 52 && pose.position.z === -5,
    )!;
    Object.assign(window, { house: client.entity(id) });
    return { id, sign: properties.sign };
  });
  const isOn = (list: string) =>
    page.waitForFunction(([id, list]) => client.entity(id)?.list === list, [
      house.id,
      list,
    ] as const);
  const solid = await brightnessOf(page, house.id);
  await walk(page, "x", 3);
  await isOn("cached");
  const faded = await brightnessOf(page, house.id);
  assert.ok(
    faded < solid * 0.6,
    `a cached house is drawn at ${faded}, and an active one at ${solid}`,
  );
  assert.ok(Number(await page.textContent("#cached")) > 0);
  await screenshot(page, "cached");

  await walk(page, "x", 28);
  await isOn("active");
  assert.ok((await brightnessOf(page, house.id)) > solid * 0.8);
  assert.deepEqual(
    await page.evaluate(
      (id) => [
        client.entity(id)?.properties.sign,
        client.entity(id) === Reflect.get(window, "house"),
      ],
      house.id,
    ),
    [house.sign, true],
  );
  const [first, again] = await Promise.all(
    ["#entry-cost", "#return-cost"].map(async (id) => parseInt((await page.textContent(id)) ?? "")),
  );
  assert.ok(again < first / 2, `a return costs ${again} bytes, and a first sight ${first}`);
}

async function openDoorAndShoot(page: Page) {
  // The back of the house is at z = -3.2, and the player is a metre wide.
  await page.keyboard.down("s");
  await page.waitForFunction(() => client.player!.pose.position.z < -2.5);
  await until("the door opens", async () => {
    await page.keyboard.press("e");
    return (await page.textContent("#kit"))?.includes("1 door opened");
  });
  assert.ok((await positionOf(page)).z > -2.8, "it walked into the house");
  await page.keyboard.up("s");
  await screenshot(page, "door");
  await page.evaluate(
    () =>
      void client.on("enter", ({ entity }) => entity.type === "Impact" && (document.title = "hit")),
  );
  const wall = await page.evaluate(() => camera.project({ x: 28, y: 1, z: 7 }));
  await page.mouse.move(...wall);
  await page.mouse.down();
  await page.waitForFunction(() => document.title === "hit");
  await page.mouse.up();
}

/** The keep's monsters may kill the player on its way, and it then starts again. */
async function rideTheLift(page: Page) {
  await until("the lift is up", async () => {
    await walk(page, "z", 0);
    await walk(page, "x", 20);
    await walk(page, "z", 26).catch(() => undefined);
    await page.waitForFunction(() => {
      const { x, y, z } = client.player!.pose.position;
      const isOnLift = Math.abs(x - 20) < 2.4 && Math.abs(z - 26) < 2.4;
      return y > 2.7 || !isOnLift;
    });
    return (await positionOf(page)).y > 2.7;
  });
  await screenshot(page, "lift");
}

/** From now on, the page's `lost()` compares what the socket carries with the client's counts. */
function countLosses(page: Page) {
  return page.evaluate(
    () =>
      new Promise<void>((resolve) => {
        const send = Reflect.get(WebSocket.prototype, "send") as (data: unknown) => void;
        let sent: number | undefined;
        WebSocket.prototype.send = function (data) {
          send.call(this, data);
          if (sent !== undefined) return void sent++;
          sent = 0;
          queueMicrotask(() => {
            let received = client.stats.datagramsReceived;
            sent = client.stats.datagramsSent;
            this.addEventListener("message", () => received++);
            const lost = () => [
              client.stats.datagramsSent - sent!,
              received - client.stats.datagramsReceived,
            ];
            Object.assign(window, { lost });
            resolve();
          });
        };
      }),
  );
}

async function spoilTheNetwork(page: Page) {
  await countLosses(page);
  const before = await page.evaluate(() => client.stats.datagramsReceived);
  await page.waitForFunction((count) => client.stats.datagramsReceived > count + 2, before);
  assert.deepEqual(await page.evaluate(() => lost()), [0, 0]);
  await page.fill("#loss", "40");
  assert.equal(await page.textContent("#loss-text"), "40%");
  await page.waitForFunction(() => Math.min(...lost()) >= 2);
  await page.fill("#loss", "0");
  await page.fill("#delay", "150");
  await until(
    "the round trip grows",
    async () => parseInt((await page.textContent("#round-trip")) ?? "") > 250,
  );
  assert.ok(parseInt((await page.textContent("#rate")) ?? "") > 0);
}

test("a browser plays the demo, beside bots and a UDP client", async (t) => {
  const demo = start(t, "demo", "--count", BOTS);
  const [, address, host] = await demo.line(/browser: (http:\/\/(.*)\/)/);
  const other = new Client(definitionsOf(ROOT, temporaryFolder(t)));
  t.after(() => other.disconnect());
  await other.connect(new UdpTransport(host), { name: "guest over UDP" });
  await until("the UDP client has a player", () => other.player);

  await withPage(t, `${address}?name=${encodeURIComponent(NAME)}`, async (page) => {
    await page.waitForFunction(() => "client" in window && client.isPredicting);
    await page.waitForFunction(
      (name) => document.getElementById("name")?.textContent === name,
      NAME,
    );
    assert.equal(await page.locator("img").count(), 0);
    await t.test("it and a UDP client see each other move", () => meetUdpClient(page, other));
    await t.test("what it leaves is cached and faded, and then restored", () =>
      leaveAndReturn(page),
    );
    await t.test("it opens a door, and shoots", () => openDoorAndShoot(page));
    await t.test("it rides the lift", () => rideTheLift(page));
    await t.test("the sliders spoil its network", () => spoilTheNetwork(page));
    const { badRecords, refreshes } = await page.evaluate(() => client.stats);
    assert.deepEqual([badRecords, refreshes], [0, 0]);

    demo.child.kill("SIGINT");
    await page.getByText("Disconnected: the server is shutting down").waitFor();
  });
});
