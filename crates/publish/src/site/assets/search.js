// Searches the facts. catalogue.js says which words each review has, and a review's facts.js is loaded only if it can match.
"use strict";
const goldtrace = (() => {
  const STEP = 100;
  // Once the page is full, no more reviews are searched than hold so many facts together.
  const ENOUGH_FACTS = 100_000;
  const PARTS_AT_ONCE = 8;
  const FILTERS = ["review", "task", "status", "verdict"];
  const GROUNDED = ["located", "derived"];
  // They are in a citation, and need not be in a study's label.
  const FILLERS = ["et", "al", "and"];
  // A minus is a sign only at the start of a word: "PHQ-9" has no negative number.
  const NUMBER = /(?:(?<![\p{L}\d])-)?\d+(?:\.\d+)?/gu;
  const [form, results, count, more] = ["filters", "results", "count", "more"].map((id) => document.getElementById(id));
  const fold = (text) => text.normalize("NFKD").replace(/\p{M}/gu, "").replace(/[−–]/g, "-").toLowerCase();
  const plural = (number, noun) => `${number.toLocaleString("en")} ${noun}${number === 1 ? "" : "s"}`;
  let parts = null;
  let shown = STEP;
  let latest = 0;

  /** A number is found whole, or with more decimals that round to it. Without a sign, it finds either. */
  function numberTest(typed) {
    const decimals = Math.min(typed.split(".")[1]?.length ?? 0, 20);
    const same = (value) => Number(decimals ? value.toFixed(decimals) : value) === Number(typed);
    return (fact) => (fact.numbers ??= (fact.text.match(NUMBER) ?? []).map(Number)).some((it) => same(it) || (it < 0 && same(-it)));
  }

  /** Each word must start a word of the fact, so that "Öst" does not find "post". */
  function parse(typed) {
    const text = fold(typed).replace(/(?<=\d),(?=\d)/g, ".");
    const all = text.match(/\p{L}+/gu) ?? [];
    const telling = all.filter((word) => !FILLERS.includes(word));
    return {
      words: (telling.length ? telling : all).map((word) => new RegExp(`(?<!\\p{L})${word}`, "u")),
      numbers: (text.match(NUMBER) ?? []).map(numberTest),
    };
  }

  function load(part) {
    return (part.loading ??= new Promise((done) => {
      const script = Object.assign(document.createElement("script"), { src: `${part.folder}facts.js`, onload: done, onerror: done });
      document.body.append(script);
    }));
  }

  function row({ part, link, about, says, task, status, verdict }) {
    const line = document.createElement("tr");
    line.insertCell().append(Object.assign(document.createElement("a"), { href: part.folder + link, textContent: about }));
    for (const text of [says, part.title, task, status, verdict]) line.insertCell().textContent = text;
    return line;
  }

  async function show() {
    const own = ++latest;
    const [{ words, numbers }, chosen] = [parse(form.elements.q.value), Object.fromEntries(new FormData(form))];
    const total = plural(parts.reduce((sum, part) => sum + part.size, 0), "fact");
    if (!words.length && !numbers.length && !FILTERS.some((name) => chosen[name])) {
      results.replaceChildren();
      more.hidden = true;
      count.textContent = `Type or choose something, to search ${total}.`;
      return;
    }
    const canMatch = (part) =>
      (!chosen.review || part.review === chosen.review) &&
      (!chosen.task || part.tasks.includes(chosen.task)) &&
      words.every((word) => word.test((part.folded ??= fold(part.words))));
    const verdicts = chosen.verdict === "grounded" ? GROUNDED : [chosen.verdict];
    const matches = (fact) => {
      if (["task", "status"].some((name) => chosen[name] && fact[name] !== chosen[name])) return false;
      if (chosen.verdict && !verdicts.includes(fact.verdict)) return false;
      fact.text ??= fold(`${fact.about} ${fact.says} ${fact.part.review}/${fact.link.split("#")[1]}`);
      return words.every((word) => word.test(fact.text)) && numbers.every((has) => has(fact));
    };
    const waiting = parts.filter(canMatch);
    let [found, searched, broken] = [[], 0, []];
    while (waiting.length && (found.length <= shown || searched < ENOUGH_FACTS)) {
      const some = waiting.splice(0, PARTS_AT_ONCE);
      if (some.some((part) => !part.facts)) {
        count.textContent = `Searching… ${found.length} found so far.`;
        results.replaceChildren(...found.slice(0, shown).map(row));
        await Promise.all(some.map(load));
        if (own !== latest) return;
      }
      broken = broken.concat(some.filter((part) => !part.facts).map((part) => part.review));
      found = found.concat(some.flatMap((part) => (part.facts ?? []).filter(matches)));
      searched += some.reduce((sum, part) => sum + part.size, 0);
    }
    results.replaceChildren(...found.slice(0, shown).map(row));
    more.hidden = found.length <= shown;
    count.textContent =
      `${waiting.length ? "At least " : ""}${found.length.toLocaleString("en")} of ${total}${more.hidden ? "" : `; the first ${shown} are shown`}.` +
      (broken.length ? ` Not searched, as their files could not be loaded: ${broken.join(", ")}. Reload, or run "goldtrace report".` : "");
  }

  /** The address keeps the search, for the Back button and for sharing. */
  function remember() {
    history.replaceState(null, "", `#${new URLSearchParams([...new FormData(form)].filter(([, value]) => value))}`);
  }

  function restore() {
    if (!parts) return void (count.textContent = 'The index could not be loaded. Reload, or run "goldtrace report".');
    if (location.hash.includes("=")) {
      const asked = new URLSearchParams(location.hash.slice(1));
      for (const name of ["q", ...FILTERS]) form.elements[name].value = asked.get(name) ?? "";
    } else if (location.hash) {
      remember();
    }
    show();
  }

  form.addEventListener("submit", (event) => event.preventDefault());
  form.addEventListener("input", () => {
    shown = STEP;
    remember();
    if (parts) show();
  });
  more.addEventListener("click", () => {
    shown += STEP;
    show();
  });
  // After Back, a browser fills in or empties the form by itself, and does so just after this event.
  addEventListener("pageshow", () => setTimeout(restore));
  addEventListener("hashchange", restore);

  return {
    start(catalogue) {
      parts = catalogue;
    },
    add(folder, rows) {
      const part = parts.find((it) => it.folder === folder);
      part.facts = rows.map(([task, status, verdict, about, says, link]) => ({ part, task, status, verdict, about, says, link }));
    },
  };
})();
