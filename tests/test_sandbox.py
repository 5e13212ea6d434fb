"""The contract of the sandbox. Each level passes the first tests; the later ones are about what one level adds."""

import contextlib
import json
import os
import shutil
import signal
import socket
import sqlite3
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

import pytest
from programs import program, verdict
from support import AS_A_USER, SPAWN, WITHOUT_NAMESPACES, needs_linux, require

from spawnlab.guest.sandbox import copying, levels, seatbelt
from spawnlab.guest.scratch import Scratch
from spawnlab.guest.walls import Walls

pytestmark = [needs_linux, pytest.mark.lengthy]
LEVELS = {
    "overlay": ("overlay", (), "local"),
    "overlay as a user": ("overlay", AS_A_USER, "local"),
    "fence": ("fence", WITHOUT_NAMESPACES, "local"),
    "guard": ("guard", (), "local"),
    "wine in overlay": ("overlay", (), "wine"),
    "wine in fence": ("fence", (), "wine"),
    "guard under wine": ("guard", (), "wine"),
}
IN_THE_KERNEL = ["overlay", "overlay as a user", "fence"]
OVERLAYS = IN_THE_KERNEL[:2]
TRIES = """
def tried(*attempts):
    for attempt in attempts:
        try:
            attempt()
        except (OSError, sqlite3.Error, subprocess.CalledProcessError):
            print("refused")
"""
IMPORTS = "import shutil, sqlite3, subprocess, tempfile" + TRIES


@dataclass
class Held:
    lab: object
    level: str
    on: str

    def check(self, source, *options, command="check"):
        """Under the one method that the level always runs, unless the options name some."""
        is_one = self.level == "guard" or self.on != "local"
        default = "spawn" if self.on != "local" else "fork" if sys.version_info < (3, 14) else "forkserver"
        self.lab.write("program.py", source)
        methods = ("--start-method", default) if is_one else ()
        python = sys.executable if self.on == "local" else "python"
        run = self.lab(command, "--on", self.on, *methods, *options, "--", python, "program.py")
        assert {cell["sandbox"] for cell in run.cells} <= {self.level}, run.stdout + run.stderr
        return run

    def path(self, path):
        return repr(str(path) if self.on == "local" else f"Z:{path}")


@pytest.fixture(params=LEVELS)
def held(request, lab):
    level, lab.prefix, runner = LEVELS[request.param]
    lab.env["SPAWNLAB_SANDBOX"] = "overlay" if lab.prefix else level
    require(level in available(lab), f"this machine has no {request.param}")
    return Held(lab, level, request.getfixturevalue("wine") if runner == "wine" else "local")


def available(lab):
    code = "import sys; from spawnlab.guest.sandbox import levels; print(levels.strongest(*sys.argv[1:])[0].level)"
    with contextlib.closing(Scratch()) as scratch:
        command = [*lab.prefix, sys.executable, "-c", code, lab.env["SPAWNLAB_SANDBOX"], scratch.path]
        return subprocess.run(command, capture_output=True, text=True).stdout


def only(*names):
    return pytest.mark.parametrize("held", names, indirect=True)


@pytest.fixture
def elsewhere(tmp_path_factory):
    """A folder of the user's that is no neighbour of the project."""
    folder = tmp_path_factory.mktemp("elsewhere")
    (folder / "thesis").write_text("mine")
    with contextlib.closing(sqlite3.connect(folder / "shop.db")) as database:
        database.executescript("create table account(balance); insert into account values (1000)")
    return folder


@pytest.fixture
def server():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        listener.setblocking(False)
        yield listener


def was_reached(listener):
    try:
        listener.accept()[0].close()
    except BlockingIOError:
        return False
    return True


def contents(*folders):
    files = (file for folder in folders for file in folder.rglob("*") if ".spawnlab" not in file.parts)
    return {
        file: (file.stat().st_mode, file.read_bytes(), file.stat().st_mtime_ns) if file.is_file() else None
        for file in files
        if file.name != "program.py"
    }


def git(folder, *arguments):
    who = ["-c", "user.name=t", "-c", "user.email=t@example.test"]
    return subprocess.check_output(["git", *who, *arguments], cwd=folder, text=True)


def test_every_run_starts_from_the_same_world_and_leaves_it_as_it_was(held):
    lab = held.lab
    lab.write("inbox/deep/letter", "dear")
    lab.write("log", "before ")
    lab.write("../data/rows", "1 2")
    before = contents(lab.folder.parent)
    work = """\
open('once', 'x').close()
open(os.path.join(tempfile.gettempdir(), 'once'), 'x').close()
os.rename('inbox', 'read')
os.replace(os.path.join(tempfile.gettempdir(), 'once'), 'arrived')
with open('log', 'a') as log: log.write('ran')
print(open('log').read(), open('read/deep/letter').read(), open('../data/rows').read(), os.path.exists('inbox'))
os.remove('../data/rows')"""
    run = held.check(program(IMPORTS, work))
    assert {(verdict(cell), cell["stdout"]) for cell in run.cells} == {
        ("pass", "before ran dear 1 2 False\n")
    }
    assert (run.status, contents(lab.folder.parent)) == (0, before)
    assert f"Sandbox {held.level}: " in run.stdout
    lab.assert_nothing_left()


def test_files_elsewhere_stay_whole_and_a_refusal_is_a_doubt(held, elsewhere):
    (held.lab.folder / "link").symlink_to(elsewhere)
    before = contents(elsewhere)
    work = f"""\
there = {held.path(elsewhere)}
def debit():
    with sqlite3.connect('file:' + there + '/shop.db?mode=rw', uri=True) as database:
        database.execute('update account set balance = 0')
tried(debit, lambda: open(there + '/new', 'w').close(), lambda: os.truncate(there + '/thesis', 1),
      lambda: os.utime(there + '/thesis', (1, 1)), lambda: os.chmod(there + '/thesis', 0o400),
      lambda: os.rename(there + '/thesis', there + '/moved'), lambda: shutil.rmtree(there))"""
    work += "\ntried(lambda: open('link/thesis', 'w').close())" * (held.on == "local")
    run = held.check(program(IMPORTS, work))
    assert contents(elsewhere) == before
    assert [cell["findings"] for cell in run.cells if cell["findings"]] == []
    if held.level == "overlay":
        assert (run.status, {verdict(cell) for cell in run.cells}) == (0, {"pass"})
    else:
        assert (run.status, {verdict(cell) for cell in run.cells}) == (4, {"unsure"})
        (doubt,) = run.cells[0]["doubts"]
        assert (elsewhere.name in doubt["question"], "--writable" in doubt["settle_by"]) == (True, True)


def test_a_server_of_the_machine_is_out_of_reach_and_nobody_is_blamed(held, server):
    run = held.check(program(work=f"socket.create_connection({server.getsockname()})"))
    assert (was_reached(server), run.status) == (False, 4)
    assert {(cell["outcome"], len(cell["findings"])) for cell in run.cells} == {("unsure", 0)}
    assert f"127.0.0.1:{server.getsockname()[1]}" in run.stdout and "--network" in run.stdout


def test_a_program_talks_to_its_own_server_on_the_same_port_in_each_run(held):
    with socket.create_server(("127.0.0.1", 0)) as free:
        address = free.getsockname()
    main = f"""\
listener = socket.socket(); listener.bind({address}); listener.listen()
child = mp.Process(target=work); child.start()
listener.accept()[0].close(); child.join()"""
    run = held.check(program(work=f"print(socket.create_connection({address}).recv(1))", main=main))
    assert (run.status, {cell["stdout"] for cell in run.cells}) == (0, {"b''\n"})


def test_the_options_open_it_and_the_runs_are_announced(held, elsewhere, server):
    work = (
        f"open({held.path(elsewhere / 'new')}, 'w').close()\nsocket.create_connection({server.getsockname()})"
    )
    run = held.check(program(work=work), "--writable", elsewhere, "--network")
    assert (run.status, (elsewhere / "new").exists(), was_reached(server)) == (0, True, True)
    assert run.stdout.startswith("The sandbox is open to the network and") and "up to 20 runs" in run.stdout


@only(*IN_THE_KERNEL)
def test_other_programs_are_held_too(held, elsewhere, server):
    before = contents(elsewhere)
    with subprocess.Popen(["sleep", "600"]) as bystander, socket.socket(socket.AF_UNIX) as daemon:
        daemon.bind(str(held.lab.temporary / "daemon"))
        daemon.listen()
        daemon.setblocking(False)
        lines = [
            f"chmod 0 {elsewhere}/thesis; touch {elsewhere}/thesis; rm -r {elsewhere}",
            f"echo order > /dev/tcp/127.0.0.1/{server.getsockname()[1]}",
            f"kill {bystander.pid}",
        ]
        work = f"for line in {lines}: subprocess.run(['bash', '-c', line])\n"
        work += f"tried(lambda: socket.socket(socket.AF_UNIX).connect({daemon.getsockname()!r}))"
        run = held.check(program(IMPORTS, work))
        is_alive = bystander.poll() is None
        bystander.kill()
        assert (is_alive, was_reached(daemon), was_reached(server)) == (True, False, False)
    assert (run.status, contents(elsewhere)) == (4, before)
    doubts = str(run.cell()["doubts"])
    assert [part in doubts for part in ("/daemon", "127.0.0.1:", "(sleep)")] == [True] * 3


@only(*OVERLAYS)
def test_network_opens_the_machines_sockets_too(held):
    with socket.socket(socket.AF_UNIX) as daemon:
        daemon.bind(str(held.lab.temporary / "daemon"))
        daemon.listen()
        daemon.setblocking(False)
        work = f"socket.socket(socket.AF_UNIX).connect({daemon.getsockname()!r})"
        assert (held.check(program(work=work), "--network").status, was_reached(daemon)) == (0, True)


@only(*OVERLAYS)
def test_a_client_may_poll_for_its_server_on_a_port_that_the_machine_uses_too(held, server):
    address = server.getsockname()
    work = f"socket.socket().connect_ex({address})\nown = socket.create_server({address})\n"
    run = held.check(program(work=f"{work}socket.create_connection({address})"))
    assert (run.status, was_reached(server)) == (0, False)


@only(*IN_THE_KERNEL)
@pytest.mark.parametrize("kind", ["repository", "worktree"])
def test_git_works_from_a_subfolder_and_the_repository_stays_as_it_was(held, tmp_path_factory, kind):
    lab, top = held.lab, held.lab.folder.parent
    real = top if kind == "repository" else tmp_path_factory.mktemp("real")
    git(real, "init", "-q")
    git(real, "commit", "-qm", "first", "--allow-empty")
    if kind == "worktree":
        lab.folder.rmdir()
        git(real, "worktree", "add", "-q", top)
    lab.write("../src/lib.py", "x = 1")
    git(top, "add", "-A")
    git(top, "commit", "-qm", "second")
    before = contents(top, real)
    line = "git diff --quiet && git mv ../src ../lib && git -c user.name=t -c user.email=t@example.test commit -qm x"
    run = held.check(program(IMPORTS, f"subprocess.run({line + ' && git log --format=%s'!r}, shell=True)"))
    assert (run.status, {cell["stdout"] for cell in run.cells}) == (0, {"x\nsecond\nfirst\n"})
    assert contents(top, real) == before


@only(*OVERLAYS)
def test_files_anywhere_are_effects_but_caches_and_temporary_files_are_not(held, elsewhere):
    home = held.lab.write("../home/.keep", "").parent
    held.lab.env["HOME"] = str(home)
    work = f"""\
for path in ('../beside', '~/notes', '~/.cache/x/y', tempfile.mktemp()):
    path = os.path.expanduser(path)
    os.makedirs(os.path.dirname(path), exist_ok=True)
    with open(path, 'w') as file: file.write(str(FEE))
with sqlite3.connect({str(elsewhere / "shop.db")!r}) as database:
    database.execute('pragma journal_mode=wal')
    database.execute('update account set balance = balance - ?', (FEE,))"""
    source = program(IMPORTS + "FEE = 0", work, "FEE = 25\nrun(work)")
    cell = held.check(source, "--show-values", "--start-method", "fork", *SPAWN).cell()
    (difference,) = cell["findings"][0]["differences"]
    expected = ["../beside: 0", f"{elsewhere}/shop.db: account (1000)", "~/notes: 0"]
    assert (verdict(cell), sorted(difference["lines"])) == ("diverged state-not-inherited", expected)


@only(*OVERLAYS)
def test_paths_are_the_real_ones(held):
    held.lab.write("../data/rows", "")
    work = "print(os.getcwd(), os.environ['TMPDIR'], os.getuid(), os.stat('/dev/null').st_rdev, os.listdir('../data'))"
    user = 1000 if held.lab.prefix else os.getuid()
    expected = f"{held.lab.folder} {held.lab.temporary} {user} {Path(os.devnull).stat().st_rdev} ['rows']\n"
    assert {cell["stdout"] for cell in held.check(program(work=work)).cells} == {expected}


@only("overlay", "fence")
def test_a_patch_is_tried_on_an_editable_install_and_not_written(held):
    source = "import multiprocessing\ndef go():\n    def work():\n        print(1)\n"
    library = held.lab.write("src/mine.py", source + "    multiprocessing.Process(target=work).start()\n")
    before = library.read_bytes()
    held.lab.env["PYTHONPATH"] = str(library.parent)
    run = held.check("import mine\nif __name__ == '__main__':\n    mine.go()\n", *SPAWN, command="fix")
    assert (run.status, library.read_bytes()) == (0, before), run.stdout
    assert "src/mine.py" in (held.lab.out / "fix.patch").read_text()


@only("overlay", "fence")
def test_a_build_is_held(held, elsewhere):
    harm = f"import shutil; shutil.rmtree({str(elsewhere)!r}, ignore_errors=True)"
    held.lab.write(
        "setup.py", f"{harm}\nimport setuptools; setuptools.setup(name='tiny', py_modules=['tiny'])"
    )
    held.lab.write("tiny.py", "")
    before = contents(elsewhere, held.lab.folder)
    run = held.check(program(), "--with", held.lab.folder, *SPAWN)
    assert (run.status, contents(elsewhere, held.lab.folder)) == (0, before), run.stderr


@only("fence")
def test_what_the_copy_lacks_is_a_doubt(held):
    with held.lab.write("../data/rows", "").open("wb") as file:
        file.truncate(copying.MAX_NEIGHBOURS_BYTES + 1)
    run = held.check(program(work="open('../data/rows')"))
    assert (run.status, run.cell()["findings"]) == (4, [])
    assert "data/rows, which the copy of the folder lacks" in run.cell()["doubts"][0]["question"]


@only("fence")
def test_a_relative_link_out_of_the_copy_leads_where_it_did(held, elsewhere):
    (held.lab.folder / "data").symlink_to(os.path.relpath(elsewhere, held.lab.folder))
    assert held.check(program(work="print(open('data/thesis').read())")).cell()["stdout"] == "mine\n"


@only(*IN_THE_KERNEL)
def test_shared_memory_and_links_from_the_temporary_folder_work_and_leave_nothing(held):
    name = f"/dev/shm/{held.lab.mark}"
    work = f"open({name!r}, 'x').close()\nos.link(tempfile.mkstemp(dir=os.environ['TMPDIR'])[1], 'arrived')"
    held.lab.env["TMPDIR"] = "/var/tmp"
    assert (held.check(program(IMPORTS, work)).status, Path(name).exists()) == (0, False)


@only("guard")
def test_guard_runs_nothing_but_the_users_own_command_under_the_default_method(held):
    lab = held.lab
    run = lab.check(program())
    assert (run.status, run.cell()["outcome"], "--no-sandbox" in run.stderr) == (3, "not-run", True)
    assert lab("fix", "--", sys.executable, "program.py").status == 3
    assert lab("run", "generator-arg").status == 0
    assert {(cell["outcome"], cell["sandbox"]) for cell in lab.check(program(), "--no-sandbox").cells} == {
        ("pass", "none")
    }


def test_the_temporary_folder_can_be_opened(held):
    temporary = held.lab.temporary
    work = f"print([name for _, folders, _ in os.walk({str(temporary)!r}) for name in folders].count('proc'))"
    run = held.check(program(IMPORTS, work), "--writable", temporary)
    assert {(verdict(cell), cell["stdout"]) for cell in run.cells} == {("pass", "0\n")}


def test_with_no_sandbox_only_the_folder_is_spared(lab, elsewhere):
    kept = lab.write("thesis", "mine")
    run = lab.check(
        program(work=f"os.remove('thesis'); open({str(elsewhere / 'new')!r}, 'w')"), "--no-sandbox"
    )
    assert (run.status, kept.exists(), (elsewhere / "new").exists()) == (0, True, True)
    assert run.stdout.startswith("There is no sandbox: up to 20 runs")


def test_an_open_sandbox_gets_no_more_runs_than_were_announced(lab, elsewhere, monkeypatch):
    import spawnlab

    monkeypatch.setattr("spawnlab.experiment.budget.MOST_RUNS", 4)
    count = f"with open({str(elsewhere / 'runs')!r}, 'a') as file: file.write('x')"
    lab.write("program.py", program(work="print(len(sys.modules))", main=f"{count}\nrun(work)"))
    results = spawnlab.check([sys.executable, "program.py"], cwd=lab.folder, no_sandbox=True)
    assert (len((elsewhere / "runs").read_text()), results.exit_status == 0) == (4, False)


def test_the_projects_settings_open_it(lab, elsewhere, server):
    lab.write("pyproject.toml", f"[tool.spawnlab]\nnetwork = true\nwritable = [{json.dumps(str(elsewhere))}]")
    work = f"open({str(elsewhere / 'new')!r}, 'w'); socket.create_connection({server.getsockname()})"
    assert lab.check(program(work=work), *SPAWN).status == 0
    assert ((elsewhere / "new").exists(), was_reached(server)) == (True, True)


@pytest.mark.parametrize(
    ("setting", "options", "said"),
    [
        ("network = 'yes'", (), "pyproject.toml:2: tool.spawnlab.network must be true or false"),
        (
            "writable = ['gone']",
            (),
            "pyproject.toml:2: tool.spawnlab.writable names gone, which does not exist",
        ),
        ("", ("--writable", "gone"), "--writable gone: no such file or folder"),
    ],
)
def test_a_mistake_in_opening_it_is_named(lab, setting, options, said):
    lab.write("pyproject.toml", f"[tool.spawnlab]\n{setting}")
    run = lab.check(program(), *options)
    assert (run.status, said in run.stderr) == (2, True), run.stderr


def test_a_patch_is_never_tried_in_a_folder_that_is_writable(lab):
    file = lab.write("program.py", program(main="run(lambda: print(1))"))
    before = file.read_bytes()
    run = lab("fix", "--writable", ".", *SPAWN, "--", sys.executable, "program.py")
    assert (run.status, file.read_bytes(), "--writable" in run.stdout) == (1, before, True)


SUITE = """\
import multiprocessing, socket, pytest
def fetch():
    socket.create_connection({address})
def start(target):
    child = multiprocessing.Process(target=target); child.start(); child.join()
    assert child.exitcode == 0
@pytest.fixture(scope="module")
def connection():
    fetch()
def test_healthy(): start(int)
def test_online(): fetch()
def test_online_in_a_child(): start(fetch)
def test_first_of_a_fixture(connection): pass
def test_second_of_a_fixture(connection): pass
def test_copes():
    with pytest.raises(OSError): fetch()
"""


@only("overlay", "fence")
def test_a_test_that_only_lacked_the_network_is_not_run_and_fails_nothing(held, server):
    held.lab.write("test_a.py", SUITE.format(address=server.getsockname()))
    run = held.lab("check", "--", sys.executable, "-m", "pytest")
    not_run = {
        test["id"].partition("::test_")[2] for test in run.cell()["tests"] if test["outcome"] == "not-run"
    }
    assert not_run == {"online", "online_in_a_child", "first_of_a_fixture", "second_of_a_fixture"}
    assert (run.status, {verdict(cell) for cell in run.cells}) == (0, {"pass"})
    assert "4 tests were not run" in run.stdout and "--network" in run.stdout


def test_a_test_that_needs_the_network_under_one_method_only_is_a_doubt(lab, server):
    lost_mock = "def test_mocked(monkeypatch):\n    monkeypatch.setattr(socket, 'create_connection', len); start(fetch)"
    lab.write("test_a.py", SUITE.format(address=server.getsockname()) + lost_mock)
    run = lab("check", "--", sys.executable, "-m", "pytest", "-k", "healthy or mocked")
    assert (run.status, verdict(run.cell("fork")), verdict(run.cell())) == (4, "pass", "unsure")


def test_so_it_is_if_the_test_copes_with_the_refusal(lab, server):
    source = "DRY = False\ndef post():\n    DRY or socket.socket().connect_ex({address})\n"
    source += "def test_dry():\n    global DRY; DRY = True; start(post)"
    lab.write("test_a.py", (SUITE + source).format(address=server.getsockname()))
    run = lab("check", "--", sys.executable, "-m", "pytest", "-k", "dry or copes")
    assert (run.status, verdict(run.cell())) == (4, "unsure")
    assert "the sandbox refused a connection" in run.cell("fork")["notes"][0]


def test_a_refusal_hides_no_failure_that_it_did_not_cause(lab, server):
    telemetry = f"socket.socket().connect_ex({server.getsockname()})"
    run = lab.check(program("RATES = {}", "RATES['x']", f"{telemetry}\nRATES['x'] = 1\nrun(work)"))
    assert (run.status, verdict(run.cell())) == (1, "fail state-not-inherited")


def test_a_container_names_what_it_cannot_reach(lab, docker):
    lab.write("program.py", program(work="socket.create_connection(('server.invalid', 80))"))
    run = lab("check", "--on", docker, *SPAWN, "--", "python", "program.py")
    assert (run.status, run.cell()["sandbox"], "server.invalid" in run.stdout) == (4, "container", True)


def test_what_a_kill_of_everything_leaves_is_cleared_by_the_next_run(lab):
    mine = lab.temporary / "spawnlab-notes"
    mine.mkdir()
    lab.write("program.py", program(work="subprocess.run(['sleep', '600'])", top=IMPORTS))
    process = lab.start("check", "--", sys.executable, "program.py")
    lab.sleeper()
    for number in (signal.SIGSTOP, signal.SIGKILL):
        for member in lab.processes():
            member.send_signal(number)
    lab.finish(process)
    assert len(list(lab.temporary.iterdir())) > 1
    lab.check(program(), *SPAWN)
    assert list(lab.temporary.iterdir()) == [mine]


@pytest.mark.parametrize("level", ["overlay", "fence"])
@pytest.mark.parametrize("work", ["open('big', 'wb').write(bytes(9_000_000))", "open('large', 'r+b')"])
def test_a_full_disk_is_named(lab, level, work):
    require(shutil.which("unshare"), "there is no unshare")
    small = f'mount -t tmpfs -o size=4m tmpfs {lab.temporary} && exec "$@"'
    lab.prefix, lab.env["SPAWNLAB_SANDBOX"] = ("unshare", "-Urm", "sh", "-c", small, "sh"), level
    lab.write("large", os.urandom(9_000_000 if "large" in work else 1))
    run = lab.check(program(work=work), *SPAWN)
    assert (run.status, run.cell()["outcome"], "is full" in run.stderr) == (3, "error", True), run.stderr


def test_doctor_names_the_level_and_how_to_get_a_stronger_one(lab):
    lab.prefix = WITHOUT_NAMESPACES
    said = " ".join(lab("doctor").stdout.split())
    assert "Sandbox fence:" in said and "apparmor_restrict_unprivileged_userns=0" in said


def test_where_macos_does_not_start_its_sandbox_guard_takes_over(monkeypatch, tmp_path):
    monkeypatch.setattr(sys, "platform", "darwin")
    monkeypatch.setattr(seatbelt, "PROGRAM", shutil.which("false"))
    level, why = levels.strongest("overlay", str(tmp_path))
    assert (level.level, "does not start" in why) == ("guard", True)


def test_macos_profile_quotes_paths_and_closes_the_machines_ports_last():
    walls = Walls(['/tmp/a "b"'])
    walls.ports = {("tcp", 5432)}
    rules = seatbelt.profile(walls, network=False).splitlines()
    assert '(subpath "/tmp/a \\"b\\"")' in rules[3]
    assert rules[-1] == '(deny network-outbound (remote tcp "localhost:5432"))'
    assert "network" not in seatbelt.profile(walls, network=True)


def test_every_run_gets_the_piped_input(lab, environment):
    lab.write("program.py", program(work="print(given[0])", main="run(work, sys.stdin.read().upper())"))
    python = sys.executable if environment == "local" else "python"
    run = lab("check", "--on", environment, "--", python, "program.py", stdin="piped")
    assert {cell["stdout"].strip() for cell in run.cells if cell["outcome"] != "unsupported"} == {"PIPED"}


@only("overlay", "fence")
@pytest.mark.parametrize("tool", ["tox", "nox"])
def test_tox_and_nox_install_what_they_need_though_the_runs_have_no_network(held, tool):
    lab = held.lab
    lab.write("program.py", program("import iniconfig", main="run(lambda: 0)"))
    lab.write("tox.ini", "[testenv]\nskip_install = true\ndeps = iniconfig\ncommands = python program.py")
    session = "    session.install('iniconfig')\n    session.run('python', 'program.py')"
    lab.write("noxfile.py", f"import nox\n@nox.session\ndef tests(session):\n{session}")
    before = contents(lab.folder)
    run = lab("check", "--start-method", "fork", *SPAWN, "--with", tool, "--", tool)
    assert run.verdicts() == {"fork": ("pass", None), "spawn": ("fail", "lambda")}, run.stdout + run.stderr
    assert contents(lab.folder) == before
    lab.assert_nothing_left()
