// What the browser tests share. scripts/check-browser sets GOLDTRACE, CHROMIUM and BROWSER_MODULES.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { mkdtempSync, rmSync } from "node:fs";
import { createRequire } from "node:module";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { after } from "node:test";

const require = createRequire(join(process.env.BROWSER_MODULES, "index.js"));
const { chromium } = require("playwright-core");
const axe = require("axe-core").source;

export const DESKTOP = { width: 1280, height: 900 };
export const PHONE = { width: 375, height: 740 };

/** A temporary folder, and a function that runs goldtrace offline in it. */
export function workspace() {
  const root = mkdtempSync(join(tmpdir(), "goldtrace-browser-"));
  after(() => rmSync(root, { recursive: true, force: true }));
  const run = (...args) => execFileSync(process.env.GOLDTRACE, ["--offline", ...args], { cwd: root, encoding: "utf8", stdio: "pipe" });
  return { root, run };
}

/** A page that may load only what starts with `origin`. `problems` collects errors, dialogs and other requests. */
export async function open(origin) {
  const args = ["--disable-background-networking", "--disable-component-update", "--disable-quic"];
  const browser = await chromium.launch({ executablePath: process.env.CHROMIUM, args });
  after(() => browser.close());
  const page = await browser.newPage({ viewport: DESKTOP });
  const problems = [];
  page.on("console", (message) => message.type() === "error" && problems.push(`console: ${message.text()}`));
  page.on("pageerror", (error) => problems.push(`error: ${error}`));
  page.on("requestfailed", (request) => request.failure()?.errorText !== "net::ERR_ABORTED" && problems.push(`failed: ${request.url()}`));
  page.on("dialog", (dialog) => problems.push(`dialog: ${dialog.message()}`) && dialog.dismiss());
  await page.route(/^https?:/, (route) => {
    if (route.request().url().startsWith(origin)) return route.continue();
    problems.push(`network: ${route.request().url()}`);
    return route.abort();
  });
  return { page, problems };
}

/** No serious axe-core violation and no sideways scrolling, on a light desktop and a dark phone. */
export async function assertReadable(page) {
  await page.evaluate(`${axe}; document.querySelectorAll("details").forEach((it) => (it.open = true))`);
  for (const [viewport, colorScheme] of [[PHONE, "dark"], [DESKTOP, "light"]]) {
    await page.setViewportSize(viewport);
    await page.emulateMedia({ colorScheme });
    // Preloading would have axe itself request the style sheet, which the page's policy forbids.
    const { violations } = await page.evaluate("axe.run({ preload: false, resultTypes: ['violations'] })");
    const serious = violations.filter((it) => ["serious", "critical"].includes(it.impact));
    assert.deepEqual(serious.map((it) => `${it.id}: ${it.nodes[0].html}`), [], `${page.url()} (${colorScheme})`);
    const overflow = await page.evaluate("document.documentElement.scrollWidth - innerWidth");
    assert.ok(overflow <= 0, `${page.url()} is ${overflow} px too wide at ${viewport.width} px`);
  }
}

/** Runs the check at a desktop's width and at a phone's. */
export async function atBothWidths(page, check) {
  for (const viewport of [PHONE, DESKTOP]) {
    await page.setViewportSize(viewport);
    await check(viewport);
  }
}

/** All of it is on the screen. */
export async function assertInView(locator) {
  const [box, { width, height }] = [await locator.boundingBox(), locator.page().viewportSize()];
  assert.ok(box.x >= -1 && box.y >= -1 && box.x + box.width <= width + 1 && box.y + box.height <= height + 1, `${locator} is at ${JSON.stringify(box)}`);
}
