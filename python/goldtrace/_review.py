"""A whole review under Inspect: the tools' server, and the agent's files as one reply."""

import atexit
import json
import subprocess
import tempfile
import warnings
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from inspect_ai.solver import Generate, Solver, TaskState, solver
from inspect_ai.tool import mcp_server_http
from inspect_ai.util import OutputLimitExceededError, sandbox

from goldtrace._load import GoldtraceError, flags, program, scratch
from goldtrace._tasks import Instance

STAGES = ("search.csv", "screening.csv", "effects.csv", "pooled.csv")
SCRIPT_SECONDS = 60
# What the agent can bring about, by its files or its script.
AGENTS_FAULTS = (FileNotFoundError, IsADirectoryError, PermissionError, UnicodeDecodeError, OutputLimitExceededError)


@dataclass(frozen=True)
class Tools:
    """Each review's address, and the folder of the logs."""

    reviews: dict[str, str]
    calls: Path


@cache
def serve(source: str, release: str | None, reviews: tuple[str, ...], index: str | None) -> Tools:
    """One server for all the samples and models of this process, so that PubMed's rate holds among them."""
    calls, is_workspace = scratch(), Path(source, "pipelines").is_dir()
    options = flags(calls=str(calls), index=index, release=release if is_workspace else None)
    with tempfile.TemporaryFile("w+") as errors:
        command = [program(), "-C", source, "tools", *reviews, *options]
        server = subprocess.Popen(command, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, stderr=errors, text=True)
        atexit.register(server.terminate)
        lines = [server.stdout.readline().split() if server.stdout else [] for _ in reviews]
        if not all(lines):
            server.wait()
            errors.seek(0)
            raise GoldtraceError(errors.read().strip())
        errors.seek(0)
        if findings := errors.read().strip():
            warnings.warn(findings, stacklevel=2)
    return Tools({review: address.removesuffix("/RUN") for review, address in lines}, calls)


@solver
def with_tools(source: str, release: str | None, reviews: list[str], index: str | None) -> Solver:
    """The tools run outside the sandbox, which needs no network."""
    tools = serve(source, release, tuple(reviews), index)

    async def solve(state: TaskState, generate: Generate) -> TaskState:
        log = tools.calls / f"{state.uuid}.jsonl"
        state.store.set("goldtrace:log", str(log))
        server = mcp_server_http(name="pubmed", url=f"{tools.reviews[state.metadata['review']]}/{state.uuid}")
        state.tools.extend(await server.tools())
        await sandbox().exec(["mkdir", "-p", "answer"])
        return state

    return solve


async def submission(instance: Instance, state: TaskState) -> str:
    """The agent's files, the tools' log, and what its script prints in the sandbox, which never holds gold."""
    files, printed = {}, {}
    for name in STAGES:
        with suppress(*AGENTS_FAULTS):
            files[name] = await sandbox().read_file(f"answer/{name}")
    for analysis, model, effects in instance.reruns(json.dumps({"files": files})):
        with suppress(*AGENTS_FAULTS, TimeoutError):
            command = ["python3", "answer/pool.py", analysis, model]
            done = await sandbox().exec(command, effects, timeout=SCRIPT_SECONDS, timeout_retry=False)
            printed[analysis] = done.stdout if done.success else ""
    log = Path(state.store.get("goldtrace:log"))
    calls = [json.loads(line) for line in log.read_bytes().splitlines()] if log.exists() else []
    reply = json.dumps({"files": files, "printed": printed, "calls": calls})
    state.store.set("goldtrace:submission", reply)
    return reply
