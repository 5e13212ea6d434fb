"""What other engines and systems do differently, acted out on this one. verification/ has the real ones."""

import json
import os
import subprocess
import sys

import pytest
from support import STARTS_A_CHILD, needs_linux
from uv import find_uv_bin

import spawnlab
from spawnlab.errors import UnavailableError
from spawnlab.execution import wire
from spawnlab.guest import protocol
from spawnlab.guest.supervisor.ledger import Ledger
from spawnlab.guest.supervisor.places import source_lines
from spawnlab.runners import container, scripts
from spawnlab.runners.base import GUEST, SUPERVISOR_OPTIONS
from spawnlab.runners.engine_stream import EngineStream

pytestmark = pytest.mark.lengthy


def test_an_engine_with_no_top_keeps_its_container(lab, docker, engine, monkeypatch):
    monkeypatch.delattr("docker.api.container.ContainerApiMixin.top")
    lab.scenario(STARTS_A_CHILD + "    import socket, sys; print(socket.gethostname(), file=sys.stderr)")
    cells = spawnlab.run(cwd=lab.folder, on=[docker], jobs=3).cells
    assert ({cell.outcome for cell in cells}, len({cell.stderr for cell in cells})) == ({"pass"}, 1)


@pytest.mark.parametrize(
    ("said", "greets"), [(b"", False), (wire.to_line(protocol.Opening(sandbox="none")), True)]
)
def test_the_guest_greets_only_once_it_is_spoken_to(said, greets):
    command = [sys.executable, *SUPERVISOR_OPTIONS, GUEST / "supervise.py"]
    assert (b"Greeting" in subprocess.run(command, input=said, capture_output=True).stdout) == greets


class NamedPipe:
    """As the SDK's NpipeSocket behaves."""

    is_closed = False

    def settimeout(self, _):
        pass

    def sendall(self, _):
        if self.is_closed:
            raise RuntimeError("Can not reuse socket after connection was closed.")

    def shutdown(self, _):
        self.sendall(b"")
        self.close()

    def close(self):
        self.is_closed = True


def test_a_named_pipe_may_be_closed_twice():
    stream = EngineStream(NamedPipe())
    stream.close()
    stream.close()
    with pytest.raises(BrokenPipeError):
        stream.send(b"\n")


def test_ssh_without_paramiko_says_so(monkeypatch):
    monkeypatch.delattr("docker.api.client.SSHHTTPAdapter", raising=False)
    monkeypatch.setenv("DOCKER_HOST", "ssh://nobody@127.0.0.1:1")  # with no adapter, nothing is dialled
    with pytest.raises(UnavailableError, match="pip install paramiko"):
        container.connect()


@needs_linux
def test_a_windows_hosts_launcher_becomes_a_script(lab):
    lab.write("bin/tool.exe", b"MZ")
    lab.write("tool.py", "class App:\n    def main():\n        return 7")
    lab.write("tool-1.dist-info/entry_points.txt", "[console_scripts]\ntool = tool:App.main")
    scripts.point_at(sys.executable, lab.folder)
    (script,) = lab.folder.glob("bin/*")
    assert subprocess.run([script], env=os.environ | {"PYTHONPATH": str(lab.folder)}).returncode == 7


def test_a_process_behind_a_launcher_goes_by_the_launchers_id(tmp_path):
    hello = protocol.Hello(pid=2, python="3.12.1", encoding="utf-8")
    events = [
        hello,
        protocol.Relaunched(pid=2, launcher=1),
        protocol.Running(pid=2),
        hello,
        protocol.Running(pid=2),
    ]
    (tmp_path / "events").write_text(
        "".join(json.dumps(one, default=protocol.to_json) + "\n" for one in events)
    )
    ledger = Ledger(str(tmp_path))
    ledger.read()
    assert sorted(one.pid for one in ledger.events() if isinstance(one, protocol.Running)) == [1, 2]


def test_an_extension_module_has_no_source(lab):
    assert source_lines(str(lab.write("native.pyd", b"MZ\x90\x00"))) == []


@pytest.mark.skipif(sys.version_info >= (3, 14), reason="pytest 6 does not run on it")
def test_pytest_6_collects_and_runs_scenarios(lab):
    install = [find_uv_bin(), "pip", "install", "-q", "--python", sys.executable, "--target", lab.temporary]
    subprocess.run([*install, "pytest==6.2.5"], check=True)
    lab.scenario(STARTS_A_CHILD)
    lab.scenario("raise KeyError", "fails")
    lab.write("pytest.ini", "[pytest]\nspawnlab_scenarios = scenarios")
    env = lab.env | {"PYTHONPATH": str(lab.temporary), "PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1"}
    command = [sys.executable, "-m", "pytest", "-p", "spawnlab.pytest_plugin", "-k", "main-spawn"]
    said = subprocess.run(command, cwd=lab.folder, env=env, capture_output=True, text=True).stdout
    assert "pytest-6.2.5" in said and "1 failed, 1 passed" in said, said
