"""A gap in the evidence is shown, and is never taken for a pass."""

import ast
import json
import re
import subprocess
from pathlib import Path

import pytest
from support import REPOSITORY, SPAWN, STARTS_A_CHILD, needs_linux

from spawnlab.guest import origins
from spawnlab.guest.probe.cpython import PRIVATE_NAMES
from spawnlab.runners import interpreters
from spawnlab.runners.tools import Tools

GUEST = Path(origins.GUEST)


def test_a_fault_in_the_search_for_culprits_keeps_the_error_and_is_shown(lab):
    source = """
        import multiprocessing, sys, threading
        if __name__ == "__main__":
            sys.modules["_spawnlab.probe.inspect.culprits"] = None
            queue = multiprocessing.Queue()
            queue.put(threading.Lock())
            queue.close()
            queue.join_thread()
    """
    run = lab.check(source, *SPAWN)
    assert (run.status, run.cell()["cause"]) == (1, "lock")
    assert "the probe failed while searching for what cannot be pickled" in run.stderr


@pytest.fixture
def with_a_missing_hook(lab):
    lab.write("billiard/__init__.py", "")
    lab.write("billiard/managers.py", "class Server: pass")
    return "import billiard.managers" + STARTS_A_CHILD


def test_after_a_missing_hook_the_verdict_is_from_runs_without_the_probe(lab, with_a_missing_hook):
    run = lab.check(with_a_missing_hook, *SPAWN)
    assert run.status == 0 and "spawnlab is at fault" in run.stdout
    assert run.cell()["reasons"][-1]["runs"] == ["spawn #1 (unobserved)"]
    crashing = with_a_missing_hook.replace("args=(1,)", "args=()")
    assert lab.check(crashing, *SPAWN).cell()["outcome"] == "fail"


def test_a_missing_hook_forbids_a_pass_where_no_more_can_be_run(lab, with_a_missing_hook):
    run = lab.check(with_a_missing_hook, *SPAWN, "--network")
    assert (run.status, run.cell()["outcome"]) == (3, "error")
    assert "Server has no serve_forever" in run.stderr
    assert "Works" not in run.stdout


@needs_linux
def test_a_crash_that_the_probe_could_not_write_down_is_no_pass(lab):
    limit = "    import resource; resource.prlimit(0, resource.RLIMIT_FSIZE, (0, 0))\n"
    cell = lab.check(
        STARTS_A_CHILD + limit + "    multiprocessing.Process(target=abs).start()", *SPAWN
    ).cell()
    assert cell["outcome"] == "unsure"
    assert "the probe failed while writing its journal: File too large" in cell["notes"][0]


@needs_linux
def test_a_child_that_limits_itself_is_still_heard(lab):
    source = """
        import multiprocessing, os, resource, signal
        def work():
            signal.signal(signal.SIGXFSZ, signal.SIG_DFL)
            resource.setrlimit(resource.RLIMIT_FSIZE, (0, 0))
            raise KeyError("heard")
        if __name__ == "__main__":
            multiprocessing.Process(target=work).start()
    """
    assert lab.check(source, *SPAWN).cell()["findings"][0]["message"] == "'heard'"


def test_debugging_logs_each_run_and_keeps_its_journal(lab):
    lab.env["SPAWNLAB_DEBUG"] = "1"
    run = lab.check(STARTS_A_CHILD, *SPAWN)
    (journal,) = re.findall(r"kept the journal in (.*)", run.stderr)
    assert "under spawn" in run.stderr
    assert {"Hello", "Started", "Exited"} <= {
        json.loads(line)["$"] for line in Path(journal).read_text().splitlines()
    }


LOOK_FOR_NAMES = """
import importlib, inspect, sys
sys.path.insert(0, sys.argv[1])
import cpython
for name in cpython.PRIVATE_NAMES:
    if name == '_contextvars' and sys.version_info < (3, 7):
        continue
    module = importlib.import_module(name)
    absent = [n for n in cpython.names_here(name) if n[0] == "~" and n[1:] not in inspect.getsource(module)]
    for missing in cpython.missing_from(module) + absent:
        print(name, missing)
"""


@needs_linux
@pytest.mark.parametrize("python", [f"3.{minor}" for minor in range(6, 16)])
@pytest.mark.lengthy
def test_each_private_name_exists_on_each_python(python):
    executable = interpreters.find_installed(python) or interpreters.conda_python(python, Tools())
    command = [executable, "-B", "-c", LOOK_FOR_NAMES, GUEST / "probe"]
    assert subprocess.run(command, capture_output=True, text=True, check=True, cwd=REPOSITORY).stdout == ""


def test_the_table_has_every_private_name_that_the_probe_uses():
    nodes = [
        node for file in (GUEST / "probe").rglob("*.py") for node in ast.walk(ast.parse(file.read_text()))
    ]
    attributes = [node for node in nodes if isinstance(node, ast.Attribute)]
    used = {node.attr for node in attributes}
    used |= {node.value for node in nodes if isinstance(node, ast.Constant) and isinstance(node.value, str)}
    own = {node.name for node in nodes if isinstance(node, ast.FunctionDef)}
    own |= {node.attr for node in attributes if isinstance(node.ctx, ast.Store)}
    listed = set(re.findall(r"\w+", " ".join([*PRIVATE_NAMES, *PRIVATE_NAMES.values()])))
    private = {
        name for name in used if re.fullmatch(r"_[A-Za-z]\w*", name) and not name.startswith("_spawnlab")
    }
    # Those of NumPy, pytest, loky and billiard; a prefix; and a type that no module exports.
    elsewhere = {
        "_rand",
        "_pytest",
        "_context",
        "_abc_",
        "_lru_list_elem",
        "_request",
        "_fixtureinfo",
        "_cov",
        "_do_exit",
    }
    assert private - own - listed == elsewhere
