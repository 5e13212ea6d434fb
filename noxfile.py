"""spawnlab's jobs. Arguments after `--` go to the command that a session runs."""

import shutil
import sys
from pathlib import Path

import nox

nox.needs_version = ">=2025.2.9"
nox.options.sessions = ["lint", "tests"]
nox.options.default_venv_backend = "uv|virtualenv"
nox.options.reuse_venv = "yes"

PROJECT = nox.project.load_toml("pyproject.toml")
TEST_IMAGE = "spawnlab-test:bookworm"
PUBLISHED_ON = (
    *(f"local:3.{minor}" for minor in (6, 8, 11, 14)),
    f"docker:{TEST_IMAGE}",
    "wine:3.7",
    "wine:3.12",
)


def install(session: nox.Session, *groups: str) -> None:
    session.install("-e", ".", *nox.project.dependency_groups(PROJECT, *groups), silent=True)


@nox.session
def matrix(session: nox.Session) -> None:
    """Run the catalogue under every start method, and write the report."""
    install(session)
    session.run("spawnlab", "run", *session.posargs)


@nox.session
def tests(session: nox.Session) -> None:
    """Run the tests. Those that need Docker, Wine or Chromium skip where it is missing."""
    install(session, "test")
    session.run("pytest", *(session.posargs or ["-n", "2", "--dist", "loadfile"]))


@nox.session
def lint(session: nox.Session) -> None:
    """Check style, types, the import layers and the workflows."""
    install(session, "lint")
    session.run("ruff", "check", ".")
    session.run("ruff", "format", "--check", ".")
    session.run("mypy")
    session.run(
        "mypy", "--platform=win32", "--follow-imports=silent", "-m", "spawnlab.guest.supervisor.tree_windows"
    )
    session.run("lint-imports")
    workflows = [
        *map(str, Path(".github/workflows").glob("*.yml")),
        "src/spawnlab/workflows/templates/workflow.yml",
    ]
    session.run(actionlint(session), *workflows, external=True)
    session.run(
        "zizmor", "--offline", "--config", ".github/zizmor.yml", *workflows, "runners/action/action.yml"
    )


def actionlint(session: nox.Session) -> str:
    """It is written in Go, so it comes from conda-forge."""
    prefix = (session.cache_dir / "actionlint").absolute()
    program = shutil.which("actionlint", path=prefix / ("Library/bin" if sys.platform == "win32" else "bin"))
    if program is None:
        session.run("python", "-P", "src/spawnlab/runners/conda.py", "actionlint", str(prefix))
    return program or str(next(prefix.glob("**/bin/actionlint*")))


@nox.session
def bench(session: nox.Session) -> None:
    """Measure each speed ratio, and print it beside its target."""
    install(session, "test")
    session.run("python", "benchmarks/speed.py", *session.posargs)


@nox.session
def record(session: nox.Session) -> None:
    """Record again what the guest answers for the programs of the table tests."""
    install(session)
    session.run("python", "tests/recorded/record.py", *session.posargs)


@nox.session
def docs(session: nox.Session) -> None:
    """Write docs/signatures.md from the signature data."""
    install(session)
    code = "from spawnlab.reporting.reference import signature_reference as text; print(text(), end='')"
    Path("docs/signatures.md").write_text(
        session.run("python", "-c", code, silent=True), "utf-8", newline="\n"
    )


@nox.session
def publish(session: nox.Session) -> None:
    """Rebuild the published matrix in reports/. It needs Wine, Chromium and the test image."""
    install(session, "test")
    environments = [word for name in PUBLISHED_ON for word in ("--on", name)]
    session.run("spawnlab", "run", "--include-libraries", *environments)
    session.run("spawnlab", "report", "reports/latest/results.json")
    for name in ("index.html", "results.json", "badge.svg"):
        shutil.copy(Path("reports/latest", name), "reports")
    session.run("python", "docs/screenshot.py", "reports/index.html", "docs/report.png")
