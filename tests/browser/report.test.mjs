// The report site, from file://. Every study here is invented.
import assert from "node:assert/strict";
import { readdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { pathToFileURL } from "node:url";
import { assertReadable, open, workspace } from "./support.mjs";

const NAMES = ["<script>alert(1)</script>", '"><img src=x onerror=alert(2)>', "=cmd(1)", "../x", "Björk 李"];
const { root, run } = workspace();
const url = (path) => pathToFileURL(join(root, path)).href;

run("init", "--demo");
const rows = NAMES.map((name, at) => `"${name.replaceAll('"', '""')}",cbt,wl,mood,post,${at + 8}.4,5.2,38,12.3,6.4,42,low,high\n`);
writeFileSync(join(root, "odd.csv"), `study,condition_arm1,condition_arm2,instrument,time,mean_arm1,sd_arm1,n_arm1,mean_arm2,sd_arm2,n_arm2,d1,d2\n${rows.join("")}`);
run("add", "odd", "--table", "odd.csv");
writeFileSync(
  join(root, "pipelines/odd.toml"),
  `format = 1
table.file = "odd.csv"
keys = { study = "study", arm = ["condition_arm*"], outcome = ["instrument"], time = ["time"] }
extraction.continuous = { mean = "mean_arm*", sd = "sd_arm*", n = "n_arm*" }
rob = [{ tool = "rob2", domains = { randomisation = "d1", deviations = "d2" } }]
analysis = [{ name = "mood", description = "<b>Mood</b>", where = { time = "post" }, measure = "MD", model = "DL" }]
`,
);
run("accept", "odd", "--all");
run("rebuild");
run("report", "--with-documents");
const { page, problems } = await open("file:");

async function toFact(site) {
  await page.goto(url(`${site}/index.html`));
  await page.getByRole("link", { name: /^Cloud-watching/ }).first().click();
  await page.locator(".forest").first().getByRole("link", { name: /Alder/ }).first().click();
  await page.waitForURL(/alder/);
  return page.locator(":target");
}

test("an auditor gets from the overview through a forest plot to a fact, its cell and its page", async () => {
  const fact = await toFact("reports");
  assert.match(await fact.innerText(), /mean_arm1[^]*12\.4/);
  assert.match(await fact.innerText(), /page 1/);
  assert.equal(await page.locator("img, image").count(), 0, "a public report shows no page of a paper");
  const local = await toFact(".goldtrace/report");
  assert.ok(await local.locator("img, image").first().isVisible());
  assert.deepEqual(problems, []);
});

test("the search finds a fact by word, number and filter, by keyboard, and keeps it for Back", async () => {
  await page.goto(url("reports/index.html"));
  await page.getByRole("link", { name: "Search" }).press("Enter");
  await page.waitForURL(/search\.html/);
  await page.getByRole("searchbox").pressSequentially("dogwood 13.5");
  const results = page.locator("#results tr");
  await page.getByText(/^1 of \d+ facts/).waitFor();
  assert.equal(await results.count(), 1);
  await results.getByRole("link").press("Enter");
  await page.waitForURL((it) => !it.pathname.endsWith("search.html"));
  assert.match(await page.locator(":target").innerText(), /0\.9[^]*36/);
  await page.goBack();
  await page.getByText(/^1 of \d+ facts/).waitFor();
  assert.equal(await page.getByRole("searchbox").inputValue(), "dogwood 13.5");
  assert.equal(await results.count(), 1);
  await page.getByRole("searchbox").fill("");
  await page.getByLabel("Paper").selectOption("located");
  await page.getByText(/^60 of \d+ facts/).waitFor();
  await page.goto(url("reports/search.html") + "#q=bjork&task=rob");
  await page.getByText(/^2 of \d+ facts/).waitFor();
  assert.equal(await results.count(), 2);
  assert.deepEqual(problems, []);
});

test("hostile names stay text", async () => {
  for (const path of ["reports/reviews/odd/index.html", "reports/search.html"]) {
    await page.goto(url(path) + "#review=odd");
    await page.getByText("Björk").first().waitFor({ state: "attached" });
    const text = await page.locator("main").textContent();
    for (const name of NAMES) assert.ok(text.includes(name), `${path} lacks ${name}`);
    assert.equal(await page.locator("main img, main b, main script:not([src])").count(), 0);
  }
  assert.deepEqual(readdirSync(join(root, "reports/reviews")).sort(), ["demo", "demo-moss", "demo-tea", "odd"]);
  assert.deepEqual(problems, []);
});

test("no link is broken, and each kind of page is readable", async () => {
  const files = (site) => readdirSync(join(root, site), { recursive: true }).map((file) => join(site, file));
  const [all, ids, links, kinds] = [["reports", ".goldtrace/report"].flatMap(files), new Map(), [], new Set()];
  for (const file of all.filter((file) => file.endsWith(".html")).sort()) {
    const kind = file.replace(/-[^/]*$/, "").replace(/[^/]*\/(?=study|screening)/, "");
    if (file.startsWith(".goldtrace") && !file.includes("alder")) continue;
    await page.goto(url(file));
    const own = await page.evaluate("[...document.querySelectorAll('[id]')].map((it) => it.id)");
    assert.equal(new Set(own).size, own.length, `${file} repeats an id`);
    ids.set(url(file), new Set(own));
    if (file.startsWith("reports")) {
      links.push(...(await page.evaluate("[...document.querySelectorAll('a')].map((it) => new URL(it.getAttribute('href'), location).href)")));
    }
    if (!kinds.has(kind)) await assertReadable(page);
    kinds.add(kind);
  }
  assert.ok(links.length > 300 && kinds.size >= 9, `${links.length} links on ${[...kinds]}`);
  for (const link of new Set(links.filter((link) => !link.startsWith("https:")))) {
    const [target, anchor] = link.split("#");
    assert.ok(all.some((file) => url(file) === target), `${link} has no file`);
    assert.ok(!anchor || anchor.includes("=") || ids.get(target).has(anchor), `${link} has no anchor`);
  }
  assert.deepEqual(problems, []);
});
