import json
import shlex
import sys
from urllib.parse import quote

import pytest
from support import SPAWN

import spawnlab
from spawnlab.results import secrets
from spawnlab.results.masking import masker

SECRET = "Zq81xk Vw07'pl\\Rt55é\"mNb3"


@pytest.fixture(autouse=True)
def nothing_learnt():
    with secrets.forgotten_afterwards():
        yield


def test_homes_and_variables():
    mask = masker({"HOME": "/root", "API_KEY": "abcdef123", "KEYBOARD": "qwerty", "USE_TOKEN": "true"})
    text = r"/root/a Z:\root\a C:\\Users\\me\\a /home/you/a /users/42/a /rootless /srv/root/a abcdef123 qwerty true"
    assert mask(text) == r"~/a ~\a ~\\a ~/a /users/42/a /rootless /srv/root/a *** qwerty true"


@pytest.mark.parametrize("before", ["a\\n", "\\t", "\\x00", "\x1b[1m", "\\x1b[1;31m", "file://", "cc -I"])
@pytest.mark.parametrize("home", ["/root", "/home/you", "C:\\\\Users\\\\me"])
def test_a_home_after_an_escape(before, home):
    assert masker({"HOME": "/root"})(f"{before}{home}/a") == f"{before}~/a"


@pytest.mark.parametrize(
    ("line", "shown"),
    [
        ("--password hunter22 x", "--password *** x"),
        ("--password abc abc", "--password *** abc"),
        ("--api-key=hunter22", "--api-key=***"),
        ("--db-pass 'two words'", "--db-pass '***'"),
        ("env TOKEN=hunter22 a.py", "env TOKEN=*** a.py"),
        ("db.password=hunter22", "db.password=***"),
        ("--env=GH_TOKEN=hunter22", "--env=GH_TOKEN=***"),
        ("pg://me:p@ss@db/x", "pg://me:***@db/x"),
        ("'https://h/x?token=hunter22&page=2'", "'https://h/x?token=***&page=2'"),
        ("sh -c 'run --token hunter22'", "sh -c 'run --token ***'"),
        ("-H 'Authorization: Bearer hunter22'", "-H 'Authorization: Bearer ***'"),
        ("https://hooks.slack.com/services/T0/B0/abcdef", "https://hooks.slack.com/***"),
        ("--max-tokens 512 --tokenizer bert-base --sort-key surname --password-file secret.txt", None),
        ("env TOKENIZERS_PARALLELISM=false run --no-auth tests/unit --with-token train.py", None),
    ],
)
def test_a_command_line(line, shown):
    secrets.learn_from(shlex.split(line))
    assert masker({})(shlex.join(shlex.split(line))) == (shown or line)


@pytest.mark.parametrize(
    "spell",
    [repr, ascii, json.dumps, shlex.quote, quote, lambda s: repr(s.encode()), lambda s: repr(repr(s))],
)
def test_every_spelling(spell):
    shown = masker({"TOKEN": SECRET})(spell(SECRET))
    assert "***" in shown and not any(part in shown for part in ("Zq81", "Vw07", "Rt55", "mNb3"))


@pytest.mark.parametrize("mark", ["...", "\n...\n", "\n[... 70 bytes left out ...]\n"])
def test_what_a_cut_leaves(mark):
    mask = masker({"TOKEN": SECRET})
    for size in range(4, len(SECRET)):
        assert mask(f"a{SECRET[:size]}{mark}{SECRET[-size:]}z").replace(" ", "") == f"a***{mark}***z".replace(
            " ", ""
        )


def test_a_webhook_whole_and_in_parts():
    mask = masker({"CHAT_WEBHOOK_URL": "https://chat.example.org/hooks/abcdefghijklmnop"})
    assert (
        mask("https://chat.example.org/hooks/abcdefghijklmnop, url: /hooks/abcdefghijklmnop")
        == "***, url: ***"
    )


def test_a_log_whose_message_is_cut_inside_a_secret(monkeypatch):
    monkeypatch.setenv("TOKEN", "Zq81xkVw07plRt55mNb3")
    log = "AttributeError: Can't pickle local object "
    (finding,) = spawnlab.explain(log + "x" * 459 + "Zq81xkVw07plRt55mNb3 and more\n").findings
    assert finding.message.endswith("x***...")


def test_no_output_of_a_check_has_a_secret_of_its_command(lab):
    lab.env["SPAWNLAB_DEBUG"] = "1"
    lab.write(
        "program.py", "import sys\nprint(sys.argv[2], sys.argv)\nraise ValueError('x' * 485 + sys.argv[2])"
    )
    words = ["--password", SECRET, "--api-key=Yy44kkLL", "pg://me:Uu99ooPP@db/x"]
    run = lab("check", *SPAWN, "--", sys.executable, "program.py", *words)
    assert run.status == 1
    typo = lab("check", "--api-key=Yy44kkLL", "--", "python")
    files = [file.read_text("utf-8") for file in lab.out.iterdir()]
    for text in [run.stdout, run.stderr, typo.stderr, json.dumps(run.cells), *files]:
        assert not any(part in text for part in ("Zq81", "mNb3", "Yy44", "Uu99"))


def test_a_home_folder_in_a_relative_path_is_masked():
    assert masker({"HOME": "/home/ann"})("../../home/ann/lib/a.py:3") == "../..~/lib/a.py:3"
