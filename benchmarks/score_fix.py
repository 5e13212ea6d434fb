"""Scores `fix` on a folder of labelled programs: NAME.py files, and an expect.json as for score_check.py.

A patch is judged with no harness. `git apply` applies it, and the plain interpreter runs the program under each start
method. Status, output and files must be those of the original under fork, or under spawn where the labels blame fork.
Where repeats of the original differ in a word, or in the order of lines, so may the patched program.
"""

import argparse
import json
import os
import re
import shutil
import signal
import subprocess
import sys
import tempfile
from collections import Counter
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from plain import FORCE

METHODS = ("fork", "spawn", "forkserver")
REPEATS = 4
TIMEOUT = 30
# A patch may not get its result by leaving processes out, or by asking for fork.
EVASION = re.compile(r"""['"]fork['"]|ThreadPool|multiprocessing\.dummy|Thread\(""")


@dataclass(frozen=True)
class Score:
    name: str
    kind: str  # `fork alone`, `not fork`, `everywhere` or `nowhere`: where the original works
    verdict: str  # `mended`, `left` or `wrong`
    remark: str
    printed: str


def run_plainly(program: Path, method: str) -> list[str]:
    """Its effects, as lines."""
    with tempfile.TemporaryDirectory() as scratch:
        work = Path(scratch, "work")
        work.mkdir()
        shutil.copyfile(program, work / program.name)
        Path(scratch, "sitecustomize.py").write_text(FORCE.format(method))
        # Unbuffered, since the order in which processes flush is no part of what they do.
        variables = dict(os.environ, PYTHONPATH=scratch, PYTHONDONTWRITEBYTECODE="1", PYTHONUNBUFFERED="1")
        pipes = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
        command = [sys.executable, "-W", "ignore", program.name]
        with subprocess.Popen(
            command, cwd=work, env=variables, text=True, start_new_session=True, **pipes
        ) as process:
            try:
                stdout, stderr = process.communicate(timeout=TIMEOUT)
            except subprocess.TimeoutExpired:
                return ["it hangs"]
            finally:
                with suppress(ProcessLookupError):
                    os.killpg(process.pid, signal.SIGKILL)
        files = [file for file in sorted(work.rglob("*")) if file.is_file() and file.name != program.name]
        texts = {"stdout": stdout, "stderr": re.sub(r'(?m)^  File ".*\n(    .*\n)*', "", stderr)}
        texts |= {f"file {file.relative_to(work)}": file.read_text(errors="replace") + "\n" for file in files}
    lines = [f"{name}: {line}" for name, text in texts.items() for line in text.splitlines()]
    return [f"status: {process.returncode}", *(line.replace(scratch, "") for line in lines)]


def difference(originals: list[list[str]], patched: list[str]) -> str | None:
    if patched in originals:
        return None
    words = [Counter(re.findall(r"[\w.]+", " ".join(run))) for run in originals]
    steady = Counter(
        {word: count for word, count in words[0].items() if all(w[word] == count for w in words)}
    )
    own = Counter(re.findall(r"[\w.]+", " ".join(patched)))
    if lacking := steady - own:
        return f"it lacks {', '.join(list(lacking)[:5])}"
    if all(run == originals[0] for run in originals) and Counter(patched) != Counter(originals[0]):
        return f"it has {next(iter(Counter(patched) - Counter(originals[0])), 'fewer lines')!r}"
    if len(patched) not in map(len, originals):
        return f"it has {len(patched)} lines of effects, not {len(originals[0])}"
    if all(len(set(run)) == len(run) for run in originals) and len(set(patched)) < len(patched):
        return "it repeats a line"
    return None


def kind_of(labels: dict[str, str]) -> str:
    works = {method for method, label in labels.items() if label in ("pass", "untested")}
    if len(works) in (0, len(labels)):
        return "everywhere" if works else "nowhere"
    return "fork alone" if "fork" in works else "not fork"


def fault_in(
    patch: Path, original: Path, work: Path, kind: str, methods: Sequence[str] = METHODS
) -> str | None:
    if kind in ("everywhere", "nowhere"):
        return f"a patch was offered for a program that works {kind}"
    had, has = (set(EVASION.findall(file.read_text(errors="replace"))) for file in (original, patch))
    if has - had:
        return f"it adds {', '.join(has - had)}"
    if subprocess.run(["git", "apply", patch], cwd=work, capture_output=True).returncode:
        return "git cannot apply it"
    as_it_was = partial(run_plainly, original, "fork" if kind == "fork alone" else "spawn")
    # Before and after, or a time of day could be steady in the originals and have moved on since.
    originals = [as_it_was() for _ in range(REPEATS - 1)]
    patched = {method: run_plainly(work / original.name, method) for method in methods}
    originals.append(as_it_was())
    for method, effects in patched.items():
        if found := difference(originals, effects):
            return f"under {method} {found}"
    return None


def score(folder: Path, name: str, labels: dict[str, str]) -> Score:
    original, kind = folder / f"{name}.py", kind_of(labels)
    with tempfile.TemporaryDirectory() as scratch:
        work, patch = Path(scratch, "work"), Path(scratch, "out/fix.patch")
        work.mkdir()
        shutil.copyfile(original, work / original.name)
        command = [
            sys.executable,
            "-m",
            "spawnlab",
            "fix",
            "--out",
            patch.parent,
            "--",
            sys.executable,
            original.name,
        ]
        done = subprocess.run(command, cwd=work, stdin=subprocess.DEVNULL, capture_output=True, text=True)
        scored = partial(Score, name, kind, printed=done.stdout + done.stderr)
        if {file.name: file.read_bytes() for file in work.iterdir()} != {
            original.name: original.read_bytes()
        }:
            return scored("wrong", "the folder was changed without --apply")
        if patch.exists() and "Verified in part" in done.stdout and done.returncode == 1:
            fault = fault_in(
                patch, original, work, kind, methods=["fork" if kind == "fork alone" else "spawn"]
            )
            return scored("wrong" if fault else "left", fault or "in part")
        if patch.exists():
            fault = (
                "a patch came with a status other than 0"
                if done.returncode
                else fault_in(patch, original, work, kind)
            )
            return scored("wrong" if fault else "mended", fault or "")
        if done.returncode == 0 and kind != "everywhere":
            return scored("wrong", "it says that there is nothing to fix")
        return scored("left", f"status {done.returncode}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("names", nargs="*", help="only these programs")
    parser.add_argument("--jobs", type=int, default=1)
    parser.add_argument("--verbose", action="store_true", help="also print what `fix` printed")
    arguments = parser.parse_intermixed_args()
    entries = json.loads((arguments.folder / "expect.json").read_bytes())
    names = [name for name in entries if name in (arguments.names or entries)]
    scores = []
    with ThreadPoolExecutor(arguments.jobs) as threads:
        for one in threads.map(lambda name: score(arguments.folder, name, entries[name]["expect"]), names):
            scores.append(one)
            print(f"{one.name} (works: {one.kind}): {one.verdict} {one.remark}".rstrip(), flush=True)
            if arguments.verbose:
                print(one.printed)
    for kind, words in (("fork alone", "work under fork alone"), ("not fork", "only fork breaks")):
        own = [one.verdict for one in scores if one.kind == kind]
        print(f"{own.count('mended')} of {len(own)} mended, of those that {words}")
    print(f"{sum(one.verdict == 'wrong' for one in scores)} wrong, in {len(scores)} programs")


if __name__ == "__main__":
    main()
