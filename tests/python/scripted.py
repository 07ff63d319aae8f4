"""A demo workspace, and scripted models on a loopback server, for the tests of Inspect's tasks."""

import json
import os
import subprocess
import tempfile
import threading
import unittest
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path


class Quiet(BaseHTTPRequestHandler):
    def body(self):
        return self.rfile.read(int(self.headers["Content-Length"]))

    def answer(self, status, body):
        self.send_response(status)
        self.send_header("Content-Type", "application/json")
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_):
        pass


def listening(handler):
    server = ThreadingHTTPServer(("127.0.0.1", 0), handler)
    threading.Thread(target=server.serve_forever, daemon=True).start()
    return server


class Models(Quiet):
    """`server.reply` gives a model's text or its tool calls. The model `broken` is refused."""

    def do_POST(self):
        request = json.loads(self.body())
        if request["model"] == "broken":
            return self.answer(400, json.dumps({"error": {"message": "No."}}).encode())
        said = self.server.reply(request["model"], request["messages"])
        message = {"role": "assistant", "content": said}
        if isinstance(said, list):
            calls = [{"name": name, "arguments": json.dumps(arguments)} for name, arguments in said]
            ids = (f"{len(request['messages'])}-{at}" for at in range(len(calls)))
            calls = [{"id": next(ids), "type": "function", "function": call} for call in calls]
            message |= {"content": "", "tool_calls": calls}
        choice = {"index": 0, "message": message, "finish_reason": "tool_calls" if "tool_calls" in message else "stop"}
        usage = {"prompt_tokens": 1000, "completion_tokens": 100, "total_tokens": 1100}
        reply = {"id": "1", "object": "chat.completion", "created": 0, "model": request["model"], "choices": [choice]}
        self.answer(200, json.dumps({**reply, "usage": usage}).encode())


class WithDemo(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        cls.scratch = Path(cls.enterClassContext(tempfile.TemporaryDirectory()))
        cls.server = listening(Models)
        for command in (["init", "--demo"], ["rebuild"], ["release", "1.0"]):
            cls.command("goldtrace", "-C", "demo", *command)

    @classmethod
    def command(cls, *words, status=0):
        endpoint = {"LOCAL_BASE_URL": f"http://127.0.0.1:{cls.server.server_port}/v1", "LOCAL_API_KEY": "none"}
        env = {**os.environ, **endpoint, "NO_PROXY": "127.0.0.1", "no_proxy": "127.0.0.1"}
        done = subprocess.run(words, cwd=cls.scratch, env=env, capture_output=True, text=True, check=False)
        assert done.returncode == status, done.stdout[-3000:] + done.stderr[-3000:]
        return done.stderr if status else done.stdout

    def evaluate(self, logs, kinds, models, *options):
        tasks = [f"goldtrace/{kind}" for kind in kinds]
        names = ",".join(f"openai-api/local/{model}" for model in models)
        common = ["-T", "source=demo", "--log-dir", logs, "--display", "none"]
        self.command("inspect", "eval", *tasks, "--model", names, *common, *options)
        return json.loads(self.command("goldtrace", "results", logs, "--json"))
