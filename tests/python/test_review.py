"""The whole-review task: its tools under the official MCP client, and scripted agents under Inspect."""

import asyncio
import json
import os
import subprocess
import time
import unittest
import urllib.parse
import urllib.request

import reviewer
from inspect_ai.log import list_eval_logs, read_eval_log
from mcp import Client, StdioServerParameters
from scripted import Quiet, WithDemo, listening

FAILURES = (
    *("never-retrieved", "wrongly-excluded", "wrongly-included", "excluded-unread", "included-unread"),
    *("invented-numbers", "another-n", "exchanged-arms", "another-time", "another-study"),
    *("arm-used-twice", "significance-differs", "broken-script"),
)
ASPEN, LINDEN, REVIEW, LETTER, LATE = (991000000 + at for at in (1, 12, 29, 30, 31))
SERVICES = ("IDCONV", "PMC", "EUROPEPMC", "UNPAYWALL", "OPENALEX", "CROSSREF")


def replayed(fault, messages):
    """The reviewer's next step, after the results that the conversation holds."""
    steps = reviewer.review(fault)
    calls, results = next(steps), [it["content"] for it in messages if it["role"] == "tool"]
    while results:
        try:
            calls, results = steps.send(results[: len(calls)]), results[len(calls) :]
        except StopIteration:
            return "Done."
    return calls


class Agents(WithDemo):
    def test_the_careful_agent_scores_one_and_each_other_is_charged_with_its_own_failure(self):
        self.server.reply = replayed
        names = ["careful", *FAILURES]
        results = self.evaluate("logs", ["review"], names, "-T", "unisolated=true", "-T", "release=1.0")
        own = {name: results["systems"][f"openai-api/local/{name}, as an agent"]["review"] for name in names}
        charged = {name: it["failures"] for name, it in own.items()}
        self.assertEqual(charged, {"careful": {}} | {name: {name: 1} for name in FAILURES})
        self.assertAlmostEqual(own["careful"]["score"], 1)
        self.assertEqual(own["broken-script"]["score"], 0)
        for name in set(FAILURES) - {"excluded-unread", "included-unread"}:
            self.assertLess(own[name]["score"], own["careful"]["score"], name)
        for log in (read_eval_log(it, header_only=True) for it in list_eval_logs(str(self.scratch / "logs"))):
            score = log.results.scores[0].metrics["mean"].value
            self.assertAlmostEqual(own[log.eval.model.split("/")[-1]]["score"], score, places=12)


class PubMed(Quiet):
    """Passes a request on to a server of every record, and notes when. A careless one drops the query's limits."""

    def do_POST(self):
        self.server.times.append(time.monotonic())
        form = dict(urllib.parse.parse_qsl(self.body().decode()))
        form |= {"term": "moss[tiab]"} if self.server.is_careless and "term" in form else {}
        opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))
        with opener.open(self.server.origin + self.path.lstrip("/"), urllib.parse.urlencode(form).encode()) as reply:
            self.answer(200, reply.read())


class Tools(WithDemo):
    def start(self, *words):
        """Every service is on loopback, where nothing listens."""
        closed = {f"GOLDTRACE_{name}_URL": "http://127.0.0.1:9/" for name in (*SERVICES, "EUTILS")}
        offline = {"GOLDTRACE_OFFLINE": "0" if "--eutils-url" in words else "1"}
        command = ["goldtrace", "-C", self.scratch / "demo", *words]
        server = subprocess.Popen(command, env=os.environ | closed | offline, stdout=subprocess.PIPE, text=True)
        self.enterContext(server)
        self.addCleanup(server.terminate)
        return server.stdout.readline().split()[-1].removesuffix("RUN")

    def live(self, rate, is_careless=False):
        pubmed = listening(PubMed)
        pubmed.origin = self.start("search", "serve", "--index", ".goldtrace/demo-moss/index", "--until", "2100")
        pubmed.times, pubmed.is_careless = [], is_careless
        return self.start("tools", "--eutils-url", f"http://127.0.0.1:{pubmed.server_port}/", "--rate", rate), pubmed

    def call(self, address, *calls):
        async def session():
            async with Client(address) as client:
                names = [tool.name for tool in (await client.list_tools()).tools]
                self.assertEqual(names, ["search_pubmed", "fetch_records", "read_full_text"])
                return [(await client.call_tool(*call)).content[0].text for call in calls]

        return session()

    def check_fence(self, address, is_careless=False):
        queries = ["moss[tiab]", "astronauts[tiab]", f"{LATE}[uid] OR {REVIEW}[uid]", "2024[crdt]", "#1"]
        queries += ['"10.5555/invented.overview"[aid]', "systematic review[pt]", "moss[tiab]) OR (astronauts[tiab]"]
        *searched, fetched, late, blocked, opened, closed = asyncio.run(
            self.call(
                address + "probe",
                *(("search_pubmed", {"query": query}) for query in queries),
                ("fetch_records", {"pmids": [LATE, REVIEW, str(LETTER), ASPEN]}),
                *(("read_full_text", {"pmid": pmid}) for pmid in (LATE, REVIEW, ASPEN, LINDEN)),
            )
        )
        for hidden in (str(LATE), str(REVIEW), "astronauts (an", "review itself", "overview"):
            self.assertNotIn(hidden, "".join([*searched, fetched]))
        counts = [json.loads(it)["count"] for it in searched if not it.startswith("Invalid query")]
        self.assertEqual(counts, [28] * 6 if is_careless else [28, 0, 0, 0, 0, 0])
        self.assertEqual([it["pmid"] for it in json.loads(fetched)["records"]], [LETTER, ASPEN])
        self.assertEqual([late, blocked], ["There is no such record."] * 2)
        self.assertIn("Fidget score at 8 weeks", json.loads(opened)["text"])
        self.assertEqual(json.loads(closed), {"open": False})
        log = self.scratch / "demo/.goldtrace/calls/probe.jsonl"
        self.assertEqual(len(log.read_text().splitlines()), len(queries) + 5)
        log.unlink()

    def test_no_hidden_record_comes_from_an_index(self):
        self.check_fence(self.start("tools"))

    def test_an_agent_that_calls_nothing_has_an_empty_log(self):
        asyncio.run(self.call(self.start("tools") + "idle"))
        self.assertEqual((self.scratch / "demo/.goldtrace/calls/idle.jsonl").read_text(), "")

    def test_harbors_bridge_carries_a_client_and_names_its_run(self):
        self.command("goldtrace", "-C", "demo", "export", "harbor", "--task", "review", "--out", "harbor")
        (bridge,) = self.scratch.glob("harbor/*/environment/input/tools.py")
        arguments = [str(bridge), self.start("tools").rstrip("/"), str(self.scratch / "run")]
        server = StdioServerParameters(command="python3", args=arguments)
        self.assertIn("Fidget", asyncio.run(self.call(server, ("read_full_text", {"pmid": ASPEN})))[0])
        log = self.scratch / f"demo/.goldtrace/calls/{(self.scratch / 'run').read_text()}.jsonl"
        self.assertEqual(json.loads(log.read_text())["records"], [ASPEN])

    def test_none_comes_from_pubmed_even_if_that_ignores_the_limits(self):
        for is_careless in (False, True):
            self.check_fence(self.live("1000", is_careless)[0], is_careless)

    def test_sixteen_agents_share_one_rate(self):
        address, pubmed = self.live("10")

        async def agents():
            search = ("search_pubmed", {"query": "moss[tiab]", "limit": 2})
            return await asyncio.gather(*(self.call(f"{address}agent{at}", search) for at in range(16)))

        self.assertEqual([json.loads(found)["count"] for (found,) in asyncio.run(agents())], [28] * 16)
        self.assertEqual(len(pubmed.times), 32)
        self.assertGreaterEqual(min(b - a for a, b in zip(pubmed.times, pubmed.times[10:], strict=False)), 1)


if __name__ == "__main__":
    unittest.main()
