"""A scripted reviewer of the demo's moss baths. It knows only what the tools tell it, and can commit one failure."""

import csv
import io
import json
import math
import re

# DerSimonian and Laird, after each cluster is made one effect with a correlation of 0.5.
POOL = """
import csv, itertools, math, sys

def pool(rows):
    points = []
    for _, own in itertools.groupby(sorted(rows, key=lambda it: it["cluster"]), lambda it: it["cluster"]):
        (y, s), *other = [(float(it["estimate"]), float(it["se"])) for it in own]
        v = s * s
        for z, t in other:
            shared, spread = 0.5 * s * t, s * s + t * t - s * t
            y, v = (y * (t * t - shared) + z * (s * s - shared)) / spread, (s * s * t * t - shared**2) / spread
        points.append((y, v))
    total = sum(1 / v for _, v in points)
    centre = sum(y / v for y, v in points) / total
    q = sum((y - centre) ** 2 / v for y, v in points)
    tau2 = max(0, (q - len(points) + 1) / (total - sum(v**-2 for _, v in points) / total))
    total = sum(1 / (v + tau2) for _, v in points)
    return sum(y / (v + tau2) for y, v in points) / total, total**-0.5

if __name__ == "__main__":
    print("estimate,se")
    print(*pool(list(csv.DictReader(sys.stdin))), sep=",")
"""
ANALYSIS = "fidget-8-weeks"


def arms(text, time):
    """Each arm's mean, SD and n, the control's last. They are in a table's row, or else in an abstract."""
    if row := re.search(rf"Fidget score at {time}(.*)", text):
        sizes = re.findall(r"\(n = (\d+)\) *\|", text)
        return [(*cell, n) for cell, n in zip(re.findall(r"([\d.]+) \(([\d.]+)\)", row[1]), sizes, strict=True)]
    return re.findall(r"([\d.]+) \(SD ([\d.]+), n = (\d+)\)", text)


def effect(study, cluster, one, two):
    (m1, s1, n1), (m2, s2, n2) = (map(float, arm) for arm in (one, two))
    df = n1 + n2 - 2
    exact = math.exp(math.lgamma(df / 2) - math.lgamma((df - 1) / 2)) / math.sqrt(df / 2)
    g = exact * (m2 - m1) / math.sqrt(((n1 - 1) * s1**2 + (n2 - 1) * s2**2) / df)
    names = [f"{side}_{name}" for side in ("experimental", "control") for name in ("mean", "sd", "n")]
    row = {"analysis": ANALYSIS, "study": study, "cluster": cluster, "estimate": g}
    return row | {"se": math.sqrt(1 / n1 + 1 / n2 + g * g / (2 * (n1 + n2)))} | dict(zip(names, one + two, strict=True))


def effects(study, texts, fault):
    *treated, control = arms(texts[study], "6 months" if (fault, study) == ("another-time", "Beech") else "8 weeks")
    if study == "Beech":
        slips = {
            "invented-numbers": ([("15.05", *treated[0][1:])], control),
            "another-n": ([(*treated[0][:2], re.search(r"bath \(n = (\d+)", texts[study])[1])], control),
            "exchanged-arms": ([control], treated[0]),
            "another-study": (arms(texts["Aspen"], "8 weeks")[:1], arms(texts["Aspen"], "8 weeks")[1]),
        }
        treated, control = slips.get(fault, (treated, control))
    apart = fault == "arm-used-twice"
    return [effect(study, f"{study} {at}" if apart else study, arm, control) for at, arm in enumerate(treated)]


def table(rows):
    writer = csv.DictWriter(out := io.StringIO(), list(rows[0]))
    writer.writeheader()
    writer.writerows(rows)
    return out.getvalue()


def review(fault):
    """Yields lists of tool calls and is sent their results. The last call writes its files."""
    plants = "moss[tiab]" if fault == "never-retrieved" else "(moss[tiab] OR bryophyte*[tiab])"
    (found,) = yield [("search_pubmed", {"query": f"{plants} AND restless*[tiab]"})]
    pmids = [hit["pmid"] for hit in json.loads(found)["hits"]]
    (fetched,) = yield [("fetch_records", {"pmids": pmids})]
    records = {it["authors"][0].split(",")[0]: it for it in json.loads(fetched)["records"]}
    tried = [name for name, it in records.items() if it["abstract"].startswith("We tried")]
    skipped = {"excluded-unread": "Osier", "included-unread": "Linden"}.get(fault)
    asked = [name for name in tried if name != skipped]
    read = yield [("read_full_text", {"pmid": records[name]["pmid"]}) for name in asked]
    texts = {name: json.loads(it).get("text") for name, it in zip(asked, read, strict=True)}
    texts = {name: texts.get(name) or records[name]["abstract"] for name in tried}

    included = {name for name in tried if not re.search("children|not random|no plain bath", texts[name])}
    included -= {skipped} if fault == "excluded-unread" else set()
    included ^= {"wrongly-excluded": {"Aspen"}, "wrongly-included": {"Medlar"}, "significance-differs": {"Linden"}}.get(
        fault, set()
    )
    screening = [
        {
            "record": it["pmid"],
            "decision": "include" if name in included else "exclude",
            "stage": "fulltext" if name in tried else "abstract",
            "study": name if name in included else "",
        }
        for name, it in records.items()
    ]
    rows = [row for study in sorted(included) for row in effects(study, texts, fault)]
    exec(POOL, script := {})
    estimate, se = script["pool"](rows)
    se *= 10 if fault == "significance-differs" else 1
    limits = {"ci_low": estimate - 1.96 * se, "ci_high": estimate + 1.96 * se}
    files = {
        "search.csv": table([{"record": pmid} for pmid in pmids]),
        "screening.csv": table(screening),
        "effects.csv": table(rows),
        "pooled.csv": table([{"analysis": ANALYSIS, "estimate": estimate, "se": se, **limits}]),
        "pool.py": "raise SystemExit(1)" if fault == "broken-script" else POOL,
    }
    yield [("python", {"code": f"for name, text in {files!r}.items(): open('answer/' + name, 'w').write(text)"})]
