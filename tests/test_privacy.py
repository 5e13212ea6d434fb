"""What the program never printed is on the terminal, and in no file."""

import signal
import sys

import pytest
from programs import inherited, program
from support import SPAWN, make_cell, needs_fork, needs_linux

import spawnlab
from spawnlab.config import allow_list
from spawnlab.model import Culprit, Difference, Finding, Inherited, Location, Results, Role, ScenarioInfo
from spawnlab.results.withholding import Withholder

AT = Location("app.py", 2, source="rate = RATES[name]")
CUSTOMER = "one@example.test"


def written(lab):
    return {file.name: file.read_text() for file in lab.out.rglob("*") if file.is_file()}


def files_with(lab, *texts):
    return [name for name, content in written(lab).items() if any(text in content for text in texts)]


@pytest.fixture
def withheld(tmp_path):
    (tmp_path / "app.py").write_text("MODE, LIMIT = 'strict', 250000\nUSER = dict(age=1)\n")

    def finding(printed="", signature="state-not-inherited", location=AT, **fields):
        cell = make_cell(
            stdout=printed, findings=(Finding(signature, Role.CAUSE, location=location, **fields),)
        )
        return Withholder(tmp_path).without_values(cell).findings[0]

    return finding


@pytest.mark.parametrize(
    ("value", "shown"),
    [
        *(
            (same, same)
            for same in ("None", "True", "25", "-0.25", "250000", "'strict'", "''", "[]", "not set")
        ),
        *((same, same) for same in ("{'strict': [1, None]}", "'printed'", "<Queue>", "function app.work")),
        ("'Hunter2'", "<str of length 7>"),
        ("b'\\x00key'", "<bytes of length 4>"),
        ("'cut short...", "<str of length 12>"),
        ("123456789", "<int>"),
        ("datetime.date(1984, 7, 23)", "<datetime.date of 3 items>"),
        ("SimpleNamespace(alice=1)", "<SimpleNamespace>"),
        ("52.520008", "<float>"),
        ("('admin', \"it's, mine\")", "<tuple of 2 items>"),
        ("{'a': {'b': 'c', 'd': 'e'}}", "<dict of 1 item>"),
        ("['a', 'b', ... 90 in all #0badf00d]", "<list of 90 items>"),
        ("bytearray([104, 117, 110, 116, 101])", "<bytearray>"),
        ("PosixPath('/srv/patients')", "<PosixPath>"),
        ("<str of length 90000 #0badf00d>", "<str of length 90000>"),
        ("the file 'patients.csv' at byte 12", "the file <str of length 12> at byte 12"),
    ],
)
def test_a_value_gets_its_type_and_size(withheld, value, shown):
    (thing,) = withheld("printed", inherited=(Inherited("X", value, value),)).inherited
    assert (thing.parent, thing.child) == (shown, shown)


def test_keys_results_and_contents_are_values_too(withheld):
    lines = {"files": f"out.csv: {CUSTOMER},3", "tasks": f"work() returned {CUSTOMER!r}"}
    finding = withheld(
        message=f"written again by a child: {lines['files']}",
        inherited=(Inherited(f"USERS[{CUSTOMER!r}]['age']", "1", "2"), Inherited("USERS['alice']", "1", "2")),
        culprits=(Culprit(f"args[0][{CUSTOMER!r}].lock", "lock"),),
        differences=tuple(
            Difference(name, "spawn", (line,), "fork", (line,)) for name, line in lines.items()
        ),
    )
    assert CUSTOMER not in repr(finding) and "alice" not in repr(finding)
    assert finding.inherited[0].name == "USERS[<str of length 16>]['age']"


@pytest.mark.parametrize(
    ("kind", "source", "message", "shown"),
    [
        ("KeyError", AT.source, "'alice'", "<str of length 5>"),
        ("AttributeError", AT.source, *["'NoneType' object has no attribute 'get'"] * 2),
        ("ValueError", "raise ValueError(f'bad {row}')", "bad alice", "<a message of 9 characters>"),
        ("UniqueViolation", AT.source, "(name)=(alice)", "<a message of 14 characters>"),
    ],
)
def test_an_error_that_was_never_printed_keeps_its_data_to_itself(withheld, kind, source, message, shown):
    location = Location("app.py", 2, source=source)
    assert withheld("", "ordinary-error", location, error_type=kind, message=message).message == shown


@pytest.mark.parametrize(
    ("command", "shown"),
    [
        (
            "python app.py -u root -pHunter2 --to=Hunter2 Hunter2 -vv",
            "python app.py -u *** -p*** --to=*** *** -vv",
        ),
        ("python -m pytest t.py::test_a -m Hunter2", "python -m pytest t.py::test_a -m ***"),
        ("sh -c 'app Hunter2'", "sh -c ***"),
    ],
)
def test_a_bug_report_has_no_value_of_an_argument(tmp_path, command, shown):
    cell = make_cell(rerun=f"spawnlab check --on local -- {command}")
    public = Withholder(tmp_path).without_output(Results((cell,), (ScenarioInfo("check", command),)))
    assert (public.scenarios[0].title, public.cells[0].rerun) == (
        shown,
        f"spawnlab check --on local -- {shown}",
    )


@needs_fork
def test_lost_values_are_on_the_terminal_and_in_files_only_if_asked_for(lab):
    lab.write("customers", CUSTOMER)
    work = "print('hello', len(WHO) * 1111)\nwith open('letter', 'w') as file: file.write(WHO)"
    source = program("WHO = ''", work, "WHO = open('customers').read()\nrun(work)")
    run = lab.check(source, "--start-method", "fork", *SPAWN)
    assert (run.status, CUSTOMER in run.stdout, files_with(lab, CUSTOMER)) == (1, True, [])
    assert inherited(run.cell()["findings"])["WHO"]["parent"] == "<str of length 16>"
    lab.check(source, "--start-method", "fork", *SPAWN, "--show-values")
    assert {"results.json", "index.html"} <= set(files_with(lab, CUSTOMER))
    assert "issue.md" not in files_with(lab, "17776") != []


def test_secrets_of_dotenv_are_masked(lab):
    secrets = ["tok-words-only", "paykey_51Habcdefgh", "Hunter2pg"]
    lines = "export API_TOKEN='{}' # ours\r\nSTRIPE={}\r\nPG=host=db password={}\r\nMODE=production\r\n"
    lab.write(".env", lines.format(*secrets).encode("utf-8-sig"))
    run = lab.check(program(work=f"print(*{secrets}, 'production')"), *SPAWN)
    assert run.cell()["stdout"] == "*** *** *** production\n"


def test_secrets_are_not_remembered_between_calls(lab):
    lab.write("program.py", program(work="print('ordinary')"))
    command = [sys.executable, "program.py"]
    printed = [
        spawnlab.check(words, cwd=lab.folder, start_methods=["spawn"]).cells[0].stdout
        for words in ([*command, "--password", "ordinary"], command)
    ]
    assert printed == ["***\n", "ordinary\n"]


def test_findings_txt_has_no_control_character_and_allows_its_findings(tmp_path):
    finding = Finding("lock", Role.CAUSE, test="t.py::test[\x1b]0;x\x07\t\n::error::]")
    text = allow_list.text_of([finding])
    assert text.removesuffix("\n").isprintable()
    for stored in (text, "lock t.py::test[\x1b]0;x\x07\t ::error::] @ #1"):
        (tmp_path / "findings.txt").write_text(stored)
        assert allow_list.read_allow_list(tmp_path / "findings.txt", ["lock"]).allows(finding)


NEEDS_ITS_INPUT = """\
import multiprocessing, sys
def work(*given):
    pass
if __name__ == "__main__":
    rows = {name: open(name) for name in sys.argv[1:2]}
    multiprocessing.Process(target=work, args=(rows[sys.argv[1]], sys.argv[3])).start()
"""


@needs_fork
@pytest.mark.lengthy
def test_a_reproduction_holds_no_data_and_no_argument(lab):
    lab.write("customers.csv", CUSTOMER)
    lab.write("notes.txt", CUSTOMER)
    lab.write("program.py", NEEDS_ITS_INPUT)
    methods = ("--start-method", "fork", *SPAWN)
    run = lab("reduce", *methods, "--", sys.executable, "program.py", "customers.csv", "-p", "Hunter2")
    assert (run.status, files_with(lab, CUSTOMER, "Hunter2")) == (0, []), run.stdout
    assert "broken.py" in written(lab) and "notes.txt" not in written(lab)


@needs_fork
@pytest.mark.lengthy
def test_a_data_file_that_is_needed_keeps_only_what_the_failure_needs(lab):
    lab.write("settings.json", f'{{"kind": "RLock", "password": "Hunter2pw", "owner": "{CUSTOMER}"}}')
    main = "run(work, getattr(threading, json.load(open('settings.json'))['kind'])())"
    lab.write("program.py", program("import json", main=main))
    run = lab("reduce", "--start-method", "fork", *SPAWN, "--", sys.executable, "program.py")
    assert (run.status, files_with(lab, "Hunter2pw", "example")) == (0, []), run.stdout


@needs_fork
def test_a_bug_report_has_no_value_that_the_program_printed(lab):
    lab.write("customers", CUSTOMER)
    main = "WHO = open('customers').read()\nprint(WHO)\nrun(work)"
    lab.check(program("WHO = ''", "assert WHO", main), "--start-method", "fork", *SPAWN)
    assert "results.json" in files_with(lab, CUSTOMER) and "issue.md" not in files_with(lab, CUSTOMER)


def test_the_arguments_of_a_subprocess_are_values_too(tmp_path):
    cell = Withholder(tmp_path).without_values(make_cell(unobserved=(f"python -I tool.py {CUSTOMER}",)))
    assert cell.unobserved == ("python -I tool.py ***",)


@needs_linux
def test_a_reproduction_holds_no_data_after_ctrl_c(lab):
    for name in ("customers.csv", ".ssh/key", "private.py"):
        lab.write(name, repr(CUSTOMER))
    lab.write("program.py", NEEDS_ITS_INPUT)
    process = lab.start("reduce", "--", sys.executable, "program.py", "customers.csv", "-p", "Hunter2")
    next(line for line in process.stdout if "variant;" in line)
    process.send_signal(signal.SIGINT)
    assert (lab.finish(process).status, files_with(lab, CUSTOMER, "Hunter2")) == (130, [])
