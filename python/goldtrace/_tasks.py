"""Loaded instances."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import overload

from goldtrace._native import Grader

Completion = str | Sequence[Mapping[str, object]]


@dataclass(frozen=True)
class Instance:
    """One self-contained question. `documents` are its papers as text, and then their original files."""

    id: str
    task: str
    review: str
    split: str
    prompt: str = field(repr=False)
    documents: tuple[Path, ...] = field(repr=False)
    _grader: Grader = field(repr=False, compare=False)

    def reward(self, reply: str) -> float:
        """From `worst` to 1. The reply is the model's whole text."""
        return self._grader.reward(reply)

    @property
    def worst(self) -> float:
        """What a wrong or unreadable reply earns."""
        return self._grader.worst

    def reruns(self, reply: str) -> list[tuple[str, str, str]]:
        """For a whole review: the analysis, the model and the input of each run that its script needs."""
        return self._grader.reruns(reply)

    def oracle(self) -> str:
        """A reply that earns 1."""
        return self._grader.oracle()

    def text(self) -> str:
        """The papers' text and then the prompt, for a model that takes no files. It leaves out scanned pages."""
        papers = [path.read_text("utf-8") for path in self.documents if path.name.endswith("-text.md")]
        return "".join(f"<paper>\n{paper}</paper>\n\n" for paper in papers) + self.prompt


class Tasks(Sequence[Instance]):
    """Instances by position or by id. `partial` says that `release` lacks those whose abstracts were revised."""

    def __init__(self, instances: Iterable[Instance], release: str | None, partial: bool) -> None:
        self._instances = list(instances)
        self._by_id = {instance.id: instance for instance in self._instances}
        self.release = release
        self.partial = partial

    def __len__(self) -> int:
        return len(self._instances)

    @overload
    def __getitem__(self, key: int | str) -> Instance: ...
    @overload
    def __getitem__(self, key: slice) -> "Tasks": ...
    def __getitem__(self, key: int | str | slice) -> "Instance | Tasks":
        if isinstance(key, slice):
            return Tasks(self._instances[key], self.release, self.partial)
        return self._by_id[key] if isinstance(key, str) else self._instances[key]

    def rows(self) -> list[dict[str, object]]:
        """For `datasets.Dataset.from_list`: `id`, and `prompt` as a conversation."""
        return [{"id": it.id, "prompt": [{"role": "user", "content": it.text()}]} for it in self._instances]

    def trl_reward(self, completions: Sequence[Completion], id: Sequence[str], **_: object) -> list[float]:
        """A reward function for TRL's trainers, which pass the dataset's `id` column by name."""
        replies = (it if isinstance(it, str) else str(it[-1].get("content") or "") for it in completions)
        return [self._by_id[own].reward(reply) for own, reply in zip(id, replies, strict=True)]
