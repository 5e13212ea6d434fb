"""Scores `check` on real projects' own tests, as a JSON file lists them by name.

An entry has the `sdist` to fetch, the `python`, `check`'s `arguments`, the `env` and the right `exit` statuses.
`fails_under_METHOD` are the tests that fail there with no harness; no other may be blamed on a method.
`names` must be in the findings, and `cause` among spawn's. The tests run in the sandbox, with no network.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

from score_check import Json, without_source


def problems(labels: Json, verbose: bool) -> Iterator[str]:
    with tempfile.TemporaryDirectory() as scratch:
        command = [sys.executable, "-m", "spawnlab", "check", "--package", labels["sdist"]]
        command += ["--on", f"local:{labels['python']}", *labels["arguments"]]
        variables = os.environ | labels.get("env", {})
        done = subprocess.run(command, cwd=scratch, env=variables, input="", capture_output=True, text=True)
        results = Path(scratch, ".spawnlab/latest/results.json")
        cells = json.loads(results.read_bytes())["cells"] if results.exists() else []
    if verbose:
        print(done.stdout + done.stderr)
    if done.returncode not in labels["exit"]:
        yield f"it exited with {done.returncode}"
    failed = {
        cell["start_method"]: {test["id"] for test in cell["tests"] if test["outcome"] in ("fail", "hang")}
        for cell in cells
    }
    for method in failed.keys() - {"fork"}:
        known, blamed = (
            set(labels.get(f"fails_under_{method}", ())),
            failed[method] - failed.get("fork", set()),
        )
        if known - failed[method] or blamed - known:
            yield f"under {method} it missed {sorted(known - failed[method])} and blamed {sorted(blamed - known)}"
    findings = [finding for cell in cells if cell["start_method"] != "fork" for finding in cell["findings"]]
    yield from (
        f"{name} is not named"
        for name in labels.get("names", ())
        if name not in str(without_source(findings))
    )
    if "cause" in labels and labels["cause"] not in {finding["signature"] for finding in findings}:
        yield f"{labels['cause']} is not found"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("file", type=Path)
    parser.add_argument("names", nargs="*", help="only these projects")
    parser.add_argument("--verbose", action="store_true", help="also print what `check` printed")
    arguments = parser.parse_intermixed_args()
    suites = json.loads(arguments.file.read_bytes())
    right = 0
    for name in arguments.names or suites:
        began, found = time.monotonic(), list(problems(suites[name], arguments.verbose))
        right += not found
        print(f"{name}: {'; '.join(found) or 'right'}, in {time.monotonic() - began:.0f} s", flush=True)
    print(f"{right} of {len(arguments.names or suites)} suites right")


if __name__ == "__main__":
    main()
