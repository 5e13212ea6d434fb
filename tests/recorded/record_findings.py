"""Keeps what the library scenarios' `broken` variants showed in a results file, for tests/test_advice.py."""

import json
import re
import sys
from pathlib import Path

from spawnlab.codec import encode, map_text
from spawnlab.results.store import read_results

RECORDED = Path(__file__).with_name("findings.jsonl")


def main(file):
    results, kept = read_results(Path(file)), {}
    libraries = {scenario.id for scenario in results.scenarios if scenario.library}
    # Linux has a fork to compare with, so its findings say the most.
    for cell in sorted(
        results.cells, key=lambda one: (one.environment.os != "linux", one.start_method != "spawn")
    ):
        if cell.scenario in libraries and cell.variant == "broken" and cell.cause:
            waits = [frame for stack in cell.stacks for frame in stack.frames if frame.package]
            finding = encode(cell.findings[0]) | {
                "advice": [],
                "culprits": encode(cell.findings[0].culprits[:3]),
            }
            record = {"packages": cell.packages, "finding": finding, "waits": encode(tuple(waits))}
            kept.setdefault(cell.scenario, {"scenario": cell.scenario} | map_text(record, _without_home))
    RECORDED.write_text("".join(json.dumps(kept[name]) + "\n" for name in sorted(kept)), "utf-8")


def _without_home(text):
    return re.sub(r"^[~/]\S*/lib/python", "/lib/python", text)


if __name__ == "__main__":
    main(sys.argv[1])
