import dataclasses
import json
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest
from support import CATALOGUE, STARTS_A_CHILD

import spawnlab

CLOSURE = (CATALOGUE / "pickling/local-closure-target/broken.py").read_text()


def test_importing_it_loads_nothing_and_every_name_resolves():
    code = "import sys, spawnlab; print([name for name in sys.modules if 'spawnlab' in name])"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "['spawnlab']"
    assert all(getattr(spawnlab, name).__name__ == name for name in spawnlab.__all__)


def test_check_prints_nothing_and_writes_only_to_out(lab, capfd):
    lab.write("program.py", CLOSURE)
    results = spawnlab.check([sys.executable, "program.py"], cwd=lab.folder, start_methods=["spawn"])
    (cell,) = results.cells
    assert (results.exit_status, cell.outcome, cell.cause) == (1, "fail", "local-object")
    assert (capfd.readouterr(), [path.name for path in lab.folder.iterdir()]) == (("", ""), ["program.py"])
    with pytest.raises(dataclasses.FrozenInstanceError):
        cell.outcome = "pass"
    spawnlab.check([sys.executable, "program.py"], cwd=lab.folder, start_methods=["spawn"], out="out")
    (stored,) = json.loads((lab.folder / "out/results.json").read_bytes())["cells"]
    assert set(stored) == set(vars(cell))


@pytest.mark.lengthy
def test_reduce_and_bisect_print_and_write_nothing(lab, capfd):
    lab.write("program.py", CLOSURE)
    options = {"cwd": lab.folder, "start_methods": ["spawn"]}
    reduction = spawnlab.reduce([sys.executable, "program.py"], **options)
    assert reduction.exit_status == 0 and b"Process" in reduction.reproduction.files["broken.py"]
    bisection = spawnlab.bisect("python", ["python", "program.py"], first="3.11", last="3.12", **options)
    assert (bisection.exit_status, bisection.boundary, len(bisection.tried)) == (1, None, 2)
    assert (capfd.readouterr(), [path.name for path in lab.folder.iterdir()]) == (("", ""), ["program.py"])


@pytest.mark.lengthy
def test_calls_may_run_at_once_and_one_that_ends_leaves_the_others_install_alone(lab):
    lab.write("quick/program.py", STARTS_A_CHILD)
    lab.write("slow/program.py", "import slow" + STARTS_A_CHILD)
    started = lab.temporary / "building"
    build = f"import pathlib, time; pathlib.Path({str(started)!r}).touch(); time.sleep(2)\n"
    lab.write(
        "slow/lib/setup.py", build + "import setuptools; setuptools.setup(name='slow', py_modules=['slow'])"
    )
    lab.write("slow/lib/slow.py", "")

    def check(name, **options):
        return spawnlab.check(
            [sys.executable, "program.py"], cwd=lab.folder / name, start_methods=["spawn"], **options
        )

    with ThreadPoolExecutor() as threads:
        slow = threads.submit(check, "slow", requirements=["./lib"], writable=[lab.temporary])
        while not slow.done():
            assert check("quick").exit_status == 0
    assert (slow.result().exit_status, started.exists()) == (0, True)


def test_run_and_its_observer(tmp_path):
    seen = []

    class Observer(spawnlab.Observer):
        def finished(self, cell):
            seen.append(cell)

    results = spawnlab.run(
        ["generator-arg/broken"], cwd=tmp_path, start_methods=["spawn"], observer=Observer()
    )
    assert (results.exit_status, results.cells[0].cause, tuple(seen)) == (0, "generator", results.cells)


def test_explain_takes_text_and_bytes():
    line = "AttributeError: Can't pickle local object 'main.<locals>.work'"
    assert spawnlab.explain(line).cause == spawnlab.explain(line.encode("utf-16")).cause == "local-object"
    assert spawnlab.explain("").cause is None


@pytest.mark.parametrize(
    ("command", "options", "message"),
    [
        ("pytest -q", {}, r"must be a list, such as \['pytest', '-q'\]"),
        ([], {}, "is empty"),
        (["no-such-tool"], {}, "was not found"),
        ([sys.executable], {"on": "wine:3.12"}, "must be a list"),
        ([sys.executable], {"start_methods": ["spwan"]}, "did you mean 'spawn'"),
        ([sys.executable], {"timeout": -1}, "number of seconds"),
        ([sys.executable], {"cwd": "no/such/folder"}, "is not a folder"),
    ],
)
def test_bad_arguments_raise_a_usage_error(command, options, message):
    with pytest.raises(spawnlab.UsageError, match=message):
        spawnlab.check(command, **options)
