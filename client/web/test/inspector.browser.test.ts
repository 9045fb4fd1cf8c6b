/** Chromium drives the inspector, on a server with 100,000 entities and on the demo. */
import assert from "node:assert/strict";
import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { join } from "node:path";
import { test, type TestContext } from "node:test";
import type { Page } from "playwright-core";
import { Flag } from "../pages/inspector/frame.js";
import type { State } from "../pages/inspector/state.js";
import { Client } from "../src/index.js";
import { UdpTransport } from "../src/transport/udp.js";
import { screenshot, withPage } from "./support/browser.js";
import {
  cellwright,
  definitionsOf,
  ROOT,
  serve,
  start,
  temporaryFolder,
  until,
} from "./support/program.js";

/** The page's own, for the functions that run there. */
declare const state: State;

const WORLD = join(ROOT, "tests/live/fair");
const NAME = "<b>ann</b><img src=x>";
const VIEWPORT = { width: 1280, height: 720 };

const shows = (page: Page, id: string, text: string | RegExp) =>
  page.locator(`#${id}`, { hasText: text }).waitFor();

/** The greatest red, green, blue and opacity that a canvas has within two pixels of a place. */
function inkAt(page: Page, id: string, x: number, z: number): Promise<number[]> {
  return page.evaluate(
    ([id, x, z]) => {
      const pen = document.querySelector<HTMLCanvasElement>(`#${id}`)!.getContext("2d")!;
      const { data } = pen.getImageData(state.camera.left(x) - 2, state.camera.top(z) - 2, 5, 5);
      return [0, 1, 2, 3].map((part) => Math.max(...data.filter((_, at) => at % 4 === part)));
    },
    [id, x, z] as const,
  );
}

async function pointAt(page: Page, x: number, z: number) {
  const corner = (await page.locator("#map").boundingBox())!;
  const [left, top] = await page.evaluate(
    ([x, z]) => [state.camera.left(x), state.camera.top(z)],
    [x, z],
  );
  await page.mouse.move(corner.x + left, corner.y + top);
}

async function find(page: Page, text: string, title: RegExp) {
  await page.fill("#search", text);
  await page.locator("#matches button").first().click();
  await shows(page, "title", title);
}

async function panAndZoom(page: Page) {
  await shows(page, "notice", "Showing 4,096 of about 100,000");
  await screenshot(page, "inspector-crowd");
  await pointAt(page, 300, 300);
  await page.mouse.wheel(0, -1200);
  await page.waitForFunction(() => state.frame?.isSample === false);
  const before = await page.evaluate(() => ({ ...state.camera }));
  assert.ok(Math.hypot(before.x - 300, before.z - 300) < 15, "it zooms towards the pointer");
  await page.mouse.move(500, 300);
  await page.mouse.down();
  await page.mouse.move(400, 300);
  await page.mouse.up();
  const moved = await page.evaluate(() => [state.camera.x, state.chosen]);
  assert.ok(Math.abs(moved[0] - before.x - 100 / before.scale) < 0.01);
  assert.equal(moved[1], 0);
}

async function readHostileText(page: Page) {
  await find(page, "onerror", /^Sign/);
  await shows(
    page,
    "values",
    "'<img src=x onerror=alert(1)></td><script>alert(2)</script>\\u202e'",
  );
  await shows(page, "values", "<ValueError: <img src=x");
  await shows(page, "standing", "<img src=x");
  await page.waitForFunction(() => state.frame?.shapes.some(({ text }) => text.startsWith("<img")));
  await shows(page, "client", NAME);
  assert.equal(await page.locator("img, body script, #client b").count(), 0);
}

async function lookAtLayers(page: Page) {
  const layers = [
    ["level", async () => (await inkAt(page, "ground", 5.3, 15))[0] > 90],
    ["boxes", async () => (await inkAt(page, "map", 6, 3.2))[3] > 0],
    ["shapes", async () => (await inkAt(page, "map", -11, 4))[1] > 240],
    [
      "thinks",
      async () => {
        const below = await page.evaluate(() => 7 / state.camera.scale);
        return (await inkAt(page, "map", 8, 4 - below))[3] > 0;
      },
    ],
  ] as const;
  await screenshot(page, "inspector-entity");
  for (const [name, isDrawn] of layers) {
    await until(`${name} are drawn`, isDrawn);
    await page.uncheck(`#shows-${name}`);
    await until(`${name} are gone`, async () => !(await isDrawn()));
  }
  for (const [name] of layers) await page.check(`#shows-${name}`);
  await pointAt(page, -8, 4);
  await page.mouse.down();
  await page.mouse.up();
  await shows(page, "title", /^Clock/);
  await page.locator("#values tr.changed", { hasText: "secret" }).waitFor();
}

async function readTables(page: Page) {
  await page.click("#tab-bandwidth");
  await shows(page, "bandwidth-rows", /Clock.*face.*chime\(\).*marks/);
  await page.click("#tab-cpu");
  await shows(page, "cpu-rows", /Clock\.onTick\s+cell · Clock\.py/);
  assert.doesNotMatch(await page.innerText("#cpu-rows"), /parse_qsl|entity_text|contextlib/);
  await screenshot(page, "inspector-cpu");
  await page.click("#tab-entity");
}

/** Another port is another origin. It even has the token. */
async function tryFromAnotherSite(t: TestContext, page: Page, address: string) {
  const site = createServer((_, response) =>
    response.setHeader("Content-Type", "text/html").end("<p>Elsewhere</p>"),
  );
  await new Promise<void>((resolve) => site.listen(0, "127.0.0.1", resolve));
  t.after(() => (site.close(), site.closeAllConnections())); // on Node 18, close gives nothing
  const refusals = async () =>
    Number(
      /^cellwright_admin_refusals_total (\d+)/m.exec(
        await (await fetch(new URL("/metrics", address))).text(),
      )![1],
    );
  const other = await page.context().browser()!.newPage();
  await other.goto(`http://127.0.0.1:${(site.address() as AddressInfo).port}/`);
  assert.equal(await refusals(), 0);
  const outcome = await other.evaluate(async (address) => {
    const frame = Object.assign(document.createElement("iframe"), { src: address });
    await new Promise((resolve) => (document.body.appendChild(frame).onload = resolve));
    return fetch(`${address}../inspect/overview`).then(
      () => "read",
      () => "refused",
    );
  }, address);
  assert.equal(outcome, "refused");
  assert.equal(await refusals(), 2);
  await other.close();
}

test("a browser inspects a server with 100,000 entities", async (t) => {
  const server = await serve(t, WORLD);
  const command = (...words: string[]) =>
    cellwright(["console", "--data", server.data, ...words]).trim();
  const client = new Client(definitionsOf(WORLD, temporaryFolder(t)));
  t.after(() => client.disconnect());
  await client.connect(new UdpTransport(server.game), { name: NAME });
  const address = command("inspector");

  await withPage(
    t,
    address,
    async (page) => {
      const referrers = new Set<string>();
      page.on("request", (request) => referrers.add(request.headers().referer ?? ""));
      await t.test("it samples a crowd, and zooms and pans", () => panAndZoom(page));
      await t.test("search finds the last of them", () => find(page, "NEEDLE", /^Pebble 1000\d\d/));
      await t.test("hostile names and properties stay text", () => readHostileText(page));
      await t.test("each layer is drawn, and a click chooses", () => lookAtLayers(page));
      await t.test("the tables name what costs", () => readTables(page));
      await t.test("it sees what a client has", async () => {
        await page.selectOption("#client", { index: 1 });
        await shows(page, "sight", /3\s*active\s*0\s*cached/);
        await shows(page, "why", /sees Clock/);
        command("send", NAME, "25", "4");
        await shows(page, "sight", /2\s*active\s*1\s*cached/);
        await shows(page, "why", /only cached/);
        await page.waitForFunction(() => state.frame?.marks.get(state.chosen)?.progress === 1);
        await until("the ring is drawn", async () => (await inkAt(page, "map", 45, 4))[3] > 100);
      });
      await t.test("another space has its own entities, and no level", async () => {
        await page.selectOption("#space", "2");
        await page.waitForFunction(() => state.frame?.marks.size === 1 && !state.level.length);
      });
      await t.test("another site cannot reach it", () => tryFromAnotherSite(t, page, address));
      assert.deepEqual([...referrers], [""]);
    },
    VIEWPORT,
  );
});

test("the demo prints an address that opens its inspector", async (t) => {
  const demo = start(t, "demo", "--count", process.env.CELLWRIGHT_SCREENSHOTS ? "36" : "2");
  const [, address] = await demo.line(/^Inspect: (.*)/);
  await withPage(
    t,
    address,
    async (page) => {
      await shows(page, "legend", "Walker");
      await screenshot(page, "inspector-demo");
      await find(page, "demo0", /^Visitor/);
      await page.click("#impersonate");
      await shows(page, "sight", /demo0\s*[1-9]\d+\s*active/);
      await screenshot(page, "inspector-client");
      await page.click("#tab-bandwidth");
      await shows(page, "bandwidth-rows", /Walker.*\(motion\)/);
      await screenshot(page, "inspector-bandwidth");
    },
    VIEWPORT,
  );
});

test("a cell of a cluster shows every region, and its ghosts", async (t) => {
  const cells = process.env.CELLWRIGHT_SCREENSHOTS ? 4 : 2;
  // A border that moved could take the chosen ghost away.
  const still = ["--set", "cluster.least_load=1000"];
  const demo = start(t, "demo", "--cells", `${cells}`, "--count", `${cells * cells}`, ...still);
  try {
    const [, address] = await demo.line(/^Inspect: (.*)/);
    await withPage(
      t,
      address,
      async (page) => {
        await page.waitForFunction((cells) => state.frame?.regions.length === cells, cells);
        await shows(page, "notice", "ghosts");
        await screenshot(page, "inspector-cluster");
        const ghost = await page.waitForFunction(
          (flag) =>
            [...state.frame!.marks.values()].find(
              (mark) =>
                mark.flags & flag && mark.type === state.overview?.types.indexOf("HouseDoor"),
            )?.id,
          Flag.Ghost,
        );
        await find(page, `${await ghost.jsonValue()}`, /^HouseDoor/);
        await shows(page, "standing", "a ghost");
        await shows(page, "values", "position");
        await screenshot(page, "inspector-ghost");
      },
      VIEWPORT,
    );
  } finally {
    // Only an orderly end stops its members and its services.
    if (demo.child.kill("SIGTERM")) await once(demo.child, "exit");
  }
});
