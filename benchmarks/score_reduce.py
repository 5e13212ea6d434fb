"""Reduces projects with one planted fault at a time. The target is 25 lines in two minutes.

A project is a folder with a faults.json: its command, and for each fault the replacements that plant it.
"""

import argparse
import json
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path

SPAWNLAB = [sys.executable, "-m", "spawnlab"]


def is_on_target(
    project: Path, command: list[str], fault: str, replacements: list[list[str]], root: Path
) -> bool:
    shutil.copytree(project, root, ignore=shutil.ignore_patterns("__pycache__", "faults.json"))
    for name, old, new in replacements:
        (root / name).write_text((root / name).read_text("utf-8").replace(old, new, 1), "utf-8")
    began = time.perf_counter()
    words = [*SPAWNLAB, "reduce", "--out", "out", "--", sys.executable, *command[1:]]
    reduced = subprocess.run(words, cwd=root, stdin=subprocess.DEVNULL)
    seconds = time.perf_counter() - began
    files = [file for file in root.glob("out/reduced/**/*.py") if file.name != "fixed.py"]
    lines = sum(len(file.read_bytes().splitlines()) for file in files)
    rerun = subprocess.run([*SPAWNLAB, "run", "--scenarios", "out/reduced"], cwd=root, capture_output=True)
    print(
        f"== {project.name}, {fault}: {lines} lines in {seconds:.0f} s; `run` exits with {rerun.returncode}\n",
        flush=True,
    )
    return not reduced.returncode and not rerun.returncode and lines <= 25 and seconds < 120


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "projects", nargs="*", type=Path, default=sorted(Path(__file__).with_name("faulty").iterdir())
    )
    parser.add_argument("--fault", help="only this one")
    arguments, results = parser.parse_args(), []
    for project in arguments.projects:
        sample = json.loads((project / "faults.json").read_bytes())
        for fault, replacements in sample["faults"].items():
            if arguments.fault in (None, fault):
                with tempfile.TemporaryDirectory() as scratch:
                    results.append(
                        is_on_target(
                            project, sample["command"], fault, replacements, Path(scratch, "project")
                        )
                    )
    print(f"{sum(results)} of {len(results)} on target")
    return not all(results)


if __name__ == "__main__":
    sys.exit(main())
