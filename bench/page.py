"""Keeps the table in docs/benchmarks.md. Each row starts with its comparison, so they can be run one at a time."""

import re

from bench.harness import ROOT, BenchError, Report, Timing, table

PAGE = ROOT / "docs/benchmarks.md"
HEADER = ("comparison", "measure", "measured", "target")
TABLE = re.compile(r"(?m)^\| comparison \| measure .*\n.*\n((?:\|.*\n)*)")


def figures(timing: Timing) -> str:
    return f"{timing.median:.3f} s, {timing.peak_mib:,.0f} MiB"


def rows_of(name: str, report: Report) -> list[list[str]]:
    rows: list[list[str]] = []
    previous = None
    for ours, *peers in filter(None, [report.timings[:2]] if report.pairs is None else report.pairs):
        if ours is not previous:
            rows.append(["time, peak memory", figures(ours), ""])
        rows[-1][1] += "".join(f"; {peer.name}: {figures(peer)}" for peer in peers)
        previous = ours
    rows += [[it.name, it.measured, it.wanted + ("" if it.met else ": **missed**")] for it in report.targets]
    return [[f"`{name}`", *row] for row in rows]


def write(name: str, report: Report) -> None:
    """Replaces one comparison's rows."""
    page = PAGE.read_text("utf-8")
    if (old := TABLE.search(page)) is None:
        raise BenchError(f"{PAGE} has lost its table: restore it from version control")
    kept = [[cell.strip() for cell in line.split("|")[1:-1]] for line in old[1].splitlines()]
    rows = sorted([row for row in kept if row[0] != f"`{name}`"] + rows_of(name, report), key=lambda row: row[0])
    PAGE.write_text(f"{page[: old.start()]}{table(HEADER, rows)}\n{page[old.end() :]}", "utf-8")
