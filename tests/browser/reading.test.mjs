// What a newcomer needs of the report and the results, on a desktop and a phone. Every study and system here is invented.
import assert from "node:assert/strict";
import { readFileSync, renameSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { pathToFileURL } from "node:url";
import { assertInView, assertReadable, atBothWidths, open, workspace } from "./support.mjs";

const { root, run } = workspace();
const url = (path) => pathToFileURL(join(root, path)).href;
const write = (path, text) => writeFileSync(join(root, path), text);

const HEADER = "study,time,mean_arm1,sd_arm1,n_arm1,mean_arm2,sd_arm2,n_arm2,cases1,cases2,g,se,d1,d2";
const ordinary = Array.from({ length: 60 }, (_, at) => `"Trial ${at}, 2001",post,${20 + at}.1,5.${at},40,${22 + at}.3,6.${at},41,10,20,,,low,high`);
const special = [
  '"Furukawa, 2012",post,25.66,8.48,58,33.8000000000000,7.1,60,,,,,some concerns,low',
  '"Öst, 1999",post,-1.56,2.5,20,0.4,2.2,21,,,,,low,low',
  '"Negative, 2003",post,4.1,-1.37,20,5.2,1.9,21,,,,,low,low',
  '"Lacking, 2004",post,4.3,,20,5.4,1.8,21,,,,,low,low',
  '"Doubted, 2005",post,4.5,1.3,20,5.6,1.7,21,,,,,low,low',
  '"Misnamed, 2006",pots,4.7,1.2,20,5.8,1.6,21,,,,,low,low',
  '"Stored, 2007",late,,,,,,,,,0.41,0.21,low,low',
  '"Stored, 2008",late,,,,,,,,,0.62,0.25,low,low',
];
const config = (name, more) => `# The decisions in this file are model-labelled.
format = 1
${more}
table.file = "${name}.csv"
keys = { study = "study", time = ["time"] }
[extraction]
continuous = { mean = "mean_arm*", sd = "sd_arm*", n = "n_arm*" }
`;
const DECISIONS = `dichotomous = { events = "cases*", n = "n_arm*" }
stored = { g = "g", g_se = "se", positive_g = "benefit" }
[[rob]]
tool = "rob2"
domains = { randomisation = "d1", deviations = "d2" }
[[quarantine]]
where = { study = "Doubted, 2005" }
task = "extraction"
reason = "Its SDs look like standard errors."
[[correction]]
where = { study = "Misnamed, 2006" }
column = "time"
was = "pots"
value = "post"
reason = "Two letters are exchanged."
[[analysis]]
name = "long"
description = "Many rows."
where = { time = "post" }
measure = "MD"
model = "DL"
drop_quarantined = ["Negative, 2003", "Doubted, 2005"]
[[analysis]]
name = "ratio"
description = "Counts."
where = { study = { contains = "Trial" } }
measure = "RR"
model = "FE"
[[analysis]]
name = "stored"
description = "Stored effects."
where = { time = "late" }
from = "stored"
measure = "SMD"
model = "FE"
`;
run("init", "--demo");
for (const [name, rows, more, decisions] of [["big", [...special, ...ordinary], "", DECISIONS], ["waiting", ordinary.slice(0, 2), "", ""], ["secret", ordinary.slice(2, 4), "private = true", ""]]) {
  write(`${name}.csv`, [HEADER, ...rows].join("\n"));
  run("add", name, "--table", `${name}.csv`);
  write(`pipelines/${name}.toml`, config(name, more) + decisions);
  if (name !== "waiting") run("accept", name, "--all");
}
run("rebuild");
run("report", "--with-documents");
const { page, problems } = await open("file:");
const visit = (path, hash = "") => page.goto(url(path) + hash);
const follow = (name, within = page) => within.getByRole("link", { name }).first().click();
const atBoth = (name, check) =>
  test(name, async () => {
    await atBothWidths(page, check);
    assert.deepEqual(problems, []);
  });

atBoth("the first screen says what this is, what can be run, what was checked and whether it is sound", async ({ width }) => {
  await visit("reports/index.html");
  for (const words of [/how well an AI model/, "items are ready to run", "found in their paper", "Sound"]) await assertInView(page.getByText(words).first());
  if (width > 1000) await assertInView(page.locator("table.way"));
  assert.match(await page.locator("table.way").innerText(), /1\s+whole review ready/);
  const first = () => page.locator(".sortable tbody th").first().innerText();
  await page.getByRole("button", { name: "Pending" }).click();
  assert.equal(await first(), "waiting");
  await page.getByRole("button", { name: "Review" }).click();
  assert.equal(await first(), "big");
  assert.doesNotMatch(await page.locator("main").textContent(), /secret|released/);
});

atBoth("every count opens its list, and a model's reason says so", async () => {
  await visit("reports/reviews/big/index.html");
  for (const [list, words] of [["extraction-quarantined", /standard errors\. model-labelled/], ["extraction-incomplete", /Lacking, 2004, row 4: .* has no sd/]]) {
    await page.locator(`a[href="#${list}"]`).click();
    await assertInView(page.locator(":target"));
    assert.match((await page.locator(":target ~ details").allTextContents()).join(), words);
  }
  await follow(/Rows left out/);
  await follow("Doubted, 2005", page.getByRole("group", { name: "Rows left out" }));
  await page.getByRole("heading", { name: "Doubted, 2005" }).waitFor();
  assert.doesNotMatch(await page.locator("main").innerText(), /\.\./);
  await visit("reports/index.html");
  await follow("4", page.getByRole("row", { name: /waiting/ }));
  await page.getByText(/^4 of /).waitFor();
  await visit("reports/findings.html");
  assert.match(await page.locator("main").innerText(), /sd is -1\.37[^]*Two letters are exchanged\. model-labelled/);
});

atBoth("a stored effect leads to its cells, with the study's name in view", async () => {
  await visit("reports/reviews/big/analysis-stored.html");
  await follow("Stored, 2008", page.locator(".forest"));
  await page.waitForURL(/study-stored-2008/);
  assert.match(await page.locator(":target").innerText(), /0\.62[^]*big\.csv/);
  await visit("reports/reviews/demo/study-alder-2011.html", "#alder-2011/waitlist/gloom-20/post");
  await assertInView(page.locator("h1"));
  assert.match(await page.locator(":target").innerText(), /in a local report/);
  await visit(".goldtrace/report/reviews/demo/study-alder-2011.html", "#alder-2011/waitlist/gloom-20/post");
  assert.match(await page.locator(":target .paper svg").first().getAttribute("viewBox"), /^0\.0 /, "a close-up starts at the rows' labels");
});

atBoth("plots and numbers can be read", async () => {
  await visit("reports/reviews/big/analysis-long.html", "#forest");
  for (const part of [".diamond", "tr.axis"]) await assertInView(page.locator(part));
  assert.doesNotMatch(await page.locator(".forest").innerText(), /33\.80/);
  await visit("reports/reviews/big/analysis-ratio.html");
  assert.match(await page.locator("dl").first().innerText(), /RR 0\.51[^]*In full\s+0\.51[^]*logarithm\s+-0\.66/);
  await visit("reports/reviews/big/index.html", "#rob");
  await assertInView(page.locator("table.ratings"));
  await page.getByText(/^Traffic lights/).click();
  await follow("some concerns");
  await page.waitForURL(/furukawa/);
  assert.match(await page.locator(":target").innerText(), /some concerns/);
});

atBoth("the search takes what people type, loads only what can match, and keeps the query", async () => {
  await visit("reports/index.html");
  await follow("Search");
  await page.getByText(/^Type or choose/).waitFor();
  for (const [query, count] of [["Furukawa et al. 2012", 4], ["Öst", 4], ["25,66", 1], ["−1.56", 1], ["furukawa some concerns", 1]]) {
    await page.getByRole("searchbox").fill(query);
    await page.getByText(new RegExp(`^${count} of `)).waitFor();
    if (query === "Öst") assert.equal(await page.locator("script[src$='facts.js']").count(), 1);
  }
  await page.getByRole("link", { name: "Skip to the content" }).press("Enter");
  await follow(/Furukawa/);
  await page.waitForURL(/study-/);
  await page.goBack();
  await page.getByText(/^1 of /).waitFor();
});

test("the search names a part that it could not load", async () => {
  const part = join(root, "reports/reviews/big/facts.js");
  renameSync(part, `${part}.away`);
  await visit("reports/index.html");
  await visit("reports/search.html", "#task=extraction");
  await page.getByText(/^[1-9]\d* of .*could not be loaded: big\./).waitFor();
  renameSync(`${part}.away`, part);
  assert.ok(problems.splice(0).every((problem) => /facts\.js|ERR_FILE_NOT_FOUND/.test(problem)));
});

test("private, pending and replayed reviews are readable, and the private one only locally", async () => {
  for (const [path, words] of [[".goldtrace/report/reviews/secret", /do not publish/], ["reports/reviews/waiting", /waits for the maintainer/], ["reports/reviews/demo-moss", /replay of the search/]]) {
    await visit(`${path}/index.html`);
    assert.match(await page.locator("body").innerText(), words);
    await assertReadable(page);
  }
  assert.throws(() => readFileSync(join(root, "reports/reviews/secret/index.html")));
  assert.deepEqual(problems, []);
});

test("the results lead from a count to its case and its page, and show a whole review", async () => {
  run("export", "jsonl", "--out", "questions");
  const right = ["extraction", "screening", "review"].map((task) => readFileSync(join(root, `questions/answers/${task}.jsonl`), "utf8")).join("");
  write("right.jsonl", right);
  write("slipping.jsonl", right.replace("12.4", "13.8").replaceAll(",include", ",exclude"));
  run("results", "right.jsonl", "slipping.jsonl", "--out", "results");
  await atBothWidths(page, async () => {
    await visit("results/index.html");
    assert.match(await page.locator("#review").innerText(), /excluded a record that the review includes/);
    await follow(/cases of slipping/, page.locator("#extraction"));
    assert.match(await page.locator(".card").innerText(), /13\.8[^]*12\.4[^]*page 1/);
    await follow(/alder-2011/);
    await page.locator(":target image").first().waitFor();
  });
  for (const path of ["index.html", "extraction-2-other-wrong-numbers-1.html"]) {
    await visit(`results/${path}`);
    await assertReadable(page);
  }
  assert.deepEqual(problems, []);
});
