"""What spawnlab is measured against: subprocesses, a timeout and a thread pool, with no probe.

    plain.py JOBS TIMEOUT LIST

LIST is a JSON file of [folder, program, start method]. Standard library only, so that it also runs in a
container and under Wine. It prints the seconds that it took.
"""

import contextlib
import json
import os
import shutil
import signal
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

FORCE = (
    "import multiprocessing.context as c; c._default_context._default_context = c._concrete_contexts[{!r}]"
)


def run(cell: list[str], scratch: str, timeout: float) -> None:
    folder, program, method = cell
    work = shutil.copytree(
        folder, tempfile.mkdtemp(dir=scratch), copy_function=shutil.copy, dirs_exist_ok=True
    )
    process = subprocess.Popen(
        [sys.executable, program],
        cwd=work,
        env=dict(os.environ, PYTHONPATH=str(Path(scratch, method)), TMPDIR=work),
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        start_new_session=True,
    )
    try:
        process.communicate(timeout=timeout)
    except subprocess.TimeoutExpired:
        os.killpg(process.pid, signal.SIGTERM)
        with contextlib.suppress(subprocess.TimeoutExpired):
            process.communicate(timeout=1)
        with contextlib.suppress(ProcessLookupError):
            os.killpg(process.pid, signal.SIGKILL)


def main() -> None:
    jobs, timeout, cells = int(sys.argv[1]), float(sys.argv[2]), json.loads(Path(sys.argv[3]).read_bytes())
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
        for method in {method for _, _, method in cells}:
            Path(scratch, method).mkdir()
            Path(scratch, method, "sitecustomize.py").write_text(FORCE.format(method))
        began = time.perf_counter()
        with ThreadPoolExecutor(jobs) as pool:
            list(pool.map(lambda cell: run(cell, scratch, timeout), cells))
        print(time.perf_counter() - began)


if __name__ == "__main__":
    main()
