"""Installs requirements with uv, on the host and into the cache."""

from __future__ import annotations

import os
import re
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing
from functools import partial
from itertools import chain
from pathlib import Path

from spawnlab.debug import log
from spawnlab.errors import HarnessError
from spawnlab.files import read_text
from spawnlab.guest.protocol import Greeting
from spawnlab.model import Packages, release
from spawnlab.project import requirements
from spawnlab.project.files import project_files
from spawnlab.project.package_sources import folders_needed_by, workspace_of
from spawnlab.runners import cache, editing, scripts
from spawnlab.runners.base import Builder
from spawnlab.runners.index_settings import IndexSettings, index_settings, pinning_project
from spawnlab.runners.staging import Stage
from spawnlab.runners.tools import Tools, last_words
from spawnlab.runners.uv_program import knows, uv_for

_NOT_INSTALLED = "the requirements could not be installed"
_PIN = re.compile(r"[\w.-]+==")
_NO_CONNECTION = re.compile(r"Failed to fetch|error sending request|Request failed")


def virtual_environment(packages: Packages, facts: Greeting, tools: Tools, builder: Builder) -> Path:
    """Returns its interpreter."""
    python = "Scripts/python.exe" if os.name == "nt" else "bin/python"

    def build(folder: Path) -> None:
        _uv(["venv", "--no-project", "--python", facts.executable, folder], folder, tools)
        target = ["--python", str(folder / python), *_compiling(facts), *_torch_build(facts)]
        _install(packages, target, folder, tools, builder)

    target = ("venv", facts.executable, facts.python, *_torch_build(facts))
    return _cached(packages, target, build, [python]) / python


def folder_of(packages: Packages, facts: Greeting, tools: Tools, builder: Builder, foreign: bool) -> Path:
    """A folder of packages for the guest's own interpreter. A `foreign` one cannot be run by uv."""
    target = ["--python", facts.executable, *_compiling(facts)]
    if foreign:
        target = [
            "--python",
            sys.executable,
            "--python-version",
            facts.python,
            "--python-platform",
            _platform(facts),
        ]
    target += _torch_build(facts)

    def build(folder: Path) -> None:
        site = folder / "site-packages"
        site.mkdir()
        _install(packages, [*target, "--target", str(site)], folder, tools, builder)
        if foreign:
            scripts.point_at(facts.executable, site)

    return (
        _cached(packages, ("overlay", facts.executable, facts.python, *target), build, []) / "site-packages"
    )


def locked_versions(project: Path) -> Path | None:
    """Returns a file of constraints from the project's uv.lock, if it has one that uv can read."""
    lock = workspace_of(project) / "uv.lock"
    if not lock.is_file():
        return None

    def export(folder: Path) -> None:
        lines: list[str] = []
        for everything in (["--all-extras", "--all-groups"], []):  # extras may conflict with each other
            command = ["export", "--frozen", "--no-hashes", "--no-annotate", "--no-header", *everything]
            done = Tools().run(
                _uv_command([*command, "--output-file", folder / "all.txt"], project), cwd=project
            )
            if not done.returncode:
                lines = read_text(folder / "all.txt").splitlines()
                break
            log.debug("uv.lock cannot be exported: %s", done.stderr)
        (folder / "uv-lock.txt").write_text(
            "".join(f"{line}\n" for line in lines if _PIN.match(line)), "utf-8"
        )

    file = (
        cache.installation(f"locks/{cache.digest([str(project), lock.read_bytes()])}", export) / "uv-lock.txt"
    )
    return file if file.stat().st_size else None


def site_of(python: Path) -> Path | None:
    """Where a virtual environment keeps its packages."""
    top = python.parent.parent
    return next(iter([*top.glob("Lib/site-packages"), *top.glob("lib/*/site-packages")]), None)


def versions_in(site: Path) -> dict[str, str]:
    """By normalised name. An installer names each metadata folder NAME-VERSION.dist-info."""
    pairs = (folder.stem.rpartition("-") for folder in sorted(site.glob("*.dist-info")))
    return {requirements.normalised(name): version for name, _, version in pairs}


def _compiling(facts: Greeting) -> list[str]:
    """Every fresh child would otherwise compile the packages again. uv cannot do it on Python 3.6."""
    return ["--compile-bytecode"] if release(facts.python) >= (3, 7) else []


def _torch_build(facts: Greeting) -> list[str]:
    """PyPI's torch for Linux brings 4 GB of CUDA. uv's own variable for this would reach the user's tests."""
    backend = os.environ.get("SPAWNLAB_TORCH_BACKEND")
    return [f"--torch-backend={backend}"] if backend and facts.os == "linux" else []


def _platform(facts: Greeting) -> str:
    if facts.os == "windows":
        return "x86_64-pc-windows-msvc"
    if facts.glibc is None:
        return f"{facts.machine}-unknown-linux-musl"
    minor = int(facts.glibc.split(".")[1])
    known = [number for number in (17, 28, *range(31, 41)) if number <= minor]  # to uv
    return f"{facts.machine}-manylinux_2_{max(known, default=17)}"


def _cached(
    packages: Packages, target: Sequence[str], build: Callable[[Path], None], needs: list[str]
) -> Path:
    lines = list(requirements.all_lines(packages.requirements, packages.base))
    if any(line.startswith("--group") for line in lines) and (packages.base / "pyproject.toml").is_file():
        lines.append(read_text(packages.base / "pyproject.toml"))  # where the group is
    paths = requirements.local_paths(packages)
    paths = sorted({*paths, *(folder for path in paths for folder in folders_needed_by(path))})
    addresses = _indexes(packages).addresses  # the same name may be another package at another index
    name = "packages/" + cache.digest([*target, *lines, str(packages.no_deps), *map(str, paths), *addresses])
    if not (paths or packages.newest_on):
        return cache.installation(name, build, needs)
    # Each state of a project's source is an entry of its own, as are each day's newest releases.
    cache.prune(f"{name}-*")
    contents = (part for path in paths for part in _contents(path))
    state = cache.digest(chain(contents, filter(None, [packages.newest_on])))
    unedited = cache.root() / f"{name}-{state}"
    twins = editing.installed_twins(packages, unedited) if cache.is_complete(f"{name}-{state}") else None
    is_unaffected = twins == {}  # as by an edit of a test
    if is_unaffected or not packages.edits:
        return cache.installation(f"{name}-{state}", build, needs)
    edited = f"{name}-{cache.digest(chain([state], *packages.edits))}"
    return cache.installation(edited, partial(editing.copy_with, twins, unedited) if twins else build, needs)


def _indexes(packages: Packages) -> IndexSettings:
    lines = requirements.all_lines(packages.requirements, packages.base)
    projects = [path for path in requirements.local_paths(packages) if path.is_dir()]
    return index_settings(lines, packages.base, projects)


def _contents(path: Path) -> Iterator[str | bytes]:
    for file in [path / name for name in project_files(path)] if path.is_dir() else [path]:
        yield file.name
        yield file.read_bytes() if file.is_file() else b""


def _install(packages: Packages, target: Sequence[str], folder: Path, tools: Tools, builder: Builder) -> None:
    shown = ", ".join(packages.requirements[:3]) + (", ..." if packages.requirements[3:] else "")
    tools.notify(f"installing {shown}")
    # Copies, since damage to a link into uv's cache would come back with every rebuild.
    install = ["pip", "install", "--no-editable", "--link-mode=copy", *target]
    install += ["--no-deps"] if packages.no_deps else []
    indexes = _indexes(packages)
    with closing(Stage(packages)) as stage:
        install += [*indexes.options, *(word for line in packages.requirements for word in stage.words(line))]
        if indexes.by_requirement:
            pinning = stage.folder / "sources" / "pyproject.toml"
            pinning.parent.mkdir()
            pinning.write_text(pinning_project(indexes), "utf-8")
            install += ["-r", str(pinning)]
        if not requirements.local_paths(packages):
            _uv(install, stage.base, tools)
            return
        uvs_cache = stage.base / _uv(["cache", "dir"], stage.base, tools).strip()
        uvs_cache.mkdir(parents=True, exist_ok=True)
        writable = [folder, uvs_cache, stage.folder]
        complaint = builder(_uv_command(install, stage.base), stage.base, writable)
        if complaint and _NO_CONNECTION.search(complaint):
            # A project whose source has changed needs nothing that an earlier build has not fetched.
            complaint = (
                builder(_uv_command([*install, "--offline"], stage.base), stage.base, writable) and complaint
            )
    if complaint:
        raise HarnessError(f"{_NOT_INSTALLED}: {complaint}")


def _uv(arguments: Sequence[str | Path], cwd: Path, tools: Tools) -> str:
    """Runs uv outside the sandbox, and returns its output."""
    done = tools.run(_uv_command(arguments, cwd), cwd=cwd)
    if done.returncode:
        why = last_words(done.stderr) or f"uv ended with status {done.returncode}"
        raise HarnessError(f"{_NOT_INSTALLED}: {why}")
    return done.stdout


def _uv_command(arguments: Sequence[str | Path], cwd: Path) -> list[str]:
    uv, quietly = uv_for(cwd), [] if arguments[0] == "cache" else ["--quiet"]
    words = [str(word) for word in arguments if word != "--no-editable" or knows(uv, "--no-editable")]
    return [uv, *quietly, "--color=never", *words]
