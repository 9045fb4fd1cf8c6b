/** Headless Chromium for a test. Set CHROMIUM to its path if it is not on the PATH. */
import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import type { TestContext } from "node:test";
import { chromium, type Page } from "playwright-core";
import { TIMEOUT_MILLISECONDS } from "./program.js";

const QUIET = [
  "--disable-gpu",
  "--disable-quic",
  "--disable-background-networking",
  "--disable-component-update",
  "--disable-sync",
];

function findChromium(): string {
  const folders = process.env.PATH?.split(delimiter) ?? [];
  const path =
    process.env.CHROMIUM ?? folders.map((folder) => join(folder, "chromium")).find(existsSync);
  assert.ok(path, "there is no chromium on the PATH; install it, or set CHROMIUM");
  return path;
}

/** Gives `use` a page at the address. Any error that the page throws or logs fails the test. */
export async function withPage(
  test: TestContext,
  address: string,
  use: (page: Page) => Promise<void>,
  viewport = { width: 1200, height: 660 },
): Promise<void> {
  const browser = await chromium.launch({ executablePath: findChromium(), args: QUIET });
  const errors: string[] = [];
  try {
    const page = await browser.newPage({ viewport });
    page.setDefaultTimeout(TIMEOUT_MILLISECONDS);
    page.on("pageerror", (error) => errors.push(error.stack ?? error.message));
    page.on("console", (message) => message.type() === "error" && errors.push(message.text()));
    await page.goto(address);
    await use(page);
  } finally {
    for (const error of errors) test.diagnostic(error);
    await browser.close();
  }
  assert.deepEqual(errors, []);
}

/** Saves NAME.png in the folder that CELLWRIGHT_SCREENSHOTS names, if it names one. */
export async function screenshot(page: Page, name: string): Promise<void> {
  const folder = process.env.CELLWRIGHT_SCREENSHOTS;
  if (folder) await page.screenshot({ path: join(folder, `${name}.png`) });
}
