"""Scores one instance with goldtrace. A missing answer earns the least reward, and any other fault leaves none.

GOLDTRACE_ANSWER names the agent's folder, and GOLDTRACE_LOGS the one for reward.txt, receipt.json and answer.jsonl.
"""

import json
import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

HERE = Path(__file__).resolve().parent
ANSWER = Path(os.environ.get("GOLDTRACE_ANSWER", "/app/answer"))
LOGS = Path(os.environ.get("GOLDTRACE_LOGS", "/logs/verifier"))
STAGES = ("search.csv", "screening.csv", "effects.csv", "pooled.csv")
MOST_BYTES = 32 << 20
SCRIPT_SECONDS = 60


def read(name: str) -> str:
    """A link could point at the gold."""
    path = ANSWER / name
    if ANSWER.is_symlink() or path.is_symlink() or not path.is_file():
        return ""
    with path.open("rb") as file:
        return file.read(MOST_BYTES + 1).decode("utf-8", "replace")


def graded(grader: Path, line: dict[str, object]) -> dict[str, Any]:
    (LOGS / "answer.jsonl").write_text(json.dumps(line) + "\n")
    command = [str(grader), "grade", "instances", str(LOGS / "answer.jsonl"), "--from", str(HERE), "--json"]
    receipt: dict[str, Any] = json.loads(subprocess.run(command, stdout=subprocess.PIPE, check=True).stdout)
    return receipt


def run_script(run: dict[str, str]) -> str:
    """As a user who can neither read the gold nor write the reward."""
    if os.geteuid() != 0:
        sys.exit("error: only root can hide the gold from the agent's script. No reward was written.")
    for folder in (HERE, LOGS):
        os.chown(folder, 0, 0)
    HERE.chmod(0o700)
    LOGS.chmod(0o755)
    with tempfile.TemporaryDirectory() as scratch, tempfile.TemporaryFile() as printed:
        Path(scratch).chmod(0o755)
        Path(scratch, "pool.py").write_text(read("pool.py"), "utf-8")
        try:
            subprocess.run(
                ["python3", "pool.py", run["analysis"], run["model"]],
                input=run["input"].encode(),
                stdout=printed,
                cwd=scratch,
                env={"PATH": "/usr/local/bin:/usr/bin:/bin"},
                user="nobody",
                group="nogroup",
                extra_groups=[],
                timeout=SCRIPT_SECONDS,
                check=True,
            )
        except (subprocess.CalledProcessError, subprocess.TimeoutExpired):
            return ""
        printed.seek(0)
        return printed.read(1 << 16).decode("utf-8", "replace")


def main(scratch: Path) -> None:
    LOGS.mkdir(parents=True, exist_ok=True)
    for name in ("reward.txt", "reward.json", "receipt.json", "answer.jsonl"):
        (LOGS / name).unlink(missing_ok=True)
    # An upload or an archive may drop the file's mode.
    grader = Path(shutil.copy(HERE / "bin/goldtrace", scratch))
    grader.chmod(0o700)
    (instance,) = json.loads((HERE / "answers/keys.json").read_bytes())["instances"]
    line: dict[str, object] = {"id": instance["id"], "answer": read("reply.md")}
    if instance["task"] == "review":
        files = {name: read(name) for name in STAGES}
        line |= {"answer": {"files": files}, "run": read("run")[:64]}
        runs = graded(grader, line).get("reruns", {}).get(instance["id"], [])
        line["answer"] = {"files": files, "printed": {run["analysis"]: run_script(run) for run in runs}}
    receipt = graded(grader, line)
    (LOGS / "receipt.json").write_text(json.dumps(receipt, indent=2) + "\n")
    (LOGS / "reward.txt").write_text(f"{receipt['rewards'][instance['id']]}\n")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as private:
        main(Path(private))
