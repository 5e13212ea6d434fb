"""Scores `check` on a folder of labelled projects, each a folder with a case.json.

`arguments` are `check`'s. pytest, pytest-xdist, coverage, tox, nox, nbclient and ipykernel must be beside this Python;
a `bare` case runs without them. `stdin` is piped in, and CASE_STATE names an empty folder, in `arguments` too.
`exit` is the status, or a list of them. `then` is a shell line that must succeed afterwards, with SPAWNLAB naming the
command. `seconds` is a limit, `never_says` a phrase, and `expect`, `also` and `names` are as in score_check.py.
In the spawn cell, `tests` are outcomes, `causes` is their number, `signatures` are among them, `unreached` are lines,
and `hazards` is the most that there may be.
"""

import argparse
import json
import os
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

from score_check import Json, complaint, without_source


def problems(folder: Path, verbose: bool) -> Iterator[str]:
    labels = json.loads((folder / "case.json").read_bytes())
    with tempfile.TemporaryDirectory() as scratch:
        work, state = Path(scratch, "work"), Path(scratch, "state")
        shutil.copytree(
            folder, work, ignore=shutil.ignore_patterns("case.json"), copy_function=shutil.copyfile
        )
        state.mkdir()
        path = (
            os.defpath
            if labels.get("bare")
            else f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
        )
        arguments = [word.replace("$CASE_STATE", str(state)) for word in labels["arguments"]]
        began = time.monotonic()
        done = subprocess.run(
            [sys.executable, "-m", "spawnlab", "check", "--out", f"{scratch}/out", *arguments],
            cwd=work,
            env=os.environ | {"CASE_STATE": str(state), "PATH": path},
            input=labels.get("stdin", ""),
            capture_output=True,
            text=True,
        )
        seconds, results = time.monotonic() - began, Path(scratch, "out/results.json")
        cells = json.loads(results.read_bytes())["cells"] if results.exists() else []
        variables = os.environ | {
            "CASE_STATE": str(state),
            "SPAWNLAB": str(Path(sys.executable).with_name("spawnlab")),
        }
        then = subprocess.run(
            labels.get("then", ":"), shell=True, cwd=work, env=variables, capture_output=True
        )
    if verbose:
        print(f"{done.stdout}{done.stderr}({seconds:.0f} s)")
    if then.returncode:
        yield f"`{labels['then']}` failed afterwards"
    statuses = labels.get("exit", done.returncode)
    if done.returncode not in (statuses if isinstance(statuses, list) else [statuses]) or not cells:
        yield f"it exited with {done.returncode}"
    if seconds > labels.get("seconds", seconds):
        yield f"it took {seconds:.0f} s"
    if "never_says" in labels and labels["never_says"] in " ".join(done.stdout.split()):
        yield f"it says {labels['never_says']!r}"
    said = str(without_source([[cell["findings"], cell["hazards"]] for cell in cells]))
    yield from (f"{name} is not named" for name in labels.get("names", ()) if name not in said)
    for cell in (cell for cell in cells if cell["outcome"] != "unsupported"):
        if cell["start_method"] in labels.get("expect", ()) and (wrong := complaint(cell, labels)):
            yield wrong
        yield from in_the_spawn_cell(cell, labels) if cell["start_method"] == "spawn" else ()


def in_the_spawn_cell(cell: Json, labels: Json) -> Iterator[str]:
    causes = [finding["signature"] for finding in cell["findings"] if finding["role"] == "cause"]
    if len(causes) != labels.get("causes", len(causes)) or not set(labels.get("signatures", ())) <= set(
        causes
    ):
        yield f"the causes are {causes}"
    if len(cell["hazards"]) > labels.get("hazards", len(cell["hazards"])):
        yield f"it has {len(cell['hazards'])} hazards"
    unreached = [site["line"] for site in cell["sites"] if not site["reached"]]
    if unreached != labels.get("unreached", unreached):
        yield f"the lines not reached are {unreached}"
    for name, outcome in labels.get("tests", {}).items():
        if (got := [test["outcome"] for test in cell["tests"] if test["id"].endswith(name)]) != [outcome]:
            yield f"{name} is {outcome}, got {got}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("names", nargs="*", help="only these cases")
    parser.add_argument("--verbose", action="store_true", help="also print what `check` printed")
    arguments = parser.parse_intermixed_args()
    folders = [file.parent for file in sorted(arguments.folder.glob("*/case.json"))]
    chosen = [folder for folder in folders if folder.name in (arguments.names or [folder.name])]
    right = 0
    for folder in chosen:
        wrong = list(problems(folder, arguments.verbose))
        right += not wrong
        if wrong or arguments.verbose:
            print(f"{folder.name}: {'; '.join(wrong) or 'right'}", flush=True)
    print(f"{right} of {len(chosen)} cases right")


if __name__ == "__main__":
    main()
