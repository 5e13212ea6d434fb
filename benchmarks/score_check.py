"""Scores `check` on a folder of labelled programs or libraries.

Programs: NAME.py files and an expect.json with an entry for each. Libraries: a folder for each case, with
main.py, requirements.txt and case.json. An entry's `expect` gives, per start method, an outcome or the first
finding's signature, and `also` lists other right answers. `culprits` must be in the culprits' paths, and
`names` in the findings or hazards, source lines aside; for a library, the terminal's text counts too.
A case that `may_be_unsure` is also right with that outcome.
"""

import argparse
import json
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from typing import Any

Json = dict[str, Any]


@dataclass
class Case:
    name: str
    files: list[Path]
    arguments: list[str]
    labels: Json
    is_library: bool


def cases(folder: Path, on: str | None) -> Iterator[Case]:
    if (folder / "expect.json").exists():
        for name, labels in json.loads((folder / "expect.json").read_bytes()).items():
            arguments = ["--on", on or "local:3.11", "--", "python", f"{name}.py"]
            yield Case(name, [folder / f"{name}.py"], arguments, labels, is_library=False)
    for file in sorted(folder.glob("*/case.json")):
        labels = json.loads(file.read_bytes())
        arguments = ["--on", on or f"local:{labels['python']}", "--with", "-r", "requirements.txt"]
        arguments += [*(["--no-deps"] if labels.get("no_deps") else []), "--", "python", "main.py"]
        yield Case(file.parent.name, list(file.parent.iterdir()), arguments, labels, is_library=True)


def check(case: Case) -> tuple[list[Json], str]:
    """In a fresh folder, with the default options."""
    with tempfile.TemporaryDirectory() as scratch:
        work = Path(scratch, "work")
        work.mkdir()
        for file in case.files:
            (shutil.copytree if file.is_dir() else shutil.copyfile)(file, work / file.name)
        command = [sys.executable, "-m", "spawnlab", "check", "--out", f"{scratch}/out", *case.arguments]
        done = subprocess.run(command, cwd=work, stdin=subprocess.DEVNULL, capture_output=True, text=True)
        if not Path(scratch, "out/results.json").exists():
            raise SystemExit(f"{case.name}: {done.stderr}")
        cells = json.loads(Path(scratch, "out/results.json").read_bytes())["cells"]
    labelled = case.labels["expect"]
    return [c for c in cells if c["outcome"] != "unsupported" and c["start_method"] in labelled], done.stdout


def complaint(cell: Json, labels: Json) -> str | None:
    label = labels["expect"][cell["start_method"]]
    if cell["outcome"] == "unsure" and labels.get("may_be_unsure"):
        return None
    answers = {cell["outcome"], *(finding["signature"] for finding in cell["findings"][:1])}
    if not answers & {label, *labels.get("also", ())} or (label == "pass" and cell["findings"]):
        return f"{cell['start_method']} is {label}, got {cell['outcome']} ({cell['cause'] or cell['reason']})"
    paths = " ".join(culprit["path"] for finding in cell["findings"] for culprit in finding["culprits"])
    missing = [name for name in labels.get("culprits", ()) if name not in paths]
    return f"the culprits {missing} are not named" if missing and label != "pass" else None


def without_source(value: Any) -> Any:
    if isinstance(value, dict):
        return [without_source(item) for key, item in value.items() if key != "source"]
    return list(map(without_source, value)) if isinstance(value, list) else value


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("names", nargs="*", help="only these cases")
    parser.add_argument("--on", help="another environment than the labels were made for")
    parser.add_argument("--jobs", type=int, default=1)
    parser.add_argument("--verbose", action="store_true", help="also print what `check` printed")
    arguments = parser.parse_intermixed_args()
    chosen = [
        one for one in cases(arguments.folder, arguments.on) if one.name in (arguments.names or [one.name])
    ]
    total = wrong_cells = wrong_cases = false_alarms = false_passes = unsure = most_runs = 0
    with ThreadPoolExecutor(arguments.jobs) as threads:
        for case, (cells, printed) in zip(chosen, threads.map(check, chosen), strict=True):
            problems = list(filter(None, (complaint(cell, case.labels) for cell in cells)))
            total, wrong_cells = total + len(cells), wrong_cells + len(problems)
            said = str(without_source([[cell["findings"], cell.get("hazards")] for cell in cells]))
            said += printed if case.is_library else ""
            problems += [f"{name} is not named" for name in case.labels.get("names", ()) if name not in said]
            wrong_cases += bool(problems)
            is_healthy = set(case.labels["expect"].values()) == {"pass"}
            false_alarms += is_healthy and any(cell["findings"] for cell in cells)
            false_passes += bool(problems) and not is_healthy and all(c["outcome"] == "pass" for c in cells)
            unsure += any(cell["outcome"] == "unsure" for cell in cells)
            runs = len({run for cell in cells for reason in cell["reasons"] for run in reason["runs"]})
            most_runs = max(most_runs, runs * is_healthy)
            if problems or arguments.verbose:
                print(f"{case.name}: {'; '.join(problems) or 'right'}, in {runs} runs", flush=True)
            if arguments.verbose:
                print(printed)
    print(
        f"{len(chosen) - wrong_cases} of {len(chosen)} cases right, and {total - wrong_cells} of {total} cells"
    )
    print(f"{false_alarms} false alarms, {false_passes} false passes, {unsure} unsure")
    print(f"a healthy case took at most {most_runs} runs")


if __name__ == "__main__":
    main()
