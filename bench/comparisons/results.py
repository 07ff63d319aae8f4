"""`results` on 100,000 answers in Inspect's logs."""

import json
import re
import zipfile

from bench.harness import BenchError, Contender, Context, Report, Target, output_of, race
from bench.workspaces import Workspace

SYSTEMS = 10
ANSWERS = 100_000
MAX_SECONDS = 10
MAX_MIB = 500
MAX_PAGE_MB = 2
# A log repeats the prompt and the reply in its events.
EVENTS = ["An invented prompt. " * 100] * 4


def wrong(answer: str) -> str:
    swapped = {"include": "exclude", "exclude": "include", "low": "high", "high": "low", "1": "7", "2": "9"}
    return re.sub(r"\b(?:include|exclude|low|high)\b|[12](?=\.)", lambda found: swapped[found[0]], answer)


def run(context: Context) -> Report:
    workspace, logs = Workspace(context, context.scratch / "workspace"), context.scratch / "logs"
    export = context.scratch / "instances"
    for step in (("init", "--demo"), ("rebuild",), ("export", "jsonl", "--out", str(export))):
        output_of(workspace.command(*step))
    # A whole review's reply is its files, with no reasoning around them.
    paths = [path for path in sorted(export.glob("answers/*.jsonl")) if path.stem != "review"]
    answers = [json.loads(line) for path in paths for line in path.read_bytes().splitlines()]
    logs.mkdir()
    for system in range(SYSTEMS):
        with zipfile.ZipFile(logs / f"{system}.eval", "w", zipfile.ZIP_DEFLATED) as log:
            origin = {"goldtrace": {"source": str(export), "release": None, "agent": False}}
            log.writestr("header.json", json.dumps({"eval": {"model": f"invented-{system}", "metadata": origin}}))
            for at in range(ANSWERS // SYSTEMS):
                own = answers[at % len(answers)]
                # The first system is always right, and the last is wrong nine times in ten.
                answer = own["answer"] if at % SYSTEMS >= system else wrong(own["answer"])
                output = {"completion": "Some reasoning comes first. " * 40 + answer}
                sample = {"id": own["id"], "uuid": str(at), "output": output, "events": EVENTS}
                log.writestr(f"samples/{at}.json", json.dumps(sample))
    pages = context.scratch / "results"
    command = workspace.command("--json", "results", str(logs), "--out", str(pages))
    scores = json.loads(output_of(command))["systems"]["invented-0"]
    if any(abs(task["score"] - 1) > 1e-6 for task in scores.values()):
        raise BenchError("the right answers did not all score 1")
    largest = max(page.stat().st_size for page in pages.glob("*.html")) / 1e6
    (timing,) = race([Contender("goldtrace", command, lambda: None)], context.runs)
    return Report(
        f"{ANSWERS:,} answers to the demo's instances, in {SYSTEMS} invented logs with 9 kB a sample. 45% are altered.",
        [timing],
        [
            Target("wall time", f"under {MAX_SECONDS} s", f"{timing.median:.2f} s", timing.median < MAX_SECONDS),
            Target("peak memory", f"under {MAX_MIB} MiB", f"{timing.peak_mib:.0f} MiB", timing.peak_mib < MAX_MIB),
            Target("largest page", f"under {MAX_PAGE_MB} MB", f"{largest:.2f} MB", largest < MAX_PAGE_MB),
        ],
        [],
    )
