"""Writes the answer that gold implies."""

import json
import os
from pathlib import Path


def main() -> None:
    oracle = json.loads(Path(__file__).with_name("oracle.json").read_bytes())
    files = json.loads(oracle["reply"])["files"] if oracle["is_whole"] else {"reply.md": oracle["reply"]}
    folder = Path(os.environ.get("GOLDTRACE_ANSWER", "/app/answer"))
    folder.mkdir(parents=True, exist_ok=True)
    for name, text in files.items():
        (folder / name).write_text(text, "utf-8")


if __name__ == "__main__":
    main()
