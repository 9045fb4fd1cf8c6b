/** Starting the real program, which the environment's CELLWRIGHT names, from a test. */
import { execFileSync, spawn } from "node:child_process";
import { mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createInterface } from "node:readline";
import type { TestContext } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { runInNewContext } from "node:vm";
import { transformSync } from "esbuild";
import type { Definitions, UntypedWorld } from "../../src/index.js";

/** It only ends a test that hangs. */
export const TIMEOUT_MILLISECONDS = 60_000;
export const ROOT = process.env.CELLWRIGHT_ROOT ?? "";
export const PACKAGE = join(ROOT, "client/web");
const PROGRAM = process.env.CELLWRIGHT ?? "cellwright";

/** Gives the first result of `probe` that is truthy. */
export async function until<T>(what: string, probe: () => T | Promise<T>): Promise<NonNullable<T>> {
  for (const end = Date.now() + TIMEOUT_MILLISECONDS; Date.now() < end; await sleep(20)) {
    const result = await probe();
    if (result) return result;
  }
  throw new Error(`gave up waiting until ${what}`);
}

export function temporaryFolder(test: TestContext): string {
  const folder = mkdtempSync(join(tmpdir(), "cellwright-"));
  test.after(() => rmSync(folder, { recursive: true, force: true, maxRetries: 5 }));
  return folder;
}

export function run(program: string, words: string[], cwd?: string, env?: object): string {
  try {
    const limits = { timeout: 4 * TIMEOUT_MILLISECONDS, maxBuffer: 1 << 30 };
    return execFileSync(program, words, {
      ...limits,
      cwd,
      env: { ...process.env, ...env },
      encoding: "utf8",
      stdio: "pipe",
    });
  } catch (error) {
    const { stdout, message } = error as { stdout?: string; message: string };
    throw new Error(`${message}\n${stdout?.slice(-4000)}`);
  }
}

export function cellwright(words: string[], env?: object): string {
  return run(PROGRAM, words, ROOT, env);
}

/** Runs it until the test ends. `line` waits for the first line of its output that matches. */
export function start(test: TestContext, ...words: string[]) {
  const child = spawn(PROGRAM, words, { cwd: ROOT, stdio: ["ignore", "pipe", "inherit"] });
  const lines: string[] = [];
  let hasEnded = false;
  createInterface(child.stdout)
    .on("line", (line) => lines.push(line))
    .on("close", () => (hasEnded = true));
  test.after(() => void child.kill("SIGKILL"));
  const line = (pattern: RegExp) =>
    until(`cellwright ${words[0]} prints ${pattern}`, () => {
      const found = lines.map((each) => pattern.exec(each)).find(Boolean);
      if (!found && hasEnded) throw new Error(`cellwright ${words[0]} ended:\n${lines.join("\n")}`);
      return found;
    });
  return { child, lines, line };
}

export async function serve(test: TestContext, world: string, ...words: string[]) {
  const data = join(temporaryFolder(test), "data");
  const anyPort = ["--listen", "127.0.0.1:0", "--admin", "127.0.0.1:0"];
  const server = start(test, "serve", world, ...anyPort, "--data", data, "--json", ...words);
  const [text] = await server.line(/.*"ready".*/);
  const ready = JSON.parse(text) as { game: string; admin: string; key: string };
  return { ...server, ...ready, data, url: `ws://${ready.game}/play` };
}

/** Runs `generate ts` into the folder, and loads the module that it writes. */
export function definitionsOf(world: string, folder: string): Definitions<UntypedWorld> {
  cellwright(["generate", "ts", world, "--out", folder]);
  const source = readFileSync(join(folder, "world.ts"), "utf8");
  const module = { exports: {} as { definitions: Definitions<UntypedWorld> } };
  runInNewContext(transformSync(source, { loader: "ts", format: "cjs" }).code, { module });
  return structuredClone(module.exports.definitions);
}
