/** The client in Node, against a real server. */
import assert from "node:assert/strict";
import { once } from "node:events";
import { connect, createServer, type AddressInfo, type Socket } from "node:net";
import { test, type TestContext } from "node:test";
import { Client, ImpairedTransport, WebSocketTransport } from "../src/index.js";
import type { ClientOptions, EntityOf, UntypedWorld } from "../src/index.js";
import { UdpTransport } from "../src/transport/udp.js";
import { cellwright, definitionsOf, serve, temporaryFolder, until } from "./support/program.js";

const WORLD = "tests/web/traces";

/** A relay to the server, whose connections a test can cut. */
async function relayTo(t: TestContext, address: string) {
  const sockets: Socket[] = [];
  const relay = createServer((near) => {
    const far = connect(Number(address.split(":")[1]), "127.0.0.1");
    near.pipe(far).pipe(near);
    sockets.push(...[near, far].map((socket) => socket.on("error", () => undefined)));
  });
  await once(relay.listen(0, "127.0.0.1"), "listening");
  const cut = () => sockets.splice(0).forEach((socket) => socket.destroy());
  t.after(() => (cut(), void relay.close()));
  const close = () => once(relay.close(), "close");
  return { url: `ws://127.0.0.1:${(relay.address() as AddressInfo).port}/play`, cut, close };
}

test("sessions", async (t) => {
  const server = await serve(t, WORLD, "--set", "accounts.allow_registering=true");
  const definitions = definitionsOf(WORLD, temporaryFolder(t));
  const newClient = (options?: ClientOptions<UntypedWorld, string>) => {
    const client = new Client(definitions, options);
    t.after(() => client.disconnect());
    return client;
  };
  const join = async (...login: Parameters<Client["connect"]>): Promise<[Client, EntityOf]> => {
    const client = newClient();
    await client.connect(...login);
    return [client, await until("it has a player", () => client.player)];
  };

  await t.test("arguments arrive as they were given, and bad ones name their place", async () => {
    const [client, { cell }] = await join(server.url, { name: "ann", serverKey: server.key });
    let heard = "";
    client.on("call", (call) => (heard = String(call.arguments[1])));
    const good = [-128, 2n ** 64n - 1n, 0.5, [1, 2], [null, { name: "é", marks: [-1] }], null];
    const loop: unknown[] = [];
    loop.push(loop);
    const refusals: [number, unknown, RegExp][] = [
      [0, 128, /Avatar.echo: argument 1 must be an integer from -128 to 127, not 128/],
      [1, 0.5, /argument 2 must be an integer/],
      [2, "1", /argument 3 must be a number, not string/],
      [3, [1], /argument 4 must be an array of 2/],
      [4, [{ marks: [] }], /argument 5\[0\].name must be a string, not undefined/],
      [5, { a: undefined }, /argument 6\[a\] must be plain data/],
      [5, loop, /nests over 32 deep/],
      [5, new Uint8Array(1 << 18), /the limit is 262112/],
    ];
    for (const [index, value, message] of refusals) {
      assert.throws(
        () => cell.echo(...good.map((each, i) => (i === index ? value : each))),
        message,
      );
    }
    assert.throws(() => cell.echo(), /takes 6 arguments, not 0/);
    assert.throws(() => client.move({ x: NaN, y: 0, z: 0 }), /must be finite/);
    const plain = [true, 127, 128, -1, 2n ** 63n, 0.25, Uint8Array.of(0), { a: null }];
    cell.echo(...good.slice(0, 5), new Map([[[1, "k"], plain]]));
    assert.equal(
      (await until("it hears", () => heard)).replace(/Vector2\(.*?\)/, "V"),
      "(-128, 18446744073709551615, 0.5, V, [None, {'name': 'é', 'marks': [-1]}], " +
        "{(1, 'k'): [True, 127, 128, -1, 9223372036854775808, 0.25, b'\\x00', {'a': None}]})",
    );
  });

  await t.test("a password registers, logs in again, and is checked", async () => {
    const [client] = await join(server.url, {
      name: "bob",
      password: "sésame, open",
      registers: true,
    });
    client.disconnect();
    await assert.rejects(
      client.connect(server.url, { name: "bob", password: "not the same" }),
      /password/,
    );
    await client.connect(server.url, { name: "bob", password: "sésame, open" });
    assert.equal(client.state, "connected");
  });

  await t.test("a token logs in once", async () => {
    const token = cellwright(["token", "cy", "--data", server.data]).trim();
    await join(server.url, { token });
    await assert.rejects(join(server.url, { token }), /token/);
  });

  await t.test("a refusal gives its reason", async () => {
    const login = { name: "di" };
    await assert.rejects(join(server.url, { ...login, serverKey: "11".repeat(32) }), /key differs/);
    await assert.rejects(join(server.url, { ...login, serverKey: "11" }), /64 hexadecimal digits/);
    await assert.rejects(join(server.url, { name: "x".repeat(65) }), /1 to 64 bytes/);
    await assert.rejects(join(`${server.url}/nothing`, login), /cannot open ws:/);
    const silent = { isLoopback: true, open() {}, send() {}, close() {} };
    await assert.rejects(join(silent, { ...login, timeoutSeconds: 0.05 }), /did not answer/);
    await assert.rejects(join({ ...silent, isLoopback: false }, login), /its key is needed/);
    const types = definitions.types.map((type) => ({ ...type, digest: "00".repeat(16) }));
    await assert.rejects(
      new Client({ ...definitions, types }).connect(server.url, login),
      /Avatar/,
    );
  });

  await t.test("a session outlives its socket, and a large call outlives loss", async () => {
    const relay = await relayTo(t, server.game);
    const network = new ImpairedTransport(new WebSocketTransport(relay.url));
    const [, player] = await join(network, { name: "ed" });
    relay.cut();
    network.loss = 0.2;
    player.cell.upload(new Uint8Array(50_000));
    await until("it has arrived", () => player.properties.wide === 50_000n);
  });

  await t.test("of several addresses, it passes over those that are down", async () => {
    const down = await relayTo(t, server.game);
    await down.close();
    const [client] = await join([down.url, server.url], { name: "flo" });
    assert.equal(client.state, "connected");
    await assert.rejects(join([down.url, down.url], { name: "gus" }), /cannot open/);
    await assert.rejects(join([], { name: "gus" }), /1 to 16 gateways/);
  });

  await t.test("an entity waits for its load, and a listener may throw or disconnect", async () => {
    const log: string[] = [];
    let finish: ((object: string) => void) | undefined;
    const client = newClient({
      prerequisites: ({ isPlayer }) => (isPlayer ? ["skin"] : []),
      loader: {
        load: () => new Promise((resolve) => (finish = resolve)),
        unload: (_, object) => log.push(`unload ${object}`),
      },
    });
    client.on("error", ({ error }) => log.push(String(error)));
    client.on("enter", ({ entity }) => assert.ok(!entity.isPlayer, "thrown"));
    client.on(
      "enter",
      ({ entity }) => entity.isPlayer && log.push(`enter ${client.resource("skin")}`),
    );
    client.on("call", () => (log.push("call"), client.disconnect()));
    client.on("leave", ({ entity }) => entity.isPlayer && log.push("leave"));
    client.on("disconnected", ({ reason, isError }) => log.push(`${reason} ${isError}`));
    await client.connect(new UdpTransport(server.game), { name: "flo" });
    const player = await until("it has a player", () => client.player);
    player.cell.echo(0, 0, 0, [0, 0], [], null);
    player.cell.upload(new Uint8Array(1));
    await until("both have run", () => player.properties.wide === 1n);
    assert.deepEqual([player.list, log], ["pending", []]);
    finish?.("fur");
    await until("it has closed", () => client.state === "disconnected");
    assert.deepEqual(log, [
      "AssertionError [ERR_ASSERTION]: thrown",
      "enter fur",
      "call",
      "leave",
      "unload fur",
      "the client logged out false",
    ]);
    assert.deepEqual([player.list, client.entities()], [undefined, []]);
  });
});
