import hashlib
import signal
import socket

import pytest
from support import IMAGE, SPAWN, STARTS_A_CHILD, eventually

from spawnlab.runners.container import LABEL

pytestmark = pytest.mark.lengthy


@pytest.fixture
def derive(engine, lab):
    """Makes an image of this test's own, so that its containers can be told from any others."""
    made = []

    def make(shell="true"):
        container = engine.create_container(IMAGE, ["sh", "-c", shell])
        engine.start(container)
        engine.wait(container)
        made.append(f"spawnlab-test:{lab.mark}")
        engine.commit(container, "spawnlab-test", lab.mark)
        engine.remove_container(container)
        return made[-1]

    yield make
    for image in made:
        engine.remove_image(image, force=True)


def containers(engine, image):
    return engine.containers(all=True, filters={"ancestor": image, "label": LABEL})


def start_waiting(lab, engine, image):
    lab.scenario("import time; time.sleep(600)", "a-waits", timeout=600)
    process = lab.start("run", "--on", f"docker:{image}", "--jobs", 1, *SPAWN)

    def is_running_the_cell():
        running = [one for one in containers(engine, image) if one["State"] == "running"]
        return running and "main.py" in str(engine.top(running[0])) and running

    (container,) = eventually(is_running_the_cell)
    return process, container


@pytest.mark.parametrize("number", ["SIGINT", "SIGKILL"])
def test_the_container_is_limited_and_goes_with_spawnlab(lab, engine, derive, number):
    image = derive()
    process, container = start_waiting(lab, engine, image)
    limits = engine.inspect_container(container)["HostConfig"]
    assert (limits["Init"], limits["NetworkMode"], limits["PidsLimit"], limits["Binds"]) == (
        True,
        "none",
        2048,
        None,
    )
    process.send_signal(getattr(signal, number))
    assert lab.finish(process).status == (130 if number == "SIGINT" else -9)
    eventually(lambda: not containers(engine, image), seconds=0 if number == "SIGINT" else 30)


def test_a_container_that_dies_costs_only_the_cell_under_way(lab, engine, derive):
    image = derive()
    lab.scenario(STARTS_A_CHILD, "b-comes-later")
    process, container = start_waiting(lab, engine, image)
    engine.kill(container)
    run = lab.finish(process)
    assert (run.status, [cell["outcome"] for cell in run.cells]) == (3, ["error", "pass"])
    assert containers(engine, image) == []


def test_one_container_serves_all_cells(lab, docker):
    lab.scenario(STARTS_A_CHILD + "    import socket, sys; print(socket.gethostname(), file=sys.stderr)")
    run = lab("run", "--on", docker)
    assert (run.status, len({cell["stderr"] for cell in run.cells})) == (0, 1)


@pytest.mark.parametrize("size", [256, 256_000], ids=["enclosed in the request", "copied in"])
def test_files_arrive_whole_and_executable(lab, docker, size):
    lab.write("scenarios/a/scenario.yaml", "title: t\nvariants: {a: {command: [./sum.sh]}}")
    lab.write("scenarios/a/sum.sh", "#!/bin/sh\nsha256sum data/é.bin").chmod(0o755)
    data = lab.write("scenarios/a/data/é.bin", bytes(range(256)) * (size // 256)).read_bytes()
    assert lab("run", "--on", docker, *SPAWN).cell()["stdout"].split()[0] == hashlib.sha256(data).hexdigest()


def test_an_image_with_only_python(lab, derive):
    image = derive(
        'ln -sf "$(readlink -f "$(command -v python3)")" /usr/bin/python; rm "$(command -v python3)"'
    )
    lab.scenario(STARTS_A_CHILD)
    assert lab("run", "--on", f"docker:{image}").status == 0


def test_an_image_with_no_python(lab, engine, derive):
    image = derive("rm -f /usr/bin/python* /usr/local/bin/python*")
    lab.scenario(STARTS_A_CHILD)
    run = lab("run", "--on", f"docker:{image}")
    assert (run.status, "neither python3 nor python" in run.stderr, containers(engine, image)) == (
        3,
        True,
        [],
    )


@pytest.mark.parametrize("fault", ["stopped engine", "missing image"])
def test_one_line_says_what_is_missing_and_other_results_are_kept(lab, engine, fault):
    if fault == "stopped engine":
        lab.env["DOCKER_HOST"] = f"unix://{lab.temporary}/stopped.sock"
    lab.scenario(STARTS_A_CHILD)
    with socket.socket() as registry:  # bound but not listening, so the pull is refused
        registry.bind(("127.0.0.1", 0))
        run = lab(
            "run", "--on", f"docker:127.0.0.1:{registry.getsockname()[1]}/none:1", "--on", "local", *SPAWN
        )
    assert (run.status, [cell["outcome"] for cell in run.cells], run.stderr.count("\n")) == (
        3,
        ["not-run", "pass"],
        1,
    )
    assert ("no Docker engine answers" if fault == "stopped engine" else "could not be pulled") in run.stderr
