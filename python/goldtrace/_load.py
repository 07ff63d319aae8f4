"""Reads an export, and makes one from a workspace."""

import atexit
import json
import os
import shutil
import subprocess
import sysconfig
import tempfile
import warnings
from pathlib import Path
from typing import Literal, get_args

from goldtrace._native import read_keys
from goldtrace._tasks import Instance, Tasks

Task = Literal["screening", "fulltext", "extraction", "rob", "analysis", "review"]
Split = Literal["train", "dev", "test"]

KEYS = "answers/keys.json"


class GoldtraceError(ValueError):
    """The source cannot be loaded. The message says why, and what to do."""


def load(
    source: str | os.PathLike[str],
    task: Task | None = None,
    split: Split | None = None,
    release: str | None = None,
    review: str | None = None,
) -> Tasks:
    """The ready instances in a folder of `goldtrace export jsonl`, or in a workspace. It opens no connection.

    A private review is loaded from a workspace only if `review` names it.
    """
    for given, known in ((task, get_args(Task)), (split, get_args(Split))):
        if given is not None and given not in known:
            raise GoldtraceError(f"{given!r} is none of {', '.join(known)}")
    folder = Path(source).expanduser().resolve()
    if (folder / "pipelines").is_dir():
        folder = export(folder, task=task, split=split, release=release, review=review)
    elif not (folder / KEYS).is_file():
        raise GoldtraceError(f"{folder} is no workspace, and has no {KEYS}: make it with `goldtrace export jsonl`")
    own_release, partial, graders = read_keys(str(folder / KEYS), (folder / KEYS).read_bytes())
    if release not in (None, own_release):
        raise GoldtraceError(f"{folder} does not hold release {release}: export it with --release {release}")
    if partial:
        warnings.warn(f"release {own_release} is partial: some of its abstracts have been revised", stacklevel=2)
    by_id, instances = {grader.id: grader for grader in graders}, []
    for path in filter(Path.exists, (folder / f"{name}.jsonl" for name in ([task] if task else get_args(Task)))):
        for row in map(json.loads, path.read_bytes().splitlines()):
            if split in (None, row["split"]) and review in (None, row["review"]):
                labels = {name: row[name] for name in ("id", "task", "review", "split", "prompt")}
                documents = tuple(folder / name for name in row["documents"])
                instances.append(Instance(**labels, documents=documents, _grader=by_id[row["id"]]))
    return Tasks(instances, own_release, partial)


def program() -> str:
    found = shutil.which("goldtrace", path=sysconfig.get_path("scripts")) or shutil.which("goldtrace")
    if found is None:
        raise GoldtraceError("this needs the `goldtrace` command: put it on the PATH")
    return found


def scratch() -> Path:
    """A folder that lasts as long as this process."""
    folder = Path(tempfile.mkdtemp(prefix="goldtrace-"))
    atexit.register(shutil.rmtree, folder, ignore_errors=True)
    return folder


def flags(**options: str | None) -> list[str]:
    return [f"--{name}={value}" for name, value in options.items() if value]


def export(workspace: Path, **options: str | None) -> Path:
    folder = scratch()
    command = [program(), "-C", str(workspace), "--offline", "--quiet", "export", "jsonl"]
    command += flags(out=str(folder), **options) + (["--include-private"] if options.get("review") else [])
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    if done.returncode != 0:
        raise GoldtraceError(done.stderr.strip())
    return folder
