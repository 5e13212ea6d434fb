"""Scores `explain` on a folder of labelled logs.

The folder has an index.tsv with the columns `file`, `label` (the first finding's signature, or `none`)
and `also` (other right answers, separated by commas).

An index that has a signature neither as a label nor under `also` is taken to predate it. Only then does
that signature answer a label that it refines, and each such log is reported.
"""

import argparse
import csv
from pathlib import Path

from spawnlab.diagnosis.logs.diagnose import diagnose_log
from spawnlab.diagnosis.logs.excerpts import readable_text
from spawnlab.diagnosis.signatures import signatures
from spawnlab.model import ORDINARY


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument(
        "--quiet", action="store_true", help="print only the score, for logs that are set aside"
    )
    arguments = parser.parse_args()
    with (arguments.folder / "index.tsv").open(encoding="utf-8-sig") as index:
        rows = list(csv.DictReader(index, delimiter="\t"))
    known_to_index = {name for row in rows for name in right_answers(row)}
    wrong = false_alarms = refined = 0
    for row in rows:
        findings = diagnose_log(readable_text([(arguments.folder / row["file"]).read_bytes()])).findings
        answer = findings[0].signature if findings else "none"
        if answer in right_answers(row):
            continue
        is_newer = answer != "none" and answer not in known_to_index
        # Naming a cause in a log that has none is a false alarm, whatever the signature refines.
        is_refinement = is_newer and row["label"] in set(signatures()[answer].refines) - {ORDINARY}
        refined += is_refinement
        wrong += not is_refinement
        false_alarms += row["label"] == "none"
        if not arguments.quiet:
            note = ", which refines it and is newer than the index" if is_refinement else ""
            print(f"{row['file']}: labelled {row['label']}, got {answer}{note}")
    right = len(rows) - wrong
    note = f", {refined} right by refining an older label" if refined else ""
    print(f"{right} of {len(rows)} logs right ({right / len(rows):.1%}), {false_alarms} false alarms{note}")


def right_answers(row: dict[str, str]) -> list[str]:
    return [row["label"], *(row.get("also") or "").split(",")]


if __name__ == "__main__":
    main()
