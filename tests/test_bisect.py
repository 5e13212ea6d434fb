"""`bisect`, against a real index on loopback and a folder of wheels that are built here."""

import base64
import json
import math
import sys
import threading
import zipfile
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import SPAWN, STARTS_A_CHILD, make_cell

from spawnlab.bisecting.judging import judge, without_hollow_passes
from spawnlab.bisecting.search import BLIND_TRIES, Search, boundary
from spawnlab.bisecting.subjects import PythonVersions, Setting
from spawnlab.cli import main
from spawnlab.errors import ExitStatus, HarnessError
from spawnlab.model import Finding, Results, Role, TestOutcome, TestResult
from spawnlab.results.bisection import Side
from spawnlab.runners.index_settings import IndexSettings, index_settings
from spawnlab.runners.releases import releases

STARTS = "from multiprocessing import Process\ndef bake(): p = Process(target={}); p.start(); p.join()"
WORKS, BREAKS, SERIAL, NO_API = STARTS.format("int"), STARTS.format("lambda: 0"), "def bake(): pass", ""
OPENED = ["--no-sandbox"] * (sys.platform == "win32")  # its only sandbox runs no other release
PROGRAM = """
    import sys, kiln
    if __name__ == "__main__":
        assert sys.stdin.read() == "piped"
        open("left-by-an-earlier-run", "x").close()
        kiln.bake()
"""


def build_wheel(folder, version, source, metadata=""):
    folder.mkdir(parents=True, exist_ok=True)
    info, path = f"kiln-{version}.dist-info", folder / f"kiln-{version}-py3-none-any.whl"
    with zipfile.ZipFile(path, "w") as wheel:
        wheel.writestr("kiln.py", source)
        wheel.writestr(
            f"{info}/METADATA", f"Metadata-Version: 2.1\nName: kiln\nVersion: {version}\n{metadata}"
        )
        wheel.writestr(f"{info}/WHEEL", "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n")
        wheel.writestr(f"{info}/RECORD", "")
    return path.name


class PrivateIndex(SimpleHTTPRequestHandler):
    def send_head(self):
        if self.headers["Authorization"] != "Basic " + base64.b64encode(b"me:opensesame").decode():
            return self.send_error(401)
        return super().send_head()

    def guess_type(self, path):
        is_json = "/json/" in path.replace("\\", "/")
        return "application/vnd.pypi.simple.v1+json" if is_json else super().guess_type(path)

    def log_message(self, *arguments):
        pass


@pytest.fixture
def index(tmp_path):
    server = ThreadingHTTPServer(("127.0.0.1", 0), partial(PrivateIndex, directory=tmp_path / "index"))
    threading.Thread(target=server.serve_forever, args=(0.01,)).start()
    yield tmp_path / "index", f"http://me:opensesame@127.0.0.1:{server.server_port}"
    server.shutdown()
    server.server_close()


@pytest.fixture
def offline(lab, tmp_path):
    """With caches of its own, since every test's wheels have the same names."""
    lab.env = {name: value for name, value in lab.env.items() if not name.startswith(("PIP_", "UV_"))}
    lab.env.update(
        SPAWNLAB_CACHE=str(tmp_path / "cache"), UV_CACHE_DIR=str(tmp_path / "uv"), UV_NO_CONFIG="1"
    )
    lab.write("program.py", PROGRAM)
    return lab


def bisect(lab, *options):
    return lab("bisect", "kiln", *SPAWN, *OPENED, *options, "--", sys.executable, "program.py", stdin="piped")


def test_a_fix_is_found_on_pips_index_and_the_skipped_releases_are_named(offline, index):
    folder, address = index
    history = {
        "0.9": (NO_API, "", ""),
        "1.0": (BREAKS, "", ""),
        "1.1": (WORKS, "", "data-yanked"),
        "1.2": (WORKS, "Requires-Dist: kiln>9\n", ""),
        "1.3": (WORKS, "", 'data-requires-python="&gt;=4"'),
        "1.4rc1": (WORKS, "", ""),
        "1.4": (SERIAL, "", ""),
        "1.10": (WORKS, "", ""),
    }
    links = [
        f'<a href="{build_wheel(folder / "kiln", version, source, metadata)}" {mark}>file</a>'
        for version, (source, metadata, mark) in history.items()
    ]
    (folder / "kiln/index.html").write_text("\n".join(links))
    offline.env["PIP_CONFIG_FILE"] = str(offline.write("../pip.conf", f"[global]\nindex-url = {address}\n"))
    offline.write("requirements.txt", "Kiln==1.0  # the pin is where the search starts\n")
    run = bisect(offline, "--json", "--with", "-r", "requirements.txt")
    found = json.loads(run.stdout)
    assert (run.status, found["format"], found["last_bad"], found["first_good"]) == (0, 1, "1.0", "1.10")
    assert {one["version"]: one["reason"].partition(":")[0] for one in found["skipped"]} == {
        "1.1": "yanked",
        "1.2": "does not install",
        "1.3": "needs Python >=4",
        "1.4": "nothing was tested",
    }
    assert [one["version"] for one in found["tried"]] == ["1.0", "1.2", "1.4", "1.10"]
    assert (run.cell()["cause"], run.cell()["packages"]) == ("local-object", {"kiln": "1.0"})
    assert "opensesame" not in run.stdout + run.stderr + (offline.out / "index.html").read_text("utf-8")
    assert not (offline.folder / "left-by-an-earlier-run").exists()
    offline.assert_nothing_left()


def test_a_regression_is_found_and_a_missing_api_is_no_side(offline, tmp_path):
    for version, source in {"1": NO_API, "2": WORKS, "3": BREAKS}.items():
        build_wheel(tmp_path / "wheels", version, source)
    offline.env.update(
        UV_FIND_LINKS=str(tmp_path / "wheels"), UV_DEFAULT_INDEX=(tmp_path / "wheels").as_uri()
    )
    run = bisect(offline)
    assert (run.status, "Broken in kiln 3: the command works with 2, and fails with 3." in run.stdout) == (
        0,
        True,
    )
    run = bisect(offline, "--to", "2", "--json")
    found = json.loads(run.stdout)
    assert (run.status, {"first_good", "last_bad"} & set(found)) == (1, set())
    assert "fails for another reason: AttributeError" in found["tried"][0]["reason"]


def test_where_nothing_installs_the_status_is_not_that_of_no_boundary(offline, tmp_path):
    for version in "12":
        build_wheel(tmp_path / "wheels", version, WORKS, "Requires-Dist: kiln>9\n")
    run = bisect(offline, "--with=--no-index", f"--with=--find-links={tmp_path / 'wheels'}")
    assert (run.status, run.stdout.count("does not install")) == (3, 2)


def test_a_python_that_mended_it(lab):
    lab.write(
        "program.py", "import sys\nabs = abs if sys.version_info >= (3, 12) else lambda x: x" + STARTS_A_CHILD
    )
    run = lab(
        "bisect",
        "Python",
        "--from",
        "3.11",
        "--to",
        "3.12",
        "--json",
        *SPAWN,
        *OPENED,
        "--",
        "python",
        "program.py",
    )
    found = json.loads(run.stdout)
    assert (run.status, found["last_bad"], found["first_good"]) == (0, "3.11", "3.12")


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("kiln==1", "not a package's name"),
        ("kiln --from soon", "--from 'soon' is not a version"),
        ("kiln --from 2 --to 1", "must be older"),
        ("kiln --from 2", "fewer than two releases"),
        ("oven", "oven has no release at"),
        ("kiln --with=-rnone.txt", "no such file"),
        ("python --from 2.7", "not a Python version from 3.6"),
        ("python --from 3.12 --to 3.12", "must be older"),
        ("python --on docker:debian", "has one Python"),
    ],
)
def test_bad_input(tmp_path, monkeypatch, capsys, words, message):
    monkeypatch.chdir(tmp_path)
    for version in "12":
        build_wheel(tmp_path, version, WORKS)
    assert main(["bisect", *words.split(), "--with=--no-index", "--with=-f .", "--", "true"]) == 2
    assert message in capsys.readouterr().err
    assert not (tmp_path / ".spawnlab").exists()


def test_a_json_index_and_its_refusal(index):
    folder, address = index
    files = [
        {"filename": "kiln-1.0.tar.gz", "yanked": "a reason"},
        {"filename": "kiln-2.0.tar.gz", "yanked": True},
        {"filename": "Kiln-2.0-py3-none-any.whl", "yanked": False, "requires-python": None},
        {"filename": "kiln-2.0.win32.exe"},
    ]
    files = [{"url": file["filename"], "hashes": {}, **file} for file in files]
    (folder / "json/kiln").mkdir(parents=True)
    (folder / "json/kiln/index.html").write_text(
        json.dumps({"meta": {"api-version": "1.0"}, "name": "kiln", "files": files})
    )
    found = releases("kiln", IndexSettings((f"{address}/empty", f"{address}/json"), ()), folder)
    assert [(str(one.version), one.is_yanked) for one in found] == [("1.0", True), ("2.0", False)]
    with pytest.raises(HarnessError, match=r"at http://127\.0\.0\.1:\d+/kiln/: 401"):
        releases("kiln", IndexSettings((address.replace("opensesame", "wrong"),), ()), folder)


def test_uvs_settings_win_over_pips(tmp_path, monkeypatch):
    monkeypatch.setenv("PIP_INDEX_URL", "http://127.0.0.1:1/pip")
    monkeypatch.setenv("UV_DEFAULT_INDEX", "http://127.0.0.1:1/uv")
    settings = index_settings([], tmp_path)
    assert (settings.indexes[-1], settings.options) == ("http://127.0.0.1:1/uv", ())


def searched(truth, start=None):
    versions, sides, search = [str(number) for number in range(len(truth))], {}, Search()
    while (version := search.next(versions, sides, start)) is not None:
        sides[version] = truth[int(version)]
    return boundary(versions, sides), len(sides)


@given(
    st.lists(st.integers(1, 700), min_size=3, max_size=3),
    st.permutations([Side.GOOD, Side.BAD]),
    st.booleans(),
)
def test_the_search_is_exact_and_logarithmic(lengths, sides, is_pinned):
    too_old, before, after = lengths
    truth = [Side.SKIPPED] * too_old + [sides[0]] * before + [sides[1]] * after
    found, tries = searched(truth, str(too_old) if is_pinned else None)
    assert found == (str(too_old + before - 1), str(too_old + before))
    assert tries <= 2 * math.log2(len(truth)) + 3


@given(st.integers(1, 300), st.integers(1, 300), st.integers(0, 300))
def test_a_stretch_of_skipped_releases_is_crossed_in_few_tries(bad, skipped, too_new):
    truth = [Side.BAD] * bad + [Side.SKIPPED] * skipped + [Side.GOOD] * (too_new + 1)
    found, tries = searched(truth, "0")
    assert found == (str(bad - 1), str(bad + skipped))
    assert tries <= 2 * math.log2(len(truth)) + 3 + BLIND_TRIES


def test_a_suite_that_skips_the_failing_test_has_not_passed():
    def step(outcome, **fields):
        cell = make_cell(tests=(TestResult("test_bake", outcome),), **fields)
        return judge("1", Results((cell,), exit_status=ExitStatus(cell.is_surprise)))

    failed = {"outcome": TestOutcome.FAIL, "expected": False, "findings": (Finding("lock", Role.CAUSE),)}
    steps = {"1": step(**failed), "2": step(TestOutcome.SKIPPED), "3": step(TestOutcome.PASS)}
    assert [one.side for one in without_hollow_passes(steps).values()] == ["bad", "skipped", "good"]


def test_pythons_are_minors_or_the_patches_of_one_and_must_be_the_ones_that_ran():
    wine = Setting(("wine",), ())
    assert PythonVersions("3.9", "3.11.2", wine).versions == ["3.9", "3.10", "3.11.2"]
    patches = PythonVersions("3.14", "3.14.2", wine)
    assert (patches.versions, patches.setting("3.14.1").on) == (
        ["3.14.0", "3.14.1", "3.14.2"],
        ("wine:3.14.1",),
    )
    assert "ran on Python 3.12.1" in patches.why_void("3.14.1", Results((make_cell(python="3.12.1"),)))
