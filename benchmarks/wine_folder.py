"""How much longer `check` takes under Wine in a folder of 3,000 files than in an empty one. The target is 2."""

import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

PROGRAM = """import multiprocessing
if __name__ == "__main__":
    multiprocessing.Process(target=abs, args=(1,)).start()
"""
COMMAND = [sys.executable, "-m", "spawnlab", "check", "--on", "wine:3.12", "--", "python", "program.py"]


def seconds(files: int, folders: int) -> float:
    with tempfile.TemporaryDirectory() as root:
        Path(root, "program.py").write_text(PROGRAM)
        for number in range(files):
            file = Path(root, f"data{number % folders}", f"{number}.txt")
            file.parent.mkdir(exist_ok=True)
            file.write_text(str(number))
        began = time.perf_counter()
        subprocess.run(COMMAND, cwd=root, stdin=subprocess.DEVNULL, stdout=subprocess.DEVNULL, check=True)
        return time.perf_counter() - began


if __name__ == "__main__":
    rounds = [(seconds(0, 1), seconds(3000, 1), seconds(3000, 300)) for _ in range(3)]
    empty, flat, spread = map(statistics.median, zip(*rounds, strict=True))
    print(
        f"empty: {empty:.1f} s; in one folder: {flat / empty:.2f} times; in 300: {spread / empty:.2f} times"
    )
    sys.exit(max(flat, spread) > 2 * empty)
