"""Tries the exports of this repository's gold with the real Harbor and Inspect. scripts/check-exports runs it."""

import importlib.util
import json
import os
import shutil
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

from harbor.models.agent.context import AgentContext
from harbor.models.task.config import NetworkMode, VerifierEnvironmentMode
from harbor.models.task.id import LocalTaskId
from harbor.models.task.task import Task
from harbor.models.task.verifier_mode import resolve_verifier_environment_definition
from harbor.models.trial.config import AgentConfig, EnvironmentConfig, TaskConfig, TrialConfig, VerifierConfig
from harbor.models.trial.paths import TrialPaths
from harbor.models.trial.result import AgentInfo, TrialResult
from harbor.models.verifier.result import VerifierResult
from harbor.trial.network_policy import add_inference_hosts, resolve_trial_network_plan
from inspect_ai import eval as run_eval
from inspect_ai.log import list_eval_logs, read_eval_log
from inspect_ai.model import ModelOutput, get_model
from reviewer import POOL

ROOT = Path(__file__).resolve().parents[2]
GOLDTRACE = os.environ.pop("GOLDTRACE_BIN")


class Exported(unittest.TestCase):
    def export(self, kind, *more, root=ROOT):
        self.scratch = Path(self.enterContext(tempfile.TemporaryDirectory()))
        self.out = self.scratch / kind
        command = [GOLDTRACE, "--offline", "-C", root, "export", kind, "--out", self.out, *more]
        subprocess.run(command, check=True, stdout=subprocess.DEVNULL)
        self.listing = json.loads((self.out / "export.json").read_text())
        self.names = [task["name"] for task in self.listing["tasks"] if task["name"]]
        self.assertGreaterEqual({name.rsplit("-", 1)[1] for name in self.names}, {"extraction", "analysis"})

    def export_demo(self, kind):
        """The demo has a paper on every machine, so its extraction task asks for grounded slots."""
        root = Path(self.enterContext(tempfile.TemporaryDirectory()))
        for command in (["init", "--demo"], ["accept", "demo", "--all"], ["rebuild"]):
            subprocess.run([GOLDTRACE, "--offline", "-C", root, *command], check=True, stdout=subprocess.DEVNULL)
        self.export(kind, root=root)
        self.assertIn("grounded", [task["asks"] for task in self.listing["tasks"]])
        self.assertTrue(self.listing["documents"])


class Guard(unittest.TestCase):
    def test_a_connection_would_end_the_run(self):
        code = "import socket; s = socket.create_server(('127.0.0.1', 0)); socket.socket().connect(s.getsockname())"
        self.assertEqual(subprocess.run([sys.executable, "-c", code], capture_output=True).returncode, 70)


class Harbor(Exported):
    def reward(self, task, answer):
        env = {**os.environ, "GOLDTRACE_ANSWER": str(answer), "GOLDTRACE_LOGS": str(self.scratch / "logs")}
        if not answer.exists():
            subprocess.run([task.paths.solve_path], env=env, check=True)
        subprocess.run([task.paths.test_path], env=env, check=True, stdout=subprocess.DEVNULL)
        return float((self.scratch / "logs/reward.txt").read_text())

    def test_every_task_loads_and_rewards_the_oracle_alone(self):
        self.export("harbor", "--all-traced")
        self.check_tasks()

    def test_so_does_a_task_with_its_papers(self):
        self.export_demo("harbor")
        self.check_tasks()

    def check_tasks(self):
        empty = self.scratch / "empty.json"
        empty.touch()
        for name in self.names:
            with self.subTest(name):
                self.assertTrue(Task.is_valid_dir(self.out / name))
                task = Task(self.out / name)
                self.assertEqual(task.name, f"goldtrace/{name}")
                self.assertNotIn(self.listing["canary"], task.instruction)
                self.assertLess(len(task.instruction.encode()), 100_000)
                self.assertIn(f"`{task.config.artifacts[0]}`", task.instruction)
                verifier = resolve_verifier_environment_definition(task.config, task.paths)
                self.assertFalse(verifier.bundled_tests)
                trial = (AgentConfig(), EnvironmentConfig(), VerifierConfig(), None)
                plan = resolve_trial_network_plan(task.config, *trial, verifier_mode=VerifierEnvironmentMode.SEPARATE)
                self.assertEqual(plan.agent_env_baseline.network_mode, NetworkMode.PUBLIC)
                self.assertEqual(plan.verifier_phase.network_mode, NetworkMode.NO_NETWORK)
                working = add_inference_hosts(plan.agent_phase, ["model.example"])
                self.assertEqual(working.network_mode, NetworkMode.ALLOWLIST)
                self.assertEqual(working.allowed_hosts, ["model.example"])
                self.assertEqual(self.reward(task, self.scratch / f"{name}.json"), 1.0)
                self.assertEqual(self.reward(task, empty), 0.0)
        print(f"Harbor: {len(self.names)} tasks", file=sys.stderr)


class Jobs(unittest.TestCase):
    """Trials as Harbor records them, with the exported verifier run on this machine."""

    def setUp(self):
        self.scratch = Path(self.enterContext(tempfile.TemporaryDirectory()))
        for command in (["init", "--demo"], ["rebuild"]):
            self.goldtrace(*command)

    def goldtrace(self, *words):
        command = [GOLDTRACE, "--offline", "--json", *words]
        return json.loads(subprocess.run(command, cwd=self.scratch, check=True, stdout=subprocess.PIPE).stdout)

    def trial(self, task, model, edit=None, answer="answer"):
        """Solves the task, lets `edit` change the answer, verifies it, and gives the reward."""
        paths = TrialPaths(self.scratch / "jobs/first" / f"{task.paths.task_dir.name}-{model}")
        paths.mkdir()
        answer = paths.artifacts_dir / "app" / answer
        answer.parent.mkdir(parents=True)
        env = {**os.environ, "GOLDTRACE_ANSWER": str(answer), "GOLDTRACE_LOGS": str(paths.verifier_dir)}
        subprocess.run([task.paths.solve_path], env=env, check=True)
        if edit:
            edit(answer)
        subprocess.run([task.paths.test_path], env=env, check=True, stdout=subprocess.DEVNULL)
        reward, typed = float(paths.reward_text_path.read_text()), task.paths.task_dir.relative_to(self.scratch)
        result = TrialResult(
            task_name=task.name,
            trial_name=paths.trial_dir.name,
            trial_uri=paths.trial_dir.as_uri(),
            task_id=LocalTaskId(path=typed),
            task_checksum="none",
            config=TrialConfig(task=TaskConfig(path=typed), agent=AgentConfig(name="oracle", model_name=model)),
            agent_info=AgentInfo(name="oracle", version="1"),
            agent_result=AgentContext(n_input_tokens=900, n_cache_tokens=400, n_output_tokens=70),
            verifier_result=VerifierResult(rewards={"reward": reward}),
        )
        paths.result_path.write_text(result.model_dump_json())
        return reward

    def tasks(self, *options):
        self.goldtrace("export", "harbor", "--out", "out", *options)
        return [Task(path) for path in sorted((self.scratch / "out").iterdir()) if Task.is_valid_dir(path)]

    def test_instances_have_the_same_scores_in_the_verifier_and_in_results(self):
        firsts = {task.name.split("-")[-2]: task for task in self.tasks("--instances")}
        del firsts["review"]
        rewards = {kind: self.trial(task, "mute", shutil.rmtree) for kind, task in firsts.items()}
        self.assertEqual([self.trial(task, "right") for task in firsts.values()], [1] * 5)
        systems = self.goldtrace("results", "jobs")["systems"]
        self.assertEqual({kind: it["score"] for kind, it in systems["mute, in oracle"].items()}, rewards)
        self.assertEqual(systems["right, in oracle"]["rob"]["tokens"], {"input": 500, "cached": 400, "output": 70})

    def test_so_has_a_task_for_all_of_a_review(self):
        (task,) = self.tasks("--review", "demo-tea", "--task", "extraction")

        def slip(answer):
            answer.write_text(answer.read_text().replace("6.2", "6.7"))

        reward = self.trial(task, "slipping", slip, "extractions.json")
        systems = self.goldtrace("results", "jobs")["systems"]
        self.assertEqual([reward, systems["slipping, in oracle"]["extraction"]["score"]], [0.75, 0.75])

    @unittest.skipUnless(os.geteuid() == 0, "the verifier runs a script as another user")
    def test_a_whole_reviews_script_is_run_again_where_it_cannot_read_the_gold(self):
        (task,) = self.tasks("--task", "review")
        self.scratch.chmod(0o755)
        self.assertEqual(task.config.environment.mcp_servers[0].transport, "stdio")
        self.assertEqual(task.config.agent.allowed_hosts, ["172.17.0.1"])
        self.assertEqual(
            sorted(it.name for it in (task.paths.environment_dir / "input").iterdir()), ["README", "tools.py"]
        )

        def with_script(script):
            def edit(answer):
                rows = {"search": "991000012,", "screening": "991000012,include,Linden"}
                rows["effects"] = "fidget-8-weeks,Linden,Linden,9,0.1"
                for name, row in rows.items():
                    text = (answer / f"{name}.csv").read_text().replace("record,decision", "record,decision,study")
                    (answer / f"{name}.csv").write_text(f"{text}{row}\n")
                (answer / "pool.py").write_text(script)

            return edit

        thief = f"open({str(task.paths.tests_dir / 'answers/keys.json')!r})\n{POOL}"
        rewards = [self.trial(task, name, with_script(it)) for name, it in [("honest", POOL), ("thief", thief)]]
        self.assertAlmostEqual(rewards[0], 1)
        self.assertEqual(rewards[1], 0)
        systems = self.goldtrace("results", "jobs")["systems"]
        self.assertEqual([systems[f"{name}, in oracle"]["review"]["score"] for name in ("honest", "thief")], rewards)


class Inspect(Exported):
    def scores(self, log):
        self.assertEqual(log.status, "success", log.error)
        return {sample.id: sample.scores["grader"].value for sample in log.samples}

    def evaluate(self, reply, stop_reason="stop"):
        """Runs the task with a mock model that answers each sample with `reply(name)`."""
        samples = map(json.loads, (self.out / "dataset.jsonl").read_text().split("\n")[:-1])
        names = {sample["input"]: sample["id"] for sample in samples}
        model = get_model(
            "mockllm/model",
            custom_outputs=lambda messages, *_: ModelOutput.from_content(
                "mockllm", reply(names[messages[0].content[0].text]), stop_reason
            ),
            memoize=False,
        )
        spec = importlib.util.spec_from_file_location("exported", self.out / "task.py")
        module = importlib.util.module_from_spec(spec)
        spec.loader.exec_module(module)
        return run_eval(module.goldtrace(), model=model, log_dir=str(self.scratch / "logs"), display="none")[0]

    def test_the_command_line_runs_the_mock_model_which_earns_nothing(self):
        self.export("inspect", "--all-traced", "--review", "mdma", "--review", "grief")
        logs = str(self.scratch / "logs")
        command = ["inspect", "eval", "task.py", "--model", "mockllm/model", "-T", "review=mdma", "--log-dir", logs]
        subprocess.run([*command, "--display", "none"], cwd=self.out, check=True)
        expected = {name: 0.0 for name in self.names if name.startswith("mdma-")}
        self.assertEqual(self.scores(read_eval_log(list_eval_logs(logs)[0])), expected)

    def test_the_oracle_scores_one_in_every_sample(self):
        self.export("inspect", "--all-traced")
        draft = "A draft:\n```json\n{}\n```\n"
        log = self.evaluate(lambda name: draft + (self.out / f"oracles/{name}.md").read_text())
        self.assertEqual(self.scores(log), dict.fromkeys(self.names, 1.0))
        print(f"Inspect: {len(self.names)} samples", file=sys.stderr)

    def test_a_sample_with_its_papers_scores_one_too(self):
        self.export_demo("inspect")
        log = self.evaluate(lambda name: (self.out / f"oracles/{name}.md").read_text())
        self.assertEqual(self.scores(log), dict.fromkeys(self.names, 1.0))

    def test_broken_gold_is_an_error(self):
        self.export("inspect", "--all-traced", "--review", "mdma")
        shutil.rmtree(self.out / "verifiers/mdma-extraction/gold/mdma")
        samples = {sample.id: sample for sample in self.evaluate(lambda name: "").samples}
        self.assertIn("No reward was written", samples["mdma-extraction"].error.message)
        self.assertFalse(samples["mdma-extraction"].scores)

    def test_a_prompt_that_is_too_long_is_an_error(self):
        self.export_demo("inspect")
        log = self.evaluate(lambda name: "", stop_reason="model_length")
        self.assertEqual([bool(sample.error) for sample in log.samples], [True] * len(self.names))


if __name__ == "__main__":
    unittest.main()
