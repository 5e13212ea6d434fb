"""Every run of `check` starts from the same world, and the user's folder gets one run's changes."""

import sys

from programs import program, verdict
from support import needs_fork, needs_linux

from spawnlab.project import snapshot

pytestmark = needs_fork


def test_what_one_run_leaves_is_there_afterwards(lab):
    lab.write("inbox/letter", "dear")
    lab.write("log", "before\n")
    run = lab.check(
        program(work="open('once', 'x')\nos.rename('inbox/letter', 'read')\nopen('log', 'a').write('ran')")
    )
    assert (run.status, {verdict(cell) for cell in run.cells}) == (0, {"pass"})
    assert [(lab.folder / name).read_text() for name in ("once", "read", "log")] == [
        "",
        "dear",
        "before\nran",
    ]
    assert list((lab.folder / "inbox").iterdir()) == []
    lab.assert_nothing_left()


def test_forks_leftovers_do_not_hide_a_crash(lab):
    run = lab.check(program(main="os.path.exists('cache') or run(lambda: os.mkdir('cache'))\nrun(work)"))
    assert verdict(run.cell()) == "fail lambda"


def test_a_later_run_that_deletes_does_not_reach_the_users_files(lab):
    kept = lab.write("thesis", "mine")
    run = lab.check(program("DRY = False", "DRY or os.remove('thesis')", "DRY = True\nrun(work)"))
    assert (verdict(run.cell()), kept.read_text()) == ("diverged state-not-inherited", "mine")


def test_a_relative_path_out_of_the_folder_still_leads_there(lab):
    lab.write("../data/rows", "1 2")
    assert lab.check(program(work="print(open('../data/rows').read())")).status == 0


@needs_linux
def test_a_large_file_is_copied_only_for_a_run_that_writes_to_it(lab):
    size = snapshot.MAX_COPIED_BYTES + 1
    for name in ("read", "written"):
        with (lab.folder / name).open("wb") as file:
            file.truncate(size)
    work = "open('written', 'ab').write(b'x')\nprint(os.stat('read').st_ino, os.stat('written').st_size)"
    run = lab.check(program(work=work))
    assert {cell["stdout"] for cell in run.cells} == {f"{(lab.folder / 'read').stat().st_ino} {size + 1}\n"}
    assert (run.status, (lab.folder / "written").stat().st_size) == (0, size + 1)


def test_every_run_gets_the_piped_input(lab, environment):
    lab.write("program.py", program(work="print(given[0])", main="run(work, sys.stdin.read().upper())"))
    python = sys.executable if environment == "local" else "python"
    run = lab("check", "--on", environment, "--", python, "program.py", stdin="piped")
    assert {cell["stdout"].strip() for cell in run.cells if cell["outcome"] != "unsupported"} == {"PIPED"}


def test_the_users_temporary_folder_is_not_hidden(lab):
    run = lab.check(program(work="print(os.environ['TMPDIR'])"))
    assert {cell["stdout"].strip() for cell in run.cells} == {str(lab.temporary)}
