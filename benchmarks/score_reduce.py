"""Reduces benchmarks/project with each of three faults. The target is 25 lines in two minutes."""

import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path

FAULTS = {
    "pickling": [
        ("tollgate/pricing.py", "from dataclasses", "import threading\nfrom dataclasses"),
        ("tollgate/pricing.py", "self.hits = 0", "self.hits = 0\n        self.lock = threading.Lock()"),
    ],
    "lost-global": [
        (
            "tollgate/settings.py",
            "config = Config(season)",
            "config = Config(season)\n    RATES.update(SEASONS[season])",
        ),
    ],
    "hang": [
        ("tollgate/engine.py", "\n\nclass Meter", "READY = multiprocessing.Event()\n\n\nclass Meter"),
        ("tollgate/engine.py", "    while True:", "    READY.wait()\n    while True:"),
        ("tollgate/engine.py", "        self.start()", "        self.start()\n        READY.set()"),
    ],
}
SPAWNLAB = [sys.executable, "-m", "spawnlab"]


def is_on_target(fault: str, root: Path) -> bool:
    shutil.copytree(Path(__file__).with_name("project"), root, ignore=shutil.ignore_patterns("__pycache__"))
    for name, old, new in FAULTS[fault]:
        (root / name).write_text((root / name).read_text().replace(old, new, 1))
    began = time.perf_counter()
    command = [*SPAWNLAB, "reduce", "--out", "out", "--", sys.executable, "main.py", "--season", "winter"]
    reduced = subprocess.run(command, cwd=root, stdin=subprocess.DEVNULL)
    seconds = time.perf_counter() - began
    lines = sum(
        len(file.read_text().splitlines())
        for file in root.glob("out/reduced/**/*.py")
        if file.name != "fixed.py"
    )
    rerun = subprocess.run([*SPAWNLAB, "run", "--scenarios", "out/reduced"], cwd=root, capture_output=True)
    print(f"== {fault}: {lines} lines in {seconds:.0f} s; `run` exits with {rerun.returncode}\n", flush=True)
    return not reduced.returncode and not rerun.returncode and lines <= 25 and seconds < 120


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        results = [is_on_target(fault, Path(scratch, fault)) for fault in sys.argv[1:] or FAULTS]
    sys.exit(not all(results))
