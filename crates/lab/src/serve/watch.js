// Keeps a run's figures up to date, and reloads the page when the run ends.
async function update() {
  try {
    const now = await (await fetch(`/progress${location.search}`)).json();
    if (!now.running) return location.reload();
    for (const figure of document.querySelectorAll("[data-figure]")) figure.textContent = now.standing[figure.dataset.figure];
    document.querySelector("progress").value = now.standing.done;
    document.querySelector("#state").textContent = now.trouble ? "Retrying" : "Running";
    Object.assign(document.querySelector("#trouble"), { hidden: !now.trouble, textContent: `Calls are not getting through: ${now.trouble}` });
    setTimeout(update, 500);
  } catch {
    document.querySelector("#state").textContent = "The server does not answer. Start it again, and reload this page to resume.";
  }
}
update();
