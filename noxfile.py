"""spawnlab's jobs. Arguments after `--` go to the command that a session runs."""

import os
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
WINDOWS_PYTHONS = [f"3.{minor}" for minor in range(8, 15)]  # conda-forge has no 3.15 for Windows
PUBLISHED_ON = ("local:3.11", "local:3.14", "wine:3.12", f"docker:{TEST_IMAGE}")  # each adds about 2 MB
USE_DEPENDENCIES = ("bisect", "config", "discovery", "explain", "repairs", "results", "run", "setting_up")
NOT_FOR_THE_SITE = ("summary.md", "junit.xml")


def install(session: nox.Session, *groups: str) -> None:
    session.install("-e", ".", *nox.project.dependency_groups(PROJECT, *groups), silent=True)


@nox.session
def matrix(session: nox.Session) -> None:
    """Run the catalogue under every start method, and write the report."""
    install(session)
    session.run("spawnlab", "run", *session.posargs)


@nox.session
def tests(session: nox.Session) -> None:
    """Run the quick tests, which need nothing but this Python."""
    run_tests(session, "not lengthy and not slow")


@nox.session
def integration(session: nox.Session) -> None:
    """Run the tests that install things or take long. Those that need Docker, Wine or Chromium skip without it."""
    run_tests(session, "lengthy and not slow")


@nox.session
def slow(session: nox.Session) -> None:
    """Run the other tests: the founding reports on their real libraries, and the catalogue under Wine."""
    run_tests(session, "slow")


@nox.session(reuse_venv=False)
def lowest(session: nox.Session) -> None:
    """Run the tests that use the dependencies most, with the oldest releases that pyproject.toml allows."""
    session.install(*nox.project.dependency_groups(PROJECT, "test"), silent=True)
    bounds = [line.replace(">=", "==") for line in PROJECT["project"]["dependencies"]]
    session.install("-e", ".", *bounds, silent=True)
    session.run(
        "pytest", *(session.posargs or ["-n", "2", *(f"tests/test_{name}.py" for name in USE_DEPENDENCIES)])
    )


def run_tests(session: nox.Session, marks: str) -> None:
    install(session, "test")
    # With no bytecode, each command that a test starts spends half a second compiling spawnlab.
    variables = {"PYTHONDONTWRITEBYTECODE": None}
    session.run("pytest", "-m", marks, *(session.posargs or ["-n", "2", "--dist", "loadfile"]), env=variables)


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
        "src/spawnlab/commands/templates/workflow.yml",
    ]
    session.run(from_conda(session, "actionlint"), *workflows, external=True)
    session.run(
        "zizmor", "--offline", "--config", ".github/zizmor.yml", *workflows, "runners/action/action.yml"
    )


def from_conda(session: nox.Session, name: str) -> str:
    """For the tools that are written in Go."""
    prefix = (session.cache_dir / name).absolute()
    program = shutil.which(name, path=prefix / ("Library/bin" if sys.platform == "win32" else "bin"))
    if program is None:
        session.run("python", "-P", "src/spawnlab/runners/conda.py", name, str(prefix))
    return program or str(next(prefix.glob(f"**/bin/{name}*")))


@nox.session
def act(session: nox.Session) -> None:
    """Run the workflows and the action under act. It needs Linux and root."""
    install(session, "test")
    session.install("pip", "pipx", silent=True)
    variables = {"SPAWNLAB_ACT": from_conda(session, "act")}
    session.run("pytest", "verification/test_act.py", *session.posargs, env=variables)


@nox.session
def wine10(session: nox.Session) -> None:
    """Run the Windows job's own commands under Wine 10. It needs root and debootstrap."""
    install(session, "test")
    root = os.environ.get("SPAWNLAB_WINE10_ROOT") or str((session.cache_dir / "wine10").absolute())
    session.run("bash", "verification/make-wine10-root.sh", root, external=True)
    variables = {"SPAWNLAB_WINE10_ROOT": root}
    session.run("pytest", "-s", "verification/test_wine10.py", *session.posargs, env=variables)


@nox.session
@nox.parametrize("version", WINDOWS_PYTHONS, ids=WINDOWS_PYTHONS)
def windows(session: nox.Session, version: str) -> None:
    """Run every scenario under Wine on a Windows Python of the matrix."""
    install(session)
    session.run("spawnlab", "run", "--include-libraries", "--on", f"wine:{version}", *session.posargs)


@nox.session
def wheels(session: nox.Session) -> None:
    """Resolve every scenario's packages for every environment of the matrix."""
    install(session, "test")
    session.run("pytest", "verification/test_wheels.py", *session.posargs)


@nox.session
def bench(session: nox.Session) -> None:
    """Measure each speed ratio, and print it beside its target."""
    install(session, "test")
    session.run("python", "benchmarks/speed.py", *session.posargs)


@nox.session
def record(session: nox.Session) -> None:
    """Record again the ledgers that the tests replay."""
    install(session)
    session.run("python", "-m", "recorded.ledgers", *session.posargs, env={"PYTHONPATH": "tests"})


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
    scratch = session.cache_dir / "publish"  # create_tmp() would put this clone's path in every traceback
    shutil.rmtree(scratch, ignore_errors=True)
    runs = {
        "catalogue": on(*PUBLISHED_ON),
        "libraries": ["--tag", "libraries", *on(*PUBLISHED_ON)],
        # No later Python has them.
        "keras": ["keras-enqueuer", "keras-generator-pool", *on("local:3.6", "wine:3.6")],
        "projects": ["--tag", "projects", "--draft-issues", *on(*PUBLISHED_ON)],
    }
    for name, arguments in runs.items():
        session.run("spawnlab", "run", *arguments, "--out", scratch / "parts" / name, *session.posargs)
    session.run("spawnlab", "report", scratch / "parts", "--out", scratch / "site")
    for folder in (path for path in (scratch / "site").iterdir() if path.is_dir()):
        shutil.rmtree(Path("reports", folder.name), ignore_errors=True)  # it may hold what is no longer made
    shutil.copytree(
        scratch / "site", "reports", ignore=shutil.ignore_patterns(*NOT_FOR_THE_SITE), dirs_exist_ok=True
    )
    session.run("python", "tests/recorded/record_findings.py", "reports/results.json")  # it needs the stacks
    session.run("python", "docs/shorten_results.py", "reports/results.json")
    session.run("python", "docs/screenshot.py", "reports/index.html", "docs/report.png")


def on(*environments: str) -> list[str]:
    return [word for name in environments for word in ("--on", name)]
