"""Passes MCP between an agent's standard streams and `goldtrace tools`, under one name for the whole run.

The arguments are the review's address, and the file that keeps the run's name.
"""

import sys
import urllib.request
import uuid
from pathlib import Path


def main(address: str, run: Path) -> None:
    if not run.exists():
        run.parent.mkdir(parents=True, exist_ok=True)
        run.write_text(uuid.uuid4().hex)
    opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    for line in sys.stdin.buffer:
        request = urllib.request.Request(f"{address}/{run.read_text()}", line, {"Content-Type": "application/json"})
        with opener.open(request) as response:
            if reply := response.read():
                sys.stdout.buffer.write(reply + b"\n")
                sys.stdout.buffer.flush()


if __name__ == "__main__":
    main(sys.argv[1], Path(sys.argv[2]))
