"""Scores `explain` on a folder of labelled logs.

The folder has an index.tsv with the columns `file`, `label` (the first finding's signature, or `none`)
and `also` (other right answers, separated by commas).
"""

import argparse
import csv
from pathlib import Path

from spawnlab.diagnosis.logs.diagnose import diagnose_log
from spawnlab.diagnosis.logs.excerpts import readable_text


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument(
        "--quiet", action="store_true", help="print only the score, for logs that are set aside"
    )
    arguments = parser.parse_args()
    with (arguments.folder / "index.tsv").open(encoding="utf-8-sig") as index:
        rows = list(csv.DictReader(index, delimiter="\t"))
    wrong = false_alarms = 0
    for row in rows:
        findings = diagnose_log(readable_text([(arguments.folder / row["file"]).read_bytes()])).findings
        answer = findings[0].signature if findings else "none"
        if answer in right_answers(row):
            continue
        wrong += 1
        false_alarms += row["label"] == "none"
        if not arguments.quiet:
            print(f"{row['file']}: labelled {row['label']}, got {answer}")
    right = len(rows) - wrong
    print(f"{right} of {len(rows)} logs right ({right / len(rows):.1%}), {false_alarms} false alarms")


def right_answers(row: dict[str, str]) -> list[str]:
    harmless = ["ordinary-error"] if row["label"] == "none" else []
    return [row["label"], *harmless, *(row.get("also") or "").split(",")]


if __name__ == "__main__":
    main()
