"""How many right facts grounding confirms, and how many wrong ones, on papers that its rules were not tuned on."""

import json
import os
import re
import resource
import shutil
import statistics
from collections.abc import Callable, Sequence
from pathlib import Path

from bench.comparisons.ocr import rasterise
from bench.grounding import facts
from bench.grounding.cases import RIGHT, Case, Judged, cases_of, ground, made_baselines
from bench.grounding.faults import FAULTS
from bench.grounding.typeset import typeset
from bench.harness import ROOT, BenchError, Command, Context, Report, Target, built, output_of

COLLECTION = "annotated-trials"
MIN_CASES = 200
SCANS = 3
SHOULD_CONFLICT = ("one digit changed", "values from the neighbouring row", "arms exchanged")


def share(name: str, judged: Sequence[Judged], counts: Callable[[Judged], bool], wanted: str) -> Target:
    """`wanted` is such as "at most 2%"."""
    count, bound = sum(map(counts, judged)), float(wanted.split()[2].rstrip("%"))
    percent = 100 * count / max(len(judged), 1)
    met = percent <= bound if "most" in wanted else percent >= bound
    return Target(name, wanted, f"{percent:.1f}% ({count} of {len(judged)})", met)


def is_grounded(it: Judged) -> bool:
    return it.is_grounded


def conflicts(it: Judged) -> bool:
    return bool(it.grounding["verdict"] == "conflicting")


def faults(judged: list[Judged]) -> list[Target]:
    targets = []
    for fault in FAULTS:
        wrong = [it for it in judged if it.case.fault == fault]
        both = share(f"grounded: {fault}", wrong, is_grounded, "at most 2%")
        named = [it for it in wrong if it.case.named]
        measured = f"{both.measured}; with arm names {sum(map(is_grounded, named))} of {len(named)}"
        targets.append(
            Target(both.name, f"{both.wanted}, of {MIN_CASES} or more", measured, both.met and len(wrong) >= MIN_CASES)
        )
        if fault in SHOULD_CONFLICT:
            targets.append(share(f"conflicting, with arm names: {fault}", named, conflicts, "at least 60%"))
    return targets


def in_pdfs(context: Context, program: Path, right: list[Judged], read: dict[Path, str]) -> list[Target]:
    cases = {it.file: it.case for it in right}
    forms: dict[str, dict[Path, Path]] = {"one column": {}, "two columns": {}, "scanned": {}}
    for file in cases:
        for columns, form in enumerate(["one column", "two columns"], 1):
            forms[form][file] = context.scratch / f"{file.stem}-{columns}.pdf"
            typeset(json.loads(read[file]), columns, forms[form][file])
    for file in sorted({it.file for it in right if it.is_grounded})[:SCANS]:
        source, forms["scanned"][file] = forms["two columns"][file], context.scratch / f"{file.stem}-scan.pdf"
        pages = int(re.findall(r"Pages: +(\d+)", output_of(["pdfinfo", source]))[0])
        rasterise([(source, page) for page in range(pages)], forms["scanned"][file])
    targets = []
    for form, files in forms.items():
        found = sum(map(is_grounded, ground(program, [(pdf, [cases[file]]) for file, pdf in files.items()])))
        in_jats = sum(it.is_grounded for it in right if it.file in files)
        wanted, met = ("", True) if form == "scanned" else ("at least 90%", found >= 0.9 * in_jats)
        measured = f"{100 * found / max(in_jats, 1):.0f}% ({found} and {in_jats} facts, {len(files)} papers)"
        targets.append(Target(f"synthetic PDFs against JATS: {form}", wanted, measured, met))
    return targets


def cpu_seconds(command: Command) -> float:
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    output_of(command)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def speed(context: Context, mirror: Path) -> Target:
    workspace = context.scratch / "workspace"
    for name in (f"pipelines/{COLLECTION}.toml", f"upstream-pins/{COLLECTION}.toml", f"ocr-cache/{COLLECTION}.json"):
        (workspace / name).parent.mkdir(parents=True)
        shutil.copy(ROOT / name, workspace / name)
    command: Command = [context.goldtrace, "-C", workspace, "--offline", "--mirror", mirror, "--json"]
    command = [*command, "papers", "ground", COLLECTION]
    papers = len({it["study"] for it in json.loads(output_of(command))["facts"]})  # It also fills the store.
    each = 1000 * statistics.median(cpu_seconds(command) for _ in range(context.runs)) / papers
    return Target("CPU time for a JATS paper", "at most 20 ms", f"{each:.1f} ms ({papers} papers)", each <= 20)


def run(context: Context) -> Report:
    if (mirror := context.mirror) is None or not (mirror / "cochrane/rows.csv").exists():
        raise BenchError("this comparison needs a mirror with papers/annotated and cochrane: set GOLDTRACE_MIRROR")
    program = built("--example=ground")
    held_out = os.environ.get("GOLDTRACE_BENCH_PART") != "tuning"
    annotated, cochrane = facts.annotated(mirror, held_out), facts.cochrane(mirror, held_out)
    command: Command = [context.goldtrace, "--offline", "--json", "papers", "read"]
    read = {trial.file: output_of([*command, trial.file]) for trial in annotated + cochrane}
    papers = {file: facts.Paper(json.loads(text)) for file, text in read.items()}
    work: list[tuple[Path, list[Case]]] = []
    for trial in annotated + cochrane:
        paper = papers[trial.file]
        named = cases_of(trial, paper, named=True) if trial in annotated else []
        work.append((trial.file, [*named, *cases_of(trial, paper, named=False), *made_baselines(paper)]))
    judged = ground(program, work)

    right = [it for it in judged if it.case.fault == RIGHT and it.case.named]
    printed = [it for it in right if papers[it.file].prints(it.row.values[it.arm])]
    unnamed = [it for it in judged if it.case.fault == RIGHT and it.file in {trial.file for trial in cochrane}]

    def is_found(it: Judged) -> bool:
        return it.is_grounded or it.grounding["verdict"] == "unconfirmed"

    return Report(
        f"{len(annotated)} annotated and {len(cochrane)} Cochrane papers. docs/papers.md has the method.",
        [],
        [
            *faults(judged),
            share("conflicting: annotated facts", right, conflicts, "at most 1%"),
            share("grounded: annotated facts that the paper prints", printed, is_grounded, "at least 85%"),
            share("grounded: Cochrane facts", unnamed, is_grounded, "at least 15%"),
            share("grounded or unconfirmed: Cochrane facts", unnamed, is_found, "at least 36%"),
            *in_pdfs(context, program, right, read),
            speed(context, mirror),
        ],
    )
