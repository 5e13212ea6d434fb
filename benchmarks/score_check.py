"""Scores `check` on a folder of labelled programs or libraries.

Programs: NAME.py files and an expect.json with an entry for each. Libraries: a folder for each case, with
main.py, requirements.txt and case.json. An entry's `expect` gives, per start method, an outcome or the first
finding's signature; `also` lists other right answers, and `culprits` names that the paths must contain.
"""

import argparse
import json
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

Case = tuple[str, Path, list[str], dict[str, Any]]  # name, folder, arguments of `check`, labels


def cases(folder: Path, on: str | None) -> list[Case]:
    if (folder / "expect.json").exists():
        labelled = json.loads((folder / "expect.json").read_text(encoding="utf-8"))
        where = ["--on", on or "local:3.11"]
        return [
            (name, folder, [*where, "--", "python", f"{name}.py"], entry) for name, entry in labelled.items()
        ]
    found = []
    for file in sorted(folder.glob("*/case.json")):
        entry = json.loads(file.read_text(encoding="utf-8"))
        options = ["--on", on or f"local:{entry['python']}", "--with", "-r", "requirements.txt"]
        options += ["--no-deps"] if entry.get("no_deps") else []
        found.append((file.parent.name, file.parent, [*options, "--", "python", "main.py"], entry))
    return found


def check(folder: Path, arguments: list[str], timeout: str) -> list[dict[str, Any]]:
    with tempfile.TemporaryDirectory() as scratch:
        work = shutil.copytree(folder, Path(scratch, "work"), copy_function=shutil.copyfile)
        work.chmod(0o755)
        command = [
            sys.executable,
            "-m",
            "spawnlab",
            "check",
            "--timeout",
            timeout,
            "--out",
            scratch,
            *arguments,
        ]
        subprocess.run(command, cwd=work, capture_output=True, check=False)
        return json.loads(Path(scratch, "results.json").read_text(encoding="utf-8"))["cells"]


def complaint(cell: dict[str, Any], entry: dict[str, Any]) -> str | None:
    label = entry["expect"][cell["start_method"]]
    answers = {cell["outcome"], *(finding["signature"] for finding in cell["findings"][:1])}
    if not answers & {label, *entry.get("also", ())}:
        return f"labelled {label}, got {cell['outcome']} ({cell['cause'] or cell['reason']})"
    paths = " ".join(culprit["path"] for finding in cell["findings"] for culprit in finding["culprits"])
    missing = [name for name in entry.get("culprits", ()) if name not in paths]
    return f"the culprits {missing} are not named" if missing and label != "pass" else None


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("names", nargs="*", help="only these cases")
    parser.add_argument("--on", help="another environment than the labels were made for")
    parser.add_argument("--timeout", default="30")
    parser.add_argument("--verbose", action="store_true")
    arguments = parser.parse_intermixed_args()
    cells = wrong = false_alarms = 0
    wrong_cases = set()
    chosen = [
        case for case in cases(arguments.folder, arguments.on) if case[0] in (arguments.names or case[:1])
    ]
    for name, folder, options, entry in chosen:
        for cell in check(folder, options, arguments.timeout):
            if cell["outcome"] == "unsupported":
                continue
            cells += 1
            problem = complaint(cell, entry)
            if problem or arguments.verbose:
                how = f"{cell['outcome']} {cell['cause'] or ''} {cell['hang'] or ''} {cell['duration']:.1f} s"
                print(
                    f"{name} under {cell['start_method']}: {f'WRONG: {problem}' if problem else how}",
                    flush=True,
                )
            if problem:
                wrong += 1
                wrong_cases.add(name)
                false_alarms += set(entry["expect"].values()) == {"pass"} and bool(cell["findings"])
    print(f"{cells - wrong} of {cells} cells right ({1 - wrong / cells:.1%}), {false_alarms} false alarms")
    print(f"{len(chosen) - len(wrong_cases)} of {len(chosen)} cases right")


if __name__ == "__main__":
    main()
