"""Synthetic records: the labelled duplicate sets several times over, with each copy's letters exchanged."""

import csv
import gzip
import random
import re
import string
import zlib
from pathlib import Path

FOLDER = "screening/dedup"
WORDS = ("title", "abstract", "author", "journal")
NUMBERS = ("year", "pages")


def later(volume: str, by: int) -> str:
    return re.sub("[0-9]+", lambda number: str(int(number[0]) + by), volume, count=1)


def more_records(mirror: Path, table: Path, times: int) -> int:
    """Writes a CSV with an invented label for each record, and gives their number.

    A copy keeps its own duplicates. It is one volume on from the last, so that volumes and pages meet by chance, as
    those of other journals do.
    """
    records: list[dict[str, str]] = []
    for path in sorted((mirror / FOLDER).glob("*/records_pre_merged.csv.gz")):
        with gzip.open(path, "rt", encoding="utf-8", newline="") as source:
            records += csv.DictReader(source)
    with table.open("w", encoding="utf-8", newline="") as file:
        out = csv.writer(file)
        out.writerow(["id", *WORDS, *NUMBERS, "volume", "included"])
        for copy in range(times):
            letters = "".join(random.Random(copy).sample(string.ascii_lowercase, 26))
            cipher = str.maketrans(string.ascii_letters, letters + letters.upper())
            for at, record in enumerate(records):
                words = [record.get(name, "").translate(cipher) for name in WORDS]
                # Titles that differ only in case or punctuation must share a label, or they would be quarantined.
                included = zlib.crc32(re.sub("[^a-z]", "", words[0].lower())[:24].encode()) % 20 == 0
                numbers = [*(record.get(name, "") for name in NUMBERS), later(record.get("volume", ""), copy)]
                out.writerow([f"s{copy}-{at}", *words, *numbers, int(included)])
    return len(records) * times
