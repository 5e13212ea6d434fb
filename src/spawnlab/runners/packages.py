"""Installs requirements with uv, on the host and into the cache."""

from __future__ import annotations

import contextlib
import os
import shutil
import sys
import tempfile
from collections.abc import Callable, Iterator, Sequence
from itertools import chain
from pathlib import Path

from spawnlab.errors import HarnessError
from spawnlab.files import read_text
from spawnlab.guest.protocol import Greeting
from spawnlab.model import Packages, release
from spawnlab.project import requirements
from spawnlab.project.files import project_files
from spawnlab.runners import cache, scripts
from spawnlab.runners.tools import Tools, last_words


def virtual_environment(packages: Packages, facts: Greeting, tools: Tools) -> Path:
    """Returns its interpreter."""
    python = "Scripts/python.exe" if os.name == "nt" else "bin/python"

    def build(folder: Path) -> None:
        _uv(["venv", "--no-project", "--python", facts.executable, folder], folder, tools)
        _install(packages, ["--python", folder / python, *_compiling(facts), *_torch_build(facts)], tools)

    target = ("venv", facts.executable, facts.python, *_torch_build(facts))
    return _cached(packages, target, build, [python]) / python


def overlay(packages: Packages, facts: Greeting, tools: Tools, foreign: bool) -> Path:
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
        _install(packages, [*target, "--target", site], tools)
        if foreign:
            scripts.point_at(facts.executable, site)

    return (
        _cached(packages, ("overlay", facts.executable, facts.python, *target), build, []) / "site-packages"
    )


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
    folders = requirements.local_paths(packages)
    name = "packages/" + cache.digest([*target, *lines, str(packages.no_deps), *map(str, folders)])
    if folders or packages.newest_on:
        # Each state of a project's source is an entry of its own, as are each day's newest releases.
        cache.prune(f"{name}-*")
        contents = (part for folder in folders for part in _contents(folder))
        name += "-" + cache.digest(chain(contents, *packages.edits, filter(None, [packages.newest_on])))
    return cache.installation(name, build, needs)


def _contents(path: Path) -> Iterator[str | bytes]:
    for file in [path / name for name in project_files(path)] if path.is_dir() else [path]:
        yield file.name
        yield file.read_bytes() if file.is_file() else b""


def _install(packages: Packages, target: Sequence[str | Path], tools: Tools) -> None:
    shown = ", ".join(packages.requirements[:3]) + (", ..." if packages.requirements[3:] else "")
    tools.notify(f"installing {shown}")
    base = packages.base.resolve()
    projects = [path for path in requirements.local_paths(packages) if path.is_dir()]
    with _copy_to_build_in(base, projects) as moved:
        for name, data in packages.edits if moved != base else ():
            (moved / name).unlink(missing_ok=True)  # it may be read-only
            (moved / name).write_bytes(data)
        arguments: list[str] = ["--no-deps"] if packages.no_deps else []
        for requirement in packages.requirements:
            words, included = requirements.words(requirement), requirements.included_file(requirement)
            if included and (base / included).is_file():
                words[1] = str(base / included)  # git may ignore it, and then it is not in the copy
            arguments += words
        # Copies, since damage to a link into uv's cache would come back with every rebuild.
        _uv(["pip", "install", "--no-editable", "--link-mode=copy", *target, *arguments], moved, tools)


@contextlib.contextmanager
def _copy_to_build_in(base: Path, projects: list[Path]) -> Iterator[Path]:
    """Building a project leaves `build` and `.egg-info` folders in it. Yields where `base` is in the copy."""
    related = [path for path in projects if path.is_relative_to(base) or base.is_relative_to(path)]
    if not related:
        yield base
        return
    top = min([base, *related], key=lambda path: len(path.parts))
    with tempfile.TemporaryDirectory(prefix="spawnlab-") as scratch:
        copy = Path(scratch, top.name)
        for name in project_files(top):
            (copy / name).parent.mkdir(parents=True, exist_ok=True)
            if (top / name).is_file():
                shutil.copy(top / name, copy / name)
        _share_history(top, copy)
        (copy / base.relative_to(top)).mkdir(parents=True, exist_ok=True)
        yield copy / base.relative_to(top)


def _share_history(original: Path, copy: Path) -> None:
    """For builds that take their version from git. The copy has its own index, which git rewrites."""
    repository = original / ".git"
    if repository.is_file():  # a worktree or a submodule
        repository = original / read_text(repository).removeprefix("gitdir:").strip()
    if not (repository / "HEAD").is_file():
        return
    shared = repository / "commondir"
    common = repository / read_text(shared).strip() if shared.is_file() else repository
    (copy / ".git").mkdir(parents=True, exist_ok=True)
    (copy / ".git" / "commondir").write_bytes(os.fsencode(common.resolve()) + b"\n")
    for name in ("HEAD", "index"):
        if (repository / name).is_file():
            shutil.copy(repository / name, copy / ".git" / name)


def _uv(arguments: Sequence[str | Path], cwd: Path, tools: Tools) -> None:
    from uv import find_uv_bin

    try:
        uv = find_uv_bin()
    except FileNotFoundError:
        raise HarnessError("uv's executable is missing; reinstall spawnlab") from None
    done = tools.run([uv, "--quiet", "--color=never", *arguments], cwd=cwd)
    if done.returncode:
        why = last_words(done.stderr) or f"uv ended with status {done.returncode}"
        raise HarnessError(f"the requirements could not be installed: {why}")
