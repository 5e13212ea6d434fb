"""The founding reports on the real Keras and batchgenerators. It needs Linux: `nox -s founding`."""

import json
import subprocess
import sys

from checkouts import REPOSITORY

SCENARIOS = ["keras-enqueuer", "keras-generator-pool", "batchgenerators-pointer"]


def test_the_founding_reports_on_their_real_libraries(tmp_path):
    options = ["--on", "local:3.6", "--on", "local:3.8", "--out", tmp_path]
    subprocess.run(
        [sys.executable, "-m", "spawnlab", "run", *SCENARIOS, *options], cwd=REPOSITORY, check=True
    )
    cells = json.loads((tmp_path / "results.json").read_bytes())["cells"]
    assert [
        cell for cell in cells if cell["expected"] is False or cell["outcome"] in ("error", "not-run")
    ] == []
    assert {cell["cause"] for cell in cells} == {None, "local-object", "generator", "ctypes-pointer"}
    assert "Process._args[1]._data[0].handle" in json.dumps(cells)
