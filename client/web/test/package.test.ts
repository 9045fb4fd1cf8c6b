/** The packed package, `generate ts` and the manual's example, as a game's author uses them. */
import assert from "node:assert/strict";
import { cpSync, mkdirSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { test } from "node:test";
import { cellwright, PACKAGE, ROOT, run, serve, temporaryFolder } from "./support/program.js";

/** Each line that expects an error fails the compilation if it has none. */
const TYPED_USE = `
import { Client } from "@cellwright/client";
import { UdpTransport } from "@cellwright/client/udp";
import { definitions } from "./traces/world.js";
const client = new Client(definitions);
export const transport = UdpTransport;
for (const entity of client.entities()) {
  // @ts-expect-error
  entity.properties.wide;
  if (entity.type !== "Avatar") continue;
  const values: [bigint, number | undefined] = [entity.properties.wide, entity.properties.bag[0]?.marks[0]];
  entity.cell.echo(1, 2n, 3, [1, 2], [null, { name: "a", marks: [] }], new Map([[1, values[0]]]));
  // @ts-expect-error
  entity.cell.upload("text");
  // @ts-expect-error
  entity.properties.small = 1;
  // @ts-expect-error
  entity.properties.bag[0].name;
}
client.on("call", (call) => call.name === "hear" && call.arguments[0].toFixed());
// @ts-expect-error
client.on("call", (call) => call.name === "shout");
`;

/** As `npm install` would, but with the dependencies that are already here. */
function installPackage(folder: string) {
  // Packing generates files, which other tests must not see change.
  const copy = join(folder, "source/client/web");
  cpSync(PACKAGE, copy, { recursive: true, filter: (path) => !/node_modules$|dist$/.test(path) });
  symlinkSync(join(PACKAGE, "node_modules"), join(copy, "node_modules"));
  symlinkSync(join(ROOT, "common"), join(folder, "source/common"));
  const archive = run("npm", ["pack", "--silent", "--offline"], copy).trim();

  const installed = join(folder, "node_modules/@cellwright/client");
  mkdirSync(installed, { recursive: true });
  run("tar", ["-xzf", join(copy, archive), "--strip-components=1"], installed);
  const { dependencies } = JSON.parse(readFileSync(join(installed, "package.json"), "utf8")) as {
    dependencies: object;
  };
  for (const name of Object.keys(dependencies)) {
    mkdirSync(dirname(join(folder, "node_modules", name)), { recursive: true });
    symlinkSync(join(PACKAGE, "node_modules", name), join(folder, "node_modules", name));
  }
}

test("the manual's example compiles against the package, and opens the door", async (t) => {
  const folder = temporaryFolder(t);
  const world = join(folder, "myworld");
  installPackage(folder);
  cellwright(["new", world]);
  cellwright(["generate", "ts", world, "--out", folder]);
  cellwright(["generate", "ts", "tests/web/traces", "--out", join(folder, "traces")]);
  assert.doesNotMatch(
    readFileSync(join(folder, "traces/world.ts"), "utf8"),
    /Secret|plan|combination|rekey/,
  );

  const manual = readFileSync(join(ROOT, "docs/web-client.md"), "utf8");
  writeFileSync(join(folder, "game.ts"), /^\/\/ game.ts\n(.*?)^```/ms.exec(manual)?.[1] ?? "");
  writeFileSync(join(folder, "typed.ts"), TYPED_USE);
  writeFileSync(join(folder, "package.json"), '{"type": "module"}');
  const options = [
    "--strict",
    "--module",
    "nodenext",
    "--target",
    "es2022",
    "--skipDefaultLibCheck",
  ];
  run(join(PACKAGE, "node_modules/.bin/tsc"), [...options, "game.ts", "typed.ts"], folder);

  const { url, key } = await serve(t, world);
  const script = `import("./game.js").then(({ play }) => play("${url}", "${key}"))`;
  assert.equal(
    run(process.execPath, ["-e", script], folder),
    "the model in oak.glb\nAvatar.doorsOpened is now 1\nDoor.isOpen is now 1\n",
  );
});
