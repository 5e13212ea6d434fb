"""Whole ledgers, as real checks made them. As a script, it records them again, or those that it is given."""

import json
import lzma
import re
import sys
import tempfile
from dataclasses import replace
from functools import cache
from pathlib import Path

from recorded.cases import CASES

from spawnlab.codec import decode, encode
from spawnlab.diagnosis.live.evidence import Run
from spawnlab.execution import wire
from spawnlab.experiment.budget import next_runs
from spawnlab.model import START_METHODS, RunSpec
from spawnlab.runners.cache import root as cache_folder
from spawnlab.steps.check_plan import plan_check
from spawnlab.steps.checker import Checker
from spawnlab.steps.progress import Observer
from spawnlab.verdict.ledger import Conditions, Ledger
from spawnlab.verdict.observation import observe

FILE = Path(__file__).with_name("ledgers.json.xz")
BENCHMARKS = Path(__file__).parents[2] / "benchmarks/programs"
LABELS = {
    f"{file.parent.name}/{name}": labels
    for file in sorted(BENCHMARKS.glob("*/expect.json"))
    for name, labels in json.loads(file.read_bytes()).items()
}


@cache
def recordings():
    return json.loads(lzma.decompress(FILE.read_bytes()))


def recorded(name, edit=lambda answer: answer):
    """Returns the conditions and every run. `edit` changes each answer first."""
    recording, runs = recordings()[name], {}
    for run in recording["runs"]:
        spec = decode(RunSpec, run["spec"])
        made = Run.of(spec, edit(wire.from_json(run["answer"])))
        runs[spec] = observe(replace(made, had_company=run["had_company"]))
    return Ledger(decode(Conditions, recording["conditions"]), runs)


def replay(name, edit=lambda answer: answer):
    """Returns the ledger that the loop comes to, with each run that it asks for taken from the recording."""
    whole = recorded(name, edit)
    ledger = Ledger(whole.conditions)
    while questions := next_runs(ledger):
        spec = questions[0].spec
        assert spec in whole.runs, f"{spec} was not recorded; if it is rightly asked for, run `nox -s record`"
        ledger = ledger.adding(spec, whole.runs[spec])
    return ledger


def record(source, methods):
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch, "project")
        folder.mkdir()
        (folder / "main.py").write_text(source)
        plan = plan_check([sys.executable, "main.py"], folder, {"start_methods": methods}, Observer())
        (ledger,) = Checker(plan, None, Observer()).original().ledgers.values()
        runs = [
            {"spec": encode(spec), "had_company": seen.run.had_company, "answer": whole_answer(seen.run)}
            for spec, seen in ledger.runs.items()
        ]
    conditions = encode(replace(ledger.conditions, passed_there=()))
    text = json.dumps({"conditions": conditions, "runs": runs}, default=list).replace(scratch, "/work")
    for path, name in (
        (sys.prefix, "/python"),
        (sys.base_prefix, "/python"),
        (str(cache_folder()), "/cache"),
    ):
        text = text.replace(path, name)
    return json.loads(re.sub(r'/[^\s"]*/guest/\w+/probe/', "/spawnlab/guest/0/probe/", text))


def whole_answer(run):
    effects = [
        replace(one, text="".join(f"{line}\n" for line in run.lines(one.name))) for one in run.answer.effects
    ]
    return json.loads(wire.to_line(replace(run.answer, effects=effects)))


if __name__ == "__main__":
    programs = {name: (source, ("fork", "spawn")) for name, (source, _) in CASES.items()}
    programs |= {name: ((BENCHMARKS / f"{name}.py").read_text(), START_METHODS) for name in LABELS}
    kept = recordings() if sys.argv[1:] else {}
    kept |= {name: record(*programs[name]) for name in sys.argv[1:] or programs}
    FILE.write_bytes(lzma.compress(json.dumps({name: kept[name] for name in programs}).encode()))
