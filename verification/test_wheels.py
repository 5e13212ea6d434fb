"""Every scenario's packages can be had, with no compiler, wherever the matrix runs it: `nox -s wheels`."""

import os
import subprocess
import sys

import pytest
from checkouts import REPOSITORY
from uv import find_uv_bin

from spawnlab.config.matrix import load_matrix
from spawnlab.model import Environment
from spawnlab.steps import expectations, inputs

PLATFORMS = {
    "linux": "x86_64-manylinux_2_36",
    "windows": "x86_64-pc-windows-msvc",
    "macos": "aarch64-apple-darwin",
}
PURE_PYTHON_WITH_NO_WHEEL = ["batchgenerators", "timeout-decorator"]
# Most variants of a scenario have the same packages, and one of them stands for all.
CASES = {
    (variant.packages, spec.os, spec.python): pytest.param(
        variant.packages, spec, id=f"{scenario.id}/{variant.name}-{spec.name}"
    )
    for scenario in inputs.scenarios(None, REPOSITORY)
    for variant in scenario.variants
    for spec in load_matrix(REPOSITORY / "matrix.yaml")
    if variant.packages.requirements
    and not scenario.package
    and not expectations.why_unsupported(
        scenario, variant, Environment(spec.name, spec.runner, spec.os, f"{spec.python}.0"), "spawn"
    )
}


@pytest.mark.parametrize(("packages", "spec"), CASES.values())
def test_it_resolves(packages, spec, tmp_path):
    command = [
        *(find_uv_bin(), "pip", "install", "--dry-run", "--target", tmp_path, "--python", sys.executable),
        *("--python-version", spec.python, "--python-platform", PLATFORMS[spec.os], "--only-binary=:all:"),
        *(f"--no-binary={name}" for name in PURE_PYTHON_WITH_NO_WHEEL),
        *(["--no-deps"] if packages.no_deps else []),
        *packages.requirements,
    ]
    environ = os.environ | {"MACOSX_DEPLOYMENT_TARGET": "14.0"}
    done = subprocess.run(command, env=environ, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
