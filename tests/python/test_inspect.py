"""From a model's name to the table: the wheel's Inspect tasks and `results`, with scripted models on loopback."""

import json
import unittest
from pathlib import Path

from inspect_ai.log import list_eval_logs, read_eval_log
from inspect_ai.util import registry_create
from scripted import WithDemo

import goldtrace

KINDS = ("screening", "fulltext", "extraction", "rob", "analysis")


class Evaluation(WithDemo):
    def setUp(self):
        self.answers = {it.text(): it.oracle() for it in goldtrace.load(self.scratch / "demo")}
        self.server.reply, self.seen = self.reply, []

    def reply(self, model, messages):
        """`right` knows every answer, and `mute` none. `curious` first lists its sandbox."""
        if model == "right":
            return "Let me think.\n" + self.answers[messages[0]["content"]]
        if model == "curious" and len(messages) == 1:
            return [("bash", {"command": "find . -type f"})]
        self.seen += [messages[-1]["content"]] if model == "curious" else []
        return "I cannot say."

    def test_three_models_have_the_same_scores_in_their_logs_and_in_the_table(self):
        results = self.evaluate("logs", KINDS, ["right", "mute", "broken"], "-T", "release=1.0")
        right, mute, broken = (results["systems"][f"openai-api/local/{it}"] for it in ("right", "mute", "broken"))
        records = len(goldtrace.load(self.scratch / "demo", "screening"))
        self.assertEqual(results["release"], "1.0")
        self.assertEqual([right[kind]["score"] for kind in KINDS], [1] * 5)
        self.assertEqual([mute["screening"]["unreadable"], broken["screening"]["harness_errors"]], [records, records])
        self.assertEqual([broken["rob"]["score"], right["rob"]["interval"]], [None, None])
        self.assertEqual(mute["analysis"]["differences"]["openai-api/local/right"]["mean"], -1)
        logs = [read_eval_log(it, header_only=True) for it in list_eval_logs(str(self.scratch / "logs"))]
        scored = [log for log in logs if not log.eval.model.endswith("broken")]
        self.assertEqual(len(scored), 10)
        for log in scored:
            own = results["systems"][log.eval.model][log.eval.task.split("/")[-1]]
            self.assertAlmostEqual(own["score"], log.results.scores[0].metrics["mean"].value)

        (self.scratch / "prices.toml").write_text(
            'format = 1\n[prices."openai-api/local/right"]\ninput = 2\noutput = 10\n'
        )
        priced = json.loads(self.command("goldtrace", "results", "logs", "logs", "--prices", "prices.toml", "--json"))
        self.assertAlmostEqual(priced["systems"]["openai-api/local/right"]["screening"]["cost"], records * 0.003)
        print(self.command("goldtrace", "results", "logs", "--prices", "prices.toml"))

        again = self.evaluate("again", ["rob"], ["right"], "--epochs", "2", "--log-format", "json")
        self.assertEqual(again["systems"]["openai-api/local/right"]["rob"]["repeats"], 2)
        self.assertIn("one release at a time", self.command("goldtrace", "results", "logs", "again", status=2))

    def test_the_readmes_two_commands_give_the_table_and_its_pages(self):
        blocks = (Path(__file__).parents[2] / "README.md").read_text().split("\n```sh\n")
        (block,) = (it.split("\n```")[0] for it in blocks if it.startswith("inspect "))
        self.server.reply = lambda model, messages: "Decision: include"
        self.command("goldtrace", "-C", "readme/demo", "init", "--demo")
        printed = self.command("sh", "-ec", f"cd readme/demo; goldtrace rebuild\n{block}")
        self.assertRegex(printed, r"openai-api/local/my-model +-?0\.000")
        self.assertIn("How they fail", (self.scratch / "readme/results/index.html").read_text())

    def test_an_agent_is_given_its_documents_and_nothing_else(self):
        options = ["-T", "agent=true", "-T", "unisolated=true", "--limit", "1"]
        results = self.evaluate("agent", ["rob"], ["curious"], *options)
        self.assertEqual(list(results["systems"]), ["openai-api/local/curious, as an agent"])
        (listing,) = self.seen
        self.assertEqual(sorted(Path(name).suffix for name in listing.split()), [".md", ".xml"])

    def test_the_container_is_the_wheels_own_and_never_the_current_folders(self):
        task = registry_create("task", "goldtrace/rob", source=str(self.scratch / "demo"), agent=True)
        self.assertEqual(task.sandbox.type, "docker")
        self.assertNotIn("COPY", Path(task.sandbox.config).read_text())

    def test_a_private_review_is_asked_only_when_it_is_named(self):
        self.command("goldtrace", "-C", "private", "init", "--demo")
        config = self.scratch / "private/pipelines/demo-tea.toml"
        config.write_text("private = true\n" + config.read_text())
        self.command("goldtrace", "-C", "private", "rebuild")
        asked = [goldtrace.load(self.scratch / "private", review=review) for review in (None, "demo-tea")]
        self.assertEqual(["demo-tea" in {it.review for it in tasks} for tasks in asked], [False, True])


if __name__ == "__main__":
    unittest.main()
