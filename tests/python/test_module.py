"""The installed wheel, on the demo and on the shipped reviews, with the real verifiers and datasets."""

import asyncio
import json
import os
import subprocess
import tempfile
import unittest
from pathlib import Path

import datasets
import verifiers.v1 as vf
from verifiers.v1.trace import AgentInfo, TraceTask
from verifiers.v1.utils import loaders

import goldtrace

datasets.disable_progress_bars()
TASKS = {"screening", "fulltext", "extraction", "rob", "analysis"}


def run(*command):
    return subprocess.run(list(map(str, command)), check=True, stdout=subprocess.PIPE, text=True).stdout


class Module(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        cls.scratch = Path(cls.enterClassContext(tempfile.TemporaryDirectory()))
        cls.workspace, cls.export = cls.scratch / "my démo", cls.scratch / "export"
        for command in (["init", "--demo"], ["rebuild"], ["export", "jsonl", "--out", cls.export]):
            run("goldtrace", "-C", cls.workspace, "--offline", "--quiet", *command)
        cls.tasks = goldtrace.load(cls.export)

    def rewards_agree(self, export, reply):
        tasks, replies = goldtrace.load(export), self.scratch / "replies.jsonl"
        replies.write_text("".join(json.dumps({"id": it.id, "answer": reply(it)}) + "\n" for it in tasks))
        rewards = {it.id: it.reward(reply(it)) for it in tasks}
        for program in ("goldtrace", "goldtrace-verifier"):
            graded = json.loads(run(program, "grade", "instances", replies, "--from", export, "--json"))
            self.assertEqual(graded["rewards"], rewards)
        return set(rewards.values())

    def test_the_module_the_command_and_the_verifier_give_the_same_rewards(self):
        def reasoned(it):
            """A whole review's reply is its files, which the harness puts together."""
            return ("" if it.task == "review" else "Let me think.\n") + it.oracle()

        self.assertEqual({it.task for it in self.tasks}, {*TASKS, "review"})
        self.assertEqual({round(it, 9) for it in self.rewards_agree(self.export, reasoned)}, {1})
        self.assertLess(min(self.rewards_agree(self.export, lambda it: it.oracle().replace("low", "high"))), 1)
        self.assertEqual([it.reward("half a \ud83d") for it in self.tasks], [it.worst for it in self.tasks])

    @unittest.skipUnless(os.environ.get("GOLDTRACE_MIRROR"), "there is no mirror")
    def test_every_shipped_oracle_earns_1(self):
        export = self.scratch / "shipped"
        run("goldtrace", "-C", Path(__file__).parents[2], "--offline", "--quiet", "export", "jsonl", "--out", export)
        self.assertEqual(self.rewards_agree(export, lambda it: it.oracle()), {1})

    def test_a_workspace_gives_what_its_export_does(self):
        own, exported = (goldtrace.load(it, task="rob", split="dev") for it in (self.workspace, self.export))
        self.assertEqual(len(own), 4)
        self.assertEqual([it.text() for it in own], [it.text() for it in exported])
        self.assertIn("| Daily yawns at 4 weeks |", own[0].text())
        self.assertTrue(all(path.is_file() for it in own for path in it.documents))

    def test_what_cannot_be_loaded_says_why(self):
        for source, options, words in [
            (self.scratch, {}, "no workspace"),
            (self.export, {"task": "bias"}, "none of screening"),
            (self.export, {"release": "9"}, "does not hold release 9"),
            (self.workspace, {"release": "9"}, "there is no release 9"),
        ]:
            with self.assertRaisesRegex(goldtrace.GoldtraceError, words):
                goldtrace.load(source, **options)

    def test_the_reward_has_the_form_that_trl_calls(self):
        batch = datasets.Dataset.from_list(self.tasks.rows())[:2]
        completions = [[{"role": "assistant", "content": self.tasks[0].oracle()}], "No idea."]
        rewards = self.tasks.trl_reward(prompts=batch["prompt"], completions=completions, id=batch["id"], state=None)
        self.assertEqual(rewards, [1, self.tasks[1].worst])

    def test_datasets_loads_the_json_lines(self):
        for task in TASKS:
            for folder in (self.export, self.export / "answers"):
                rows = datasets.load_dataset("json", data_files=str(folder / f"{task}.jsonl"), split="train")
                self.assertEqual(list(rows["id"]), [it.id for it in self.tasks if it.task == task])

    def test_verifiers_loads_the_taskset_and_scores_its_traces(self):
        name = "goldtrace-verifiers"
        config = loaders.taskset_config_type(name)(id=name, source=str(self.export), split="dev")
        taskset = list(loaders.load_taskset(config))
        self.assertEqual(len(taskset), sum(it.split == "dev" for it in self.tasks))
        self.assertFalse(loaders.harness_class(loaders.default_harness_id(name)).EXECUTES_CODE)
        for task in taskset:
            instance = self.tasks[task.data.id]
            for reply, reward in [(instance.oracle(), 1), ("No idea.", instance.worst)]:
                own, agent = TraceTask(type=type(task).__name__, data=task.data), AgentInfo(config=vf.AgentConfig())
                trace = vf.Trace(task=own, agent=agent, root_reply=reply)
                asyncio.run(task.score(trace))
                self.assertEqual(trace.reward, reward)


if __name__ == "__main__":
    unittest.main()
