"""Runs the workflows and the action under act, with no network. It needs Linux and root: `nox -s act`."""

import json
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from checkouts import check_out

STAND_INS = Path(__file__).parent / "stand-ins"
TWO_LOCAL = "environments: [{name: one, runner: local}, {name: two, runner: local}]"
# The user's own job has set these, and spawnlab must neither change them nor add others.
SEES_ITS_OWN_VARIABLES = """
import multiprocessing, os

def test_variables():
    names = "ENVIRONMENT PYTHON COMMAND OPTIONS OUT SHARD MATRIX SCENARIOS SPAWNLAB".split()
    assert {name: os.environ[name] for name in names if name in os.environ} == {"ENVIRONMENT": "staging"}
    child = multiprocessing.Process(target=abs, args=(1,))
    child.start()
    child.join()

if __name__ == "__main__":
    test_variables()
"""
TWO_FAULTS = """\
import multiprocessing, threading
def known():
    multiprocessing.Process(target=lambda: None).start()
def new():
    multiprocessing.Process(target=id, args=(threading.Lock(),)).start()
"""
# A release, whose own test runs in the jobs for projects.
OVEN = "import unittest\nclass T(unittest.TestCase):\n    def test(self): test_variables()\n"


@pytest.fixture(scope="session")
def wheels(tmp_path_factory):
    folder = tmp_path_factory.mktemp("wheels")
    source = check_out(tmp_path_factory.mktemp("source"))
    wanted = [source, "hatchling", "pip", "pytest"]
    subprocess.run([sys.executable, "-m", "pip", "wheel", "-q", "-w", folder, *wanted], check=True)
    (source / "oven-1.0").mkdir()
    (source / "oven-1.0/test_oven.py").write_text(SEES_ITS_OWN_VARIABLES + OVEN)
    shutil.make_archive(folder / "oven-1.0", "gztar", source, "oven-1.0")
    return folder


class Hub:
    """A repository, and the artifacts of one run of its workflow."""

    def __init__(self, top, wheels):
        self.top, self.wheels, self.folder, self.store = top, wheels, top / "repository", top / "store"
        self.folder.mkdir()
        self.store.mkdir()

    def write(self, name, text):
        (self.folder / name).parent.mkdir(parents=True, exist_ok=True)
        (self.folder / name).write_text(text)

    def act(self, workflow, event="push", attempt=1):
        for step in ("init -qb main", "add -A", "commit -qm t --allow-empty"):
            identity = ("-c", "user.name=t", "-c", "user.email=t@example.org")
            subprocess.run(["git", *identity, *step.split()], cwd=self.folder, check=True)
        payload = {"ref": "refs/heads/main", "repository": {"default_branch": "main"}}
        if event == "pull_request":
            payload |= {"number": 1, "pull_request": {"base": {"ref": "main"}, "head": {"ref": "change"}}}
        (self.top / "event.json").write_text(json.dumps(payload))
        texts = "".join(file.read_text() for file in self.folder.rglob("*.yml"))
        used = set(re.findall(r"uses: (actions/([\w-]+)@\w+)", texts))
        variables = {
            "GITHUB_RUN_ATTEMPT": attempt,
            "ENVIRONMENT": "staging",
            "STAND_IN_STORE": self.store,
            "STAND_IN_PYTHON": sys.executable,
            "PIP_NO_INDEX": 1,
            "PIP_FIND_LINKS": self.wheels,
            "UV_OFFLINE": 1,
            "PIPX_HOME": self.top / "pipx",
            "PIPX_BIN_DIR": self.top / "bin",
            "PIPX_MAN_DIR": self.top / "man",
            "PIPX_DEFAULT_BACKEND": "pip",
            "SPAWNLAB_CACHE": self.top / "cache",
        }
        (self.top / "bin").mkdir(exist_ok=True)
        shutil.copy(Path(sys.executable).with_name("pipx"), self.top / "bin")
        command = [
            *(os.environ["SPAWNLAB_ACT"], event, "-W", workflow, "-e", self.top / "event.json"),
            *("-P", "ubuntu-latest=-self-hosted", "--action-offline-mode", "--no-cache-server"),
            # Or act may skip the Linux job too, with those that it cannot run.
            *(("--matrix", "os:ubuntu-latest") if workflow.endswith("spawnlab.yml") else ()),
            *("--container-daemon-socket", "-", "--secret", "GITHUB_TOKEN=none"),
            *(f"--local-repository={full}={STAND_INS / name}" for full, name in used if name != "checkout"),
            *(f"--env={name}={value}" for name, value in variables.items()),
        ]
        path = os.pathsep.join([str(self.top / "bin"), str(STAND_INS / "bin"), "/usr/sbin:/usr/bin:/bin"])
        # act dials a public address to learn its own, so it gets a network with nothing but loopback.
        alone = ["unshare", "--net", "sh", "-c", 'ip link set lo up && exec "$@"', "sh"]
        return subprocess.run(
            [*alone, *command],
            cwd=self.folder,
            env={"PATH": path, "HOME": str(self.top / "home"), "LANG": "C.UTF-8"},
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
        )

    def outcomes(self, artifact):
        cells = json.loads((self.store / artifact / "results.json").read_bytes())["cells"]
        return sorted((cell["environment"]["name"], cell["outcome"]) for cell in cells)


@pytest.fixture
def hub(tmp_path, wheels):
    return Hub(tmp_path, wheels)


@pytest.fixture
def own(hub):
    """spawnlab's repository, with a matrix and a catalogue that need no network."""
    check_out(hub.folder)
    for scenario in hub.folder.glob("scenarios/*/*"):
        if scenario.name != "generator-arg":
            shutil.rmtree(scenario) if scenario.is_dir() else scenario.unlink()
    hub.write("scenarios/oven.yaml", "{package: oven==1.0, tags: [projects]}")
    for workflow in hub.folder.glob(".github/workflows/*.yml"):
        # act runs only what is for Linux, and this machine has one Python.
        text = re.sub(
            r' +- \{(environment: (?!linux-3.13|"local:3.11)|tag: projects, shard: 3).*\n',
            "",
            workflow.read_text(),
        )
        text = text.replace("local:3.11", "local").replace("[1, 2, 3, 4]", "[1, 2]").replace("}}/4", "}}/2")
        workflow.write_text(text)
    variants = {"main": {"source": SEES_ITS_OWN_VARIABLES}}
    hub.write("scenarios/variables.yaml", json.dumps({"title": "t", "variants": variants}))
    hub.write("matrix.yaml", TWO_LOCAL)
    return hub


def test_the_matrix_workflow_deploys_and_does_so_again_on_a_re_run(own):
    for attempt in (1, 2):
        done = own.act(".github/workflows/matrix.yml", attempt=attempt)
        assert done.returncode == 0, done.stdout
        each = ["fail"] * 2 + ["pass"] * 7
        catalogue = [(name, one) for name in ("one", "two") for one in each]
        assert own.outcomes(f"deployed-{attempt}") == [("local", "pass")] * 3 + catalogue
        assert (own.store / f"deployed-{attempt}/projects/oven/badge.svg").exists()


@pytest.mark.parametrize("has_base", [False, True])
def test_a_pull_request_is_compared_only_with_a_run_of_its_base(own, has_base):
    own.write("matrix.yaml", "environments: [{name: one, runner: local}]")
    if has_base:
        cell = {"scenario": "generator-arg", "variant": "broken", "start_method": "spawn", "outcome": "pass"}
        cells = [cell | {"environment": {"name": "one", "runner": "local"}}]
        (own.store / "base-report").mkdir()
        (own.store / "base-report/results.json").write_text(json.dumps({"format": 1, "cells": cells}))
    done = own.act(".github/workflows/matrix.yml", "pull_request")
    assert (done.returncode, "1 regression" in done.stdout) == (int(has_base), has_base), done.stdout
    assert ("run download" in (own.store / "gh.log").read_text()) == has_base
    assert own.outcomes("report") and not [*own.store.glob("github-pages*"), *own.store.glob("deployed*")]


def test_the_weekly_workflow_runs_the_newest_release_and_names_it(own):
    name = ".github/workflows/newest.yml"
    own.write("matrix.yaml", "environments: [{name: linux-3.13, runner: local}]")
    scenario = {"title": "t", "library": "pytest", "tags": ["libraries"], "requires": ["pytest==1.0"]}
    variants = {"main": {"source": SEES_ITS_OWN_VARIABLES}}
    own.write("scenarios/library.yaml", json.dumps(scenario | {"variants": variants}))
    cell = {"scenario": "library", "variant": "main", "start_method": "spawn", "outcome": "fail"}
    cell |= {"environment": {"name": "linux-3.13", "runner": "local"}, "packages": {"pytest": "1.0"}}
    (own.store / "base-report").mkdir()
    (own.store / "base-report/results.json").write_text(json.dumps({"format": 1, "cells": [cell]}))
    done = own.act(name, "workflow_dispatch")
    assert done.returncode == 0, done.stdout
    assert own.outcomes("newest") == [("linux-3.13", "pass")] * 6
    assert re.search(
        r"pytest 1.0 to [\d.]+: 1 cell changed \(fix\)", (own.store / "newest/summary.md").read_text()
    )


def test_inits_workflow_needs_an_address_and_fails_a_pull_request_only_for_what_is_new(hub, wheels):
    def with_tests(*calls):
        lines = [f"def test_{number}(): oven.{call}()" for number, call in enumerate(calls)]
        hub.write("test_oven.py", "\n".join(["import oven", *lines]))

    def annotations(done):
        return sorted(re.findall(r"::(error|warning) file=oven.py,line=(\d+),", done.stdout))

    hub.write("test_a.py", SEES_ITS_OWN_VARIABLES)
    hub.write("oven.py", TWO_FAULTS)
    hub.write("requirements-test.txt", "pytest\n")
    subprocess.run([sys.executable, "-m", "spawnlab", "init"], cwd=hub.folder, check=True)
    name = ".github/workflows/spawnlab.yml"
    stopped = hub.act(name)
    assert (
        stopped.returncode and "Set SPAWNLAB_SOURCE" in stopped.stdout and "pip install" not in stopped.stdout
    )
    address = next(wheels.glob("spawnlab-*.whl")).as_uri()
    hub.write(name, (hub.folder / name).read_text().replace('SOURCE: ""', f"SOURCE: spawnlab @ {address}"))
    done = hub.act(name)
    assert done.returncode == 0, done.stdout
    assert hub.outcomes("spawnlab-ubuntu-latest") == [("local", "pass")] * 3
    assert (hub.store / "cache.log").read_text().startswith("spawnlab-ubuntu-latest-")

    with_tests("known")
    done = hub.act(name)
    assert (done.returncode, annotations(done)) == (1, [("error", "3")]), done.stdout
    with_tests("known", "known")
    done = hub.act(name, "pull_request")
    assert (done.returncode, annotations(done)) == (0, [("warning", "3")]), done.stdout
    with_tests("known", "new")
    done = hub.act(name, "pull_request")
    assert (done.returncode, annotations(done)) == (1, [("error", "5"), ("warning", "3")]), done.stdout
    assert "oven.py:5" in (hub.store / "spawnlab-ubuntu-latest/summary.md").read_text()


def test_the_action_passes_good_code_and_fails_bad_code(own):
    own.write("good.py", SEES_ITS_OWN_VARIABLES)
    bad = {"command": "python3 scenarios/*/generator-arg/broken.py", "options": "--timeout 60\n"}
    steps = [
        {"uses": "actions/checkout@v7"},
        {"uses": "./runners/action", "with": {"command": "python3 good.py"}},
        {"run": 'cp -r reports/latest "$STAND_IN_STORE/good"'},
        {"uses": "./runners/action", "with": bad},
        {"if": "failure()", "run": 'cp -r reports/latest "$STAND_IN_STORE/bad"'},
    ]
    own.write(
        "use.yml", json.dumps({"on": "push", "jobs": {"a": {"runs-on": "ubuntu-latest", "steps": steps}}})
    )
    done = own.act("use.yml")
    assert done.returncode == 1 and (own.store / "bad/summary.md").exists(), done.stdout
    assert own.outcomes("good") == [("local", "pass")] * 3
    assert own.outcomes("bad") == [("local", "fail")] * 2 + [("local", "pass")]
