"""Sets of facts to ground, and the verdicts that they get."""

import json
import re
import subprocess
from collections.abc import Sequence
from dataclasses import dataclass, replace
from decimal import Decimal
from itertools import islice, zip_longest
from pathlib import Path
from typing import Any

from bench.grounding.facts import Paper, Row, Trial
from bench.grounding.faults import FAULTS, baselines

RIGHT = "right"
CONTROL = re.compile(r"(?i)control|placebo|usual|sham|wait")


@dataclass(frozen=True)
class Case:
    """All of one paper's facts, each right or with the same kind of fault. So no right fact exposes a wrong one."""

    fault: str
    named: bool
    rows: list[Row]


@dataclass(frozen=True)
class Judged:
    file: Path
    case: Case
    row: Row
    arm: int
    grounding: dict[str, Any]

    @property
    def is_grounded(self) -> bool:
        return self.grounding["verdict"] in ("located", "derived")


def cases_of(trial: Trial, paper: Paper, named: bool) -> list[Case]:
    """Only rows that the paper prints are made wrong, since the others could not be grounded anyway."""
    rows = trial.rows if named else [row.unnamed() for row in trial.rows]
    cases = [Case(RIGHT, named, rows)]
    for fault, make in FAULTS.items():
        wrong = [list(make(paper, row)) if all(map(paper.prints, row.values)) else [] for row in rows]
        for versions in zip_longest(*wrong):
            mixed = [version or replace(row, counted=()) for version, row in zip(versions, rows, strict=True)]
            cases.append(Case(fault, named, mixed))
    return cases


def made_baselines(paper: Paper) -> list[Case]:
    """With the arms' names, and without them where just one column is headed as the control."""
    rows, unnamed = list(islice(baselines(paper), 40)), []
    for row in rows:
        first, second = (bool(CONTROL.search(arm)) for arm in row.arms)
        if first != second:
            unnamed.append(replace(row, values=row.values[::-1] if first else row.values).unnamed())
    return [Case("baseline values", True, rows), Case("baseline values", False, unnamed)]


def claims_of(case: Case) -> list[dict[str, object]]:
    return [
        {
            "arm": [row.arms[arm]],
            "outcome": [row.outcome],
            "time": [],
            "comparisons": [[str(at), role]],
            "values": row.values[arm],
        }
        for at, row in enumerate(case.rows)
        for arm, role in enumerate(["experimental", "control"])
    ]


def ground(program: Path, work: Sequence[tuple[Path, list[Case]]]) -> list[Judged]:
    asked = "".join(json.dumps([str(file), list(map(claims_of, cases))]) + "\n" for file, cases in work)
    # The values must be JSON numbers that keep their digits, which a float would not.
    asked = re.sub(r'("(?:mean|sd|events|n)": )"([^"]+)"', lambda it: f"{it[1]}{Decimal(it[2]):f}", asked)
    lines = subprocess.run([program], input=asked, stdout=subprocess.PIPE, text=True, check=True).stdout.splitlines()
    judged = []
    for (file, cases), answers in zip(work, map(json.loads, lines), strict=True):
        for case, found in zip(cases, answers, strict=True):
            judged += [
                Judged(file, case, row, arm, found[2 * at + arm])
                for at, row in enumerate(case.rows)
                for arm in row.counted
            ]
    return judged
