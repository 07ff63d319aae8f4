"""Synthetic MetaPsy reviews: each real table several times over, with other studies in each copy.

A copy has its own study labels, references and DOIs, and the config's decisions are extended to it. So it passes and
fails the same gates as the original, and is pooled into the same analyses.
"""

import csv
import hashlib
import io
import json
import re
import tomllib
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from bench.harness import BenchError, output_of
from bench.workspaces import Workspace

DOI_PREFIX = re.compile(r"10\.\d{4,9}/")
Toml = dict[str, Any]


def label(text: str, copy: int) -> str:
    return f"{text.rstrip()} c{copy}"


def doi(text: str, copy: int) -> str:
    return DOI_PREFIX.sub(rf"\g<0>c{copy}.", text)


def reference(text: str, copy: int) -> str:
    return text if text.strip() in ("", "NA") else f"c{copy} {doi(text, copy)}"


def reference_id(text: str) -> str:
    """How a config names a report that has no DOI."""
    return "ref:" + hashlib.sha256(re.sub("[^A-Za-z0-9]", "", text).lower().encode()).hexdigest()[:16]


def inline(value: object) -> str:
    """A value as TOML."""
    if isinstance(value, dict):
        return "{" + ", ".join(f"{inline(key)} = {inline(item)}" for key, item in value.items()) + "}"
    if isinstance(value, list):
        return "[" + ", ".join(map(inline, value)) + "]"
    return json.dumps(value, ensure_ascii=False)


def write_toml(path: Path, table: Toml) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text("# Synthetic.\n" + "".join(f"{key} = {inline(item)}\n" for key, item in table.items()), "utf-8")


class Review:
    """One review's config and pinned files, as they are multiplied."""

    def __init__(self, config: Toml, files: dict[str, bytes], times: int) -> None:
        self.config, self.files, self.copies = config, files, range(times)
        self.references: dict[str, str] = {}
        self.rows = self.multiply_table()
        if (file := config["source"].get("references")) is not None:
            self.multiply_references(file)
        self.extend_config()

    def multiply_table(self) -> int:
        """Gives the number of rows in one copy. Latin-1 passes any encoding through."""
        file, keys = self.config["table"]["file"], self.config["keys"]
        text = self.files[file].decode("latin-1").removeprefix("\xef\xbb\xbf")
        delimiter = max(",;\t", key=text.split("\n", 1)[0].count)
        header, *rows = csv.reader(io.StringIO(text, newline=""), delimiter=delimiter)
        changes = {"study": label, "doi": doi, "reference": reference}
        columns = {header.index(keys[key]): change for key, change in changes.items() if key in keys}
        if "reference" in keys:
            self.note(row[header.index(keys["reference"])] for row in rows)
        out = io.StringIO(newline="")
        writer = csv.writer(out, delimiter=delimiter)
        writer.writerow(header)
        for copy in self.copies:
            writer.writerows(
                [columns[at](cell, copy) if cell and at in columns else cell for at, cell in enumerate(row)]
                for row in rows
            )
        self.files[file] = out.getvalue().encode("latin-1")
        return len(rows)

    def note(self, references: Iterable[str]) -> None:
        self.references |= {reference_id(text): text for text in references}

    def multiply_references(self, file: str) -> None:
        """Keys may repeat. A file that goldtrace cannot use stays as it is."""
        try:
            pairs = json.loads(self.files[file].decode("utf-8-sig", "replace"), object_pairs_hook=tuple)
        except json.JSONDecodeError:
            return
        if not isinstance(pairs, tuple):
            return
        listed = ((key, value if isinstance(value, list) else [value]) for key, value in pairs)
        entries = [(key, text) for key, texts in listed for text in texts if isinstance(text, str)]
        self.note(text for _, text in entries)
        lines = (
            f"{json.dumps(label(key, copy))}: {json.dumps(reference(text, copy))}"
            for copy in self.copies
            for key, text in entries
        )
        self.files[file] = ("{" + ",\n".join(lines) + "}").encode()

    def labels(self, given: str | list[str] | Toml) -> list[str] | Toml:
        if isinstance(given, dict):
            return {"not": self.labels(given["not"])} if "not" in given else given
        return [label(text, copy) for copy in self.copies for text in ([given] if isinstance(given, str) else given)]

    def report(self, name: str, copy: int) -> str:
        return reference_id(reference(self.references[name], copy)) if name in self.references else doi(name, copy)

    def identity(self, entry: Toml, copy: int) -> Toml:
        changed: Toml = {key: label(entry[key], copy) for key in ("study", "reference_key") if key in entry}
        if "offered" in entry:
            changed["offered"] = [self.report(name, copy) for name in entry["offered"]]
        if "report" in entry:
            changed["report"] = self.report(entry["report"], copy)
        return entry | changed

    def extend(self, entry: Toml) -> list[Toml]:
        """A decision about some rows, for those rows of every copy."""
        study = self.config["keys"]["study"]
        for selector in (entry.get("where", {}), *entry.get("except", [])):
            if study in selector:
                selector[study] = self.labels(selector[study])
        for key in {"drop_quarantined", "keep_quarantined"} & entry.keys():
            entry[key] = self.labels(entry[key])
        entry.pop("published", None)
        if "row" in entry:
            return [entry | {"row": entry["row"] + copy * self.rows} for copy in self.copies]
        return [entry]

    def extend_config(self) -> None:
        config = self.config
        config.pop("papers", None)
        for table in (config, config["extraction"]):
            for key, entries in table.items():
                if key == "identity":
                    table[key] = [self.identity(entry, copy) for copy in self.copies for entry in entries]
                elif isinstance(entries, list) and all(isinstance(entry, dict) for entry in entries):
                    table[key] = [extended for entry in entries for extended in self.extend(entry)]
        if aliases := config.get("aliases", {}).get("study"):
            pairs = ((label(old, copy), label(new, copy)) for copy in self.copies for old, new in aliases.items())
            config["aliases"]["study"] = dict(pairs)


def coincidences(ledger: Path) -> list[Toml]:
    """Copies have the same numbers, so the config must vouch for them or they would all be `duplicated`."""
    rows = (line.split("\t") for line in ledger.read_text("utf-8").splitlines())
    ids = (row[0].split("/", 2) for row in rows if row[1:2] == ["extraction"])
    return [{"id": f"{review}/{study}-c0/{rest}", "reason": "A synthetic copy."} for review, study, rest in ids]


def retirements(ledger: Path, times: int) -> str:
    """A ledger in which every copy has retired what the review has."""
    header, *lines = ledger.read_text("utf-8").splitlines()
    retired = [line.split("/", 2) for line in lines if "\tretired\t" in line]
    copies = sorted(f"{review}/{study}-c{copy}/{rest}\n" for copy in range(times) for review, study, rest in retired)
    return f"{header}\n{''.join(copies)}"


def more_rows(source: Workspace, root: Path, times: int) -> tuple[Workspace, int]:
    """The MetaPsy reviews of `source`, whose store is filled, with every candidate accepted. Also gives their rows."""
    workspace, sizes = Workspace(source.context, root), {}
    for path in sorted(source.root.glob("upstream-pins/*.toml")):
        pin = tomllib.loads(path.read_text("utf-8"))
        config = tomllib.loads((source.root / "pipelines" / path.name).read_text("utf-8"))
        if "extraction" not in config or "tag" not in pin:
            continue
        stored = {file: source.root / ".goldtrace/store/objects" / it[:2] / it for file, it in pin["files"].items()}
        review = Review(config, {file: it.read_bytes() for file, it in stored.items() if it.exists()}, times)
        ledger = f"pipelines/{path.stem}.ledger"
        config["extraction"]["coincidence"] = coincidences(source.root / ledger)
        for file, content in review.files.items():
            kept = root / "upstream-pins" / path.stem / file
            kept.parent.mkdir(parents=True, exist_ok=True)
            kept.write_bytes(content)
        hashes = {file: hashlib.sha256(content).hexdigest() for file, content in review.files.items()}
        write_toml(root / "upstream-pins" / path.name, {"format": 1, "files": hashes})
        write_toml(root / "pipelines" / path.name, review.config)
        (root / ledger).write_text(retirements(source.root / ledger, times), "utf-8")
        sizes[path.stem] = review.rows * times
    for name in sizes:
        output_of(workspace.command("accept", name, "--all"))
    return workspace, sum(sizes.values())


def check_gold(larger: Workspace, single: Workspace, times: int) -> None:
    """Every copy must have become gold, or the larger build had less to do."""
    for task, factor in (("extraction", times), ("rob", times), ("analysis", 1)):
        if not 0 < larger.accepted(task) == factor * single.accepted(task):
            counts = f"{larger.accepted(task)} {task} facts, and one copy {single.accepted(task)}"
            raise BenchError(f"{times} copies of the rows gave {counts}")
