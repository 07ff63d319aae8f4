"""Inspect's tasks, which it finds as `goldtrace/TASK`."""

from functools import cache
from pathlib import Path

import inspect_ai
from inspect_ai.dataset import MemoryDataset, Sample
from inspect_ai.model import GenerateConfig
from inspect_ai.scorer import Score, Scorer, Target, mean, scorer
from inspect_ai.solver import Solver, TaskState, generate, use_tools
from inspect_ai.tool import bash, python

import goldtrace
from goldtrace import GoldtraceError, Instance, Split, Task
from goldtrace._review import submission, with_tools

# A task and its scorer share one export of a workspace.
load = cache(goldtrace.load)

# Unless it is given a file, Inspect builds whatever the current folder has, which may copy in the gold.
CONTAINER = ("docker", str(Path(__file__).parent / "sandbox/Dockerfile"))
TOOL_SECONDS = 180
MOST_MESSAGES = 60
# A whole review reads hundreds of records, and a paper is longer than Inspect's usual limit on a tool's reply.
MOST_MESSAGES_OF_A_REVIEW = 2000
TOOL_BYTES = 256 << 10


@scorer(metrics=[mean()])
def reward(source: str, kind: Task, split: Split | None, release: str | None, review: str | None = None) -> Scorer:
    """A reply that never came is an error of the harness, and not the model's mistake."""
    tasks = load(source, kind, split, release, review)

    async def score(state: TaskState, target: Target) -> Score:
        output = state.output
        if output.error or not output.choices or output.stop_reason == "model_length":
            raise RuntimeError(f"The harness got no answer: {output.error or output.completion or 'no reply'}")
        instance = tasks[str(state.sample_id)]
        reply = await submission(instance, state) if kind == "review" else output.completion
        return Score(value=instance.reward(reply))

    return score


def sample(instance: Instance, agent: bool) -> Sample:
    """An agent's sandbox gets the documents, and nothing else."""
    if not agent:
        return Sample(id=instance.id, input=instance.text())
    files = {f"documents/{path.name}": str(path) for path in instance.documents}
    listed = "".join(f"\nAttached: {name}" for name in files)
    return Sample(id=instance.id, input=instance.prompt + listed, files=files, metadata={"review": instance.review})


def version(release: str | float, source: Path) -> str:
    """Inspect reads `-T release=1.10` as the number 1.1, which must not pass for another release."""
    if isinstance(release, float) and any(source.glob(f"releases/{release}0*.json")):
        raise GoldtraceError(f"""Inspect read the release as the number {release}: quote it, as in '"{release}0"'""")
    return str(release)


def register(kind: Task) -> None:
    def build(
        source: str = ".",
        release: str | float | None = None,
        split: Split | None = None,
        review: str | None = None,
        agent: bool = kind == "review",
        unisolated: bool = False,
        index: str | None = None,
    ) -> inspect_ai.Task:
        if kind == "review" and not agent:
            raise GoldtraceError("a whole review needs tools, so it runs only as an agent: leave out agent=false")
        source = str(Path(source).expanduser().resolve())
        release = None if release is None else version(release, Path(source))
        review = None if review is None else str(review)
        tasks = load(source, kind, split, release, review)
        if not tasks:
            raise GoldtraceError("no ready instance has that split and review: `goldtrace tasks` counts them")
        tools: list[Solver] = [use_tools(bash(TOOL_SECONDS), python(TOOL_SECONDS))] if agent else []
        if kind == "review":
            folder = index and str(Path(index).expanduser().resolve())
            tools.append(with_tools(source, release, sorted(it.review for it in tasks), folder))
        return inspect_ai.Task(
            dataset=MemoryDataset([sample(it, agent) for it in tasks], name=f"goldtrace-{kind}"),
            solver=[*tools, generate()],
            scorer=reward(source, kind, split, release, review),
            sandbox=("local" if unisolated else CONTAINER) if agent else None,
            message_limit=MOST_MESSAGES_OF_A_REVIEW if kind == "review" else MOST_MESSAGES,
            config=GenerateConfig(max_tool_output=TOOL_BYTES),
            fail_on_error=False,
            metadata={"goldtrace": {"source": source, "release": tasks.release, "agent": agent}},
        )

    inspect_ai.task(name=kind)(build)


KINDS: tuple[Task, ...] = ("screening", "fulltext", "extraction", "rob", "analysis", "review")
for name in KINDS:
    register(name)
