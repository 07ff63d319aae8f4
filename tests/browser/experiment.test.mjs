// `experiment serve`, from an upload to the plots. The records are invented, and the model is a script.
import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { createServer } from "node:http";
import { createInterface } from "node:readline";
import { text } from "node:stream/consumers";
import { after, test } from "node:test";
import { assertInView, assertReadable, atBothWidths, open, workspace } from "./support.mjs";

const SCRIPT = "<script>alert(1)</script>";
const RUBBISH = "<img src=x onerror=alert(2)>";
// The model finds 6 of the 8 includes, wrongly takes 3 of the 12 excludes, and garbles one more.
const RECORDS = [[6, "kettle", 1], [2, "pebble", 1], [3, "kettle", 0], [8, "pebble", 0], [1, "garble", 0]];
const rows = RECORDS.flatMap(([count, word, label]) => Array(count).fill(`A ${word} study,${label}`));
const table = ["Title,Abstract,Included", ...rows.map((row, at) => `${SCRIPT} ${at},${row}`)].join("\r\n");

// Calls past `allowed` wait, so that the test decides how far a run has got.
const model = { allowed: 10, answered: 0, waiting: [] };
function allow(calls) {
  model.allowed = calls;
  while (model.waiting.length && model.answered < model.allowed) model.answered++, model.waiting.shift()();
}
const chat = createServer(async (request, response) => {
  const prompt = await text(request);
  model.last = JSON.parse(prompt).model;
  if (model.status) return response.writeHead(model.status).end('{"error": {"message": "Invented trouble."}}');
  const content = prompt.includes("garble") ? RUBBISH : prompt.includes("kettle") ? "include" : "exclude";
  const reply = { choices: [{ message: { content }, finish_reason: "stop" }], usage: { prompt_tokens: 50, completion_tokens: 1 } };
  model.waiting.push(() => response.setHeader("content-type", "application/json").end(JSON.stringify(reply)));
  allow(model.allowed);
}).listen(0, "127.0.0.1");
await once(chat, "listening");
after(() => chat.close().closeAllConnections());

const { root, run } = workspace();
run("init");
// The only endpoint that it is given is the scripted one on loopback.
const env = { ...process.env, GOLDTRACE_OFFLINE: "0" };
async function serve(port) {
  const child = spawn(process.env.GOLDTRACE, ["experiment", "serve", "--port", port], { cwd: root, env, stdio: ["ignore", "pipe", "inherit"] });
  const { value: address } = await createInterface(child.stdout)[Symbol.asyncIterator]().next();
  assert.ok(address, "the server did not start");
  return [child, address];
}
let [server, url] = await serve("0");
after(() => server.kill());
const ENDPOINT = `http://127.0.0.1:${chat.address().port}/v1`;
const { page, problems } = await open(url);

const press = (name) => page.getByRole("button", { name, exact: true }).click();
const follow = (name) => page.getByRole("link", { name, exact: true }).click();
const field = (label) => page.getByLabel(label, { exact: true });
async function shows(selector, words) {
  await page.locator(selector).getByText(words, { exact: true }).waitFor();
  await page.waitForLoadState();
}
async function assertSound() {
  await page.waitForLoadState();
  await assertReadable(page);
  assert.equal(await page.locator("main img, main script:not([src='/watch.js'])").count(), 0);
  assert.deepEqual(problems, []);
}

test("a set is uploaded, and a refusal keeps what was typed", async () => {
  await page.goto(url);
  await follow("Add a set");
  const typed = { Name: "tea", Title: "Tea", "Research question": "Does tea calm?", "Inclusion criteria": "Adults\nTrials" };
  for (const [label, value] of Object.entries(typed)) await field(label).fill(value);
  const send = async (csv) => {
    await field("Records").setInputFiles({ name: "tea.csv", mimeType: "text/csv", buffer: Buffer.from(csv) });
    await press("Add the set");
  };
  await send(`${table}\r\nLast,One,perhaps`);
  assert.match(await page.getByRole("alert").innerText(), /row 22\b.*perhaps/);
  for (const [label, value] of Object.entries(typed)) assert.equal(await field(label).inputValue(), value);
  assert.match(problems.shift(), /status of 400/);
  await assertSound();
  await send(table);
  await shows("h1", "Added tea");
  assert.deepEqual(await page.locator(".tiles strong").allInnerTexts(), ["20", "8"]);
  assert.ok((await page.innerText("main")).includes(SCRIPT));
  await assertSound();
});

test("a run is previewed, watched, stopped and resumed without a repeated call", async () => {
  await follow("Screen this set");
  const typed = { Name: "trial", Endpoint: ENDPOINT, Model: "old", Repeats: "2", "Calls at once": "1" };
  for (const [label, value] of Object.entries(typed)) await field(label).fill(value);
  await field("Inclusion criteria").selectOption("both");
  await field("Text of the context").fill('Hot "drinks"\nand rest');
  await press("Preview");
  await shows(".tiles", "80 calls");
  const prompt = (await page.locator("pre.prompt").allInnerTexts()).join();
  for (const words of [SCRIPT, "Does tea calm?", 'Hot "drinks"\nand rest']) assert.ok(prompt.includes(words), words);
  assert.equal(model.answered, 0);
  await assertSound();
  await field("Model").fill("script");
  await press("Start");
  await shows(".tiles", "10 of 80 results");
  assert.equal(model.last, "script", "Start takes what the form shows");
  allow(20);
  await shows(".tiles", "20 of 80 results");
  await assertSound();
  await press("Stop");
  await shows("#state", "Stopped");
  await page.getByText("Some replies are still on their way").waitFor();
  await press("Resume");
  allow(Infinity);
  await shows("#state", "Finished");
  assert.deepEqual(await page.locator(".tiles strong").allInnerTexts(), ["80", "4", "0", "4080"]);
  assert.equal(model.answered, 80);
});

test("the results have their plots, and titles and replies stay text", async () => {
  await follow("Runs and sets");
  await assertSound();
  await page.getByLabel(/^Compare trial/).check();
  await press("Compare the ticked runs");
  for (const kind of ["box", "scatter", "line", "radar"]) {
    const plot = page.locator(`figure.plot.${kind}`).first();
    await plot.locator("svg").first().waitFor();
    assert.match(await plot.textContent(), /inclusion/, kind);
  }
  await page.waitForLoadState();
  // Of the records with a decision, (6/8 + 8/11) / 2.
  assert.match(await page.locator("figure.plot.box").first().textContent(), /median 0\.739/);
  const wrong = (await page.locator(".misclassified").allTextContents()).join();
  assert.ok(wrong.includes(`${SCRIPT} 6`) && !wrong.includes(`${SCRIPT} 5`));
  assert.ok(wrong.includes(RUBBISH) && wrong.includes("A pebble study"));
  await assertSound();
  const [download] = await Promise.all([page.waitForEvent("download"), follow("decisions")]);
  assert.equal(readFileSync(await download.path(), "utf8").trim().split("\n").length, 1 + 80);
});

async function start(typed) {
  await page.goto(`${url}configure?set=tea`);
  for (const [label, value] of Object.entries({ Endpoint: ENDPOINT, Model: "script", "Calls at once": "1", ...typed })) await field(label).fill(value);
  await press("Preview");
  await press("Start");
}

test("a stopped run is mended on its page, and its error outlasts the server", async () => {
  const closed = createServer().listen(0, "127.0.0.1");
  await once(closed, "listening");
  const nowhere = `http://127.0.0.1:${closed.address().port}/v1`;
  closed.close();
  const before = model.answered;
  await start({ Name: "mended", Endpoint: nowhere, Model: `a-model-with-${"a-very-".repeat(12)}long-name`, "Tokens in all": "400" });
  await shows("#state", "Stopped by an error");
  server.kill();
  await once(server, "exit");
  [server] = await serve(new URL(url).port);
  await page.reload();
  assert.match(await page.getByRole("alert").innerText(), /cannot reach[^]*correct “Endpoint” below/);
  await assertSound();
  await field("Endpoint").fill(ENDPOINT);
  await press("Resume");
  await page.getByText(/“Tokens in all” below/).waitFor();
  const name = await field("Model").inputValue();
  await field("Model").fill("another");
  await press("Resume");
  await page.getByText(/would mix two models/).waitFor();
  assert.match(problems.shift(), /status of 400/);
  await field("Model").fill(name);
  await field("Tokens in all").fill("");
  await press("Resume");
  await shows("#state", "Finished");
  assert.equal(model.answered - before, 20, "no call is paid for twice");
});

test("trouble shows while it lasts, and a run of refusals is not called finished", async () => {
  model.status = 429;
  await start({ Name: "troubled" });
  await page.getByText(/not getting through: .*429/).waitFor();
  await shows("#state", "Retrying");
  await assertSound();
  await press("Stop");
  await shows("#state", "Stopped");
  model.status = 400;
  await press("Resume");
  await shows("#state", "Failed");
  assert.doesNotMatch(await page.innerText("main"), /--retry|\[budget\]|\.toml/);
  model.status = undefined;
});

test("a comparison says how its runs differ, with the metrics in view", async () => {
  await follow("Runs and sets");
  for (const name of [/^Compare trial/, /^Compare mended/]) await page.getByLabel(name).check();
  await press("Compare the ticked runs");
  assert.match(await page.getByRole("group", { name: "Runs compared" }).innerText(), /started\s+\d{4}-[^]*script[^]*repeats\s+1\s+2/);
  await atBothWidths(page, async () => {
    const medians = page.getByRole("group", { name: "Medians" });
    await medians.evaluate((table) => table.scrollIntoView());
    await assertInView(medians.getByRole("columnheader", { name: "BAcc" }));
  });
  await assertSound();
});

test("a set shows its size and criteria, and is corrected and removed", async () => {
  await follow("Runs and sets");
  const row = () => page.getByRole("group", { name: "Sets" }).getByRole("row", { name: /tea/ }).innerText();
  assert.match(await row(), /20\s+8\s+yes/);
  await follow("Correct or remove tea");
  await assertSound();
  await field("Inclusion criteria").fill("");
  await field("Records").setInputFiles({ name: "few.csv", mimeType: "text/csv", buffer: Buffer.from("title,label\nOne,1\nTwo,0") });
  await press("Save the set");
  await follow("Screen this set");
  await field("Name").fill("few");
  await field("Language model").uncheck();
  await field("Naive Bayes").check();
  await press("Preview");
  await press("Start");
  await shows("#state", "Failed");
  assert.match(await page.getByRole("alert").innerText(), /naive Bayes could not classify/);
  await follow("Runs and sets");
  assert.match(await row(), /2\s+1\s+none/);
  await follow("Correct or remove tea");
  await field("Delete its records and criteria").check();
  await press("Remove the set");
  await shows("h1", "Screening experiments");
  assert.equal(await page.getByRole("group", { name: "Sets" }).count(), 0);
  await assertSound();
});
