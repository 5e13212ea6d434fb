"""`check` with no command: for each environment, the Python, the packages and the command that test the project."""

from __future__ import annotations

import os
import platform
import re
import sys
from collections.abc import Callable, Sequence
from contextlib import closing
from dataclasses import dataclass, replace
from pathlib import Path

from spawnlab.config.versions import fits, is_version
from spawnlab.debug import log
from spawnlab.errors import HarnessError, InputError, UnavailableError, UsageError
from spawnlab.execution.session import Session
from spawnlab.model import Access, EnvironmentSpec, Narrowing, Packages, release
from spawnlab.project import settings
from spawnlab.project.declarations import Project, project_root
from spawnlab.project.discovery import describe, discover
from spawnlab.project.installed import Existing, existing_environments, why_unfit
from spawnlab.project.package_sources import own_source
from spawnlab.project.requirement_lines import moved, name_of
from spawnlab.project.suite_requirements import RequirementSet
from spawnlab.results.masking import masker
from spawnlab.runners import interpreters
from spawnlab.runners.interpreters import find_program
from spawnlab.runners.packages import locked_versions
from spawnlab.runners.tools import FAILED_BUILD, Tools
from spawnlab.steps import inputs
from spawnlab.steps.asking import project_at
from spawnlab.steps.narrowing import from_the_root
from spawnlab.steps.progress import Observer
from spawnlab.steps.recovery import Recovery

_VERSIONS = tuple(f"3.{minor}" for minor in range(14, 5, -1))  # those that can be installed and observed


@dataclass(frozen=True)
class Setup:
    """What `check` runs in one environment."""

    spec: EnvironmentSpec
    command: tuple[str, ...]
    packages: Packages
    spelling: str | None = None  # the `--on` that gives the same Python, if the spec's name does not
    variables: tuple[tuple[str, str], ...] = ()

    @property
    def uses_commands_python(self) -> bool:
        return self.spec.runner == "local" and self.spec.python is None


def set_up_suite(
    here: Path,
    on: Sequence[str],
    matrix: inputs.PathLike | None,
    access: Access,
    added: Packages,
    observer: Observer,
    narrowing: Narrowing,
    fetched: Path | None = None,
) -> list[Setup]:
    """`added` is what `--with` names, and `fetched` the folder of `--package`. Each choice is told once."""
    mask, told = masker(), set()

    def tell(message: str) -> None:
        if message not in told:
            told.add(message)
            observer.note(mask(message))

    project = project_at(fetched or project_root(here), is_foreign=bool(fetched))
    matrix = matrix and (here / matrix).absolute()
    try:
        specs = inputs.environments(
            on or project.settings.on, matrix, here if on or fetched else project.root, access
        )
    except UsageError as error:
        if on or isinstance(error, InputError):
            raise
        raise project.settings.table.error("on", f"is wrong: {error}") from None
    discover(project, platform.python_version())  # bad input is reported before anything is said
    tell(f"Project: {project.name + ' in ' if project.name else ''}{project.root.absolute()}")
    requirements = tuple(moved(line, here, project.root) for line in added.requirements)
    requirements = tuple(own_source(project.root, line) for line in requirements)
    narrowing = from_the_root(narrowing, here, project.root)
    chooser = _Chooser(
        project, Packages(requirements, added.no_deps, project.root.absolute()), narrowing, tell
    )
    return [chooser.setup(spec) for spec in specs]


@dataclass(frozen=True)
class _Chooser:
    project: Project
    added: Packages
    narrowing: Narrowing
    tell: Callable[[str], None]

    def setup(self, spec: EnvironmentSpec) -> Setup:
        if spec.runner != "local" or is_version(spec.python or ""):
            return self._built(spec, spec.python)
        wanted = spec.python or self._configured_python()
        if wanted and not is_version(wanted):
            found = find_program(str(Path(wanted).expanduser()))
            candidates = [Existing(Path(found).absolute(), wanted)] if found else []
        else:
            candidates = [] if self.project.is_foreign else list(existing_environments(self.project.root))
        for candidate in candidates if not self.project.settings.requirements else ():
            if setup := self._reused(spec, candidate, wanted if is_version(wanted) else ""):
                return setup
        if spec.python:
            return self._built(spec, None)
        python, why = (wanted, f"from {settings.ORIGIN}") if wanted else self._python()
        self.tell(f"Python: {python}, {why}")
        built = self._built(replace(spec, python=python), python if is_version(python) else None)
        return replace(built, spelling=f"local:{python}")

    def _configured_python(self) -> str:
        wanted = self.project.settings.python
        if not wanted or is_version(wanted):
            return wanted
        path = Path(wanted).expanduser()
        found = find_program(str(path if path.name == wanted else self.added.base / path))
        if found is None:
            problem = f"is {wanted!r}, which is neither a version, such as 3.12, nor a Python on this machine"
            raise self.project.settings.table.error("python", problem)
        return found

    def _python(self) -> tuple[str, str]:
        """A version, and why."""
        required, own = self.project.metadata.requires_python, platform.python_version()
        pinned = re.fullmatch(r"(?:c?python[-@]?)?(3\.\d+)(\.\d+)?", self.project.pinned_python)
        # The patch release is ignored: it seldom matters, and is seldom at hand.
        if pinned and release(pinned[1]) >= release(_VERSIONS[-1]) and self._allows_some(pinned[1]):
            return pinned[1], "from .python-version"
        if self.project.pinned_python:
            self.tell(f"Note: .python-version names {self.project.pinned_python}, which cannot be used")
        why = f"meets the project's {required}"
        if self.project.allows_python(own):
            minor = f"{sys.version_info.major}.{sys.version_info.minor}"
            return minor, "which spawnlab runs on" + (f" and which {why}" if required else "")
        allowed = [version for version in _VERSIONS if self._allows_some(version)]
        if not allowed:
            raise UsageError(
                f"no Python from {_VERSIONS[-1]} to {_VERSIONS[0]} {why}; name one with --on local:PATH"
            )
        for version in allowed:
            found = interpreters.find_installed(version)
            identity = interpreters.identify([found]) if found else None
            if identity and self.project.allows_python(identity[0]):
                return version, f"the newest on this machine that {why}"
        return allowed[0], f"the newest that {why}"

    def _allows_some(self, minor: str) -> bool:
        return any(self.project.allows_python(f"{minor}.{patch}") for patch in range(30))

    def _reused(self, spec: EnvironmentSpec, candidate: Existing, wanted: str) -> Setup | None:
        identity = interpreters.identify([str(candidate.python)])
        if identity is None:
            self.tell(f"Not using {candidate.label}: its Python does not start")
            return None
        version, suite = identity[0], discover(self.project, identity[0])
        supplied = set(map(name_of, self.added.requirements))
        essential = [line for line in suite.requirements.essential if name_of(line) not in supplied]
        search_path = interpreters.search_path(candidate.python)
        unfit = why_unfit(self.project, essential, version, search_path, candidate.is_shared)
        if unfit := unfit if fits(version, wanted) else f"its Python is not {wanted}":
            (log.debug if candidate.is_shared else self.tell)(f"Not using {candidate.label}: {unfit}")
            return None
        self.tell(f"Python: {version} in {candidate.label}, which has what the tests need")
        for line in describe(suite.command, None):
            self.tell(line)
        program, *arguments = suite.command.words
        if not self.added.requirements:
            spelling = None if spec.python else f"local:{self._shown(candidate.python)}"
            return Setup(
                replace(spec, python=str(candidate.python)),
                suite.command.words,
                self.added,
                spelling,
                suite.command.variables,
            )
        # Only the command's own Python has packages laid over it, and is not replaced by a new environment.
        beside = (
            candidate.python if program == "python" else find_program(str(candidate.python.parent / program))
        )
        command = (self._shown(Path(beside)) if beside else program, *arguments)
        return Setup(replace(spec, python=None), command, self.added, "local", suite.command.variables)

    def _shown(self, file: Path) -> str:
        root = self.project.root.resolve()
        return os.fspath(file.relative_to(root) if file.is_relative_to(root) else file)

    def _built(self, spec: EnvironmentSpec, version: str | None) -> Setup:
        suite = discover(self.project, version or platform.python_version())
        if version and is_version(version) and not self._allows_some(".".join(version.split(".")[:2])):
            self.tell(
                f"Note: the project asks for Python {self.project.metadata.requires_python}, and not {version}"
            )
        attempts = suite.requirements.attempts
        is_ours_to_choose = self.project.settings.requirements is None
        # A version that --with names must not meet the lock's.
        if is_ours_to_choose and not self.added.requirements and (lock := locked_versions(self.added.base)):
            locked = (*attempts[0].lines, f"-c {lock}")
            attempts = (
                RequirementSet(locked, f"{attempts[0].origin}, in the versions of uv.lock"),
                *attempts,
            )
        with closing(Session(spec, Tools(lambda message: self.tell(f"{spec.name}: {message}")))) as session:
            unbuildable: set[str] = set()  # pins, which would take as long to fail again
            for chosen in attempts:
                if any("".join(line.partition(";")[0].split()) in unbuildable for line in chosen.lines):
                    continue
                for line in describe(suite.command, chosen):
                    self.tell(line)
                packages = self._with_added(chosen)
                if not _can_be_opened(session):
                    break
                if self._installs(session, packages, unbuildable):
                    recovery = Recovery(session, self.project, suite.command, self.narrowing, self.tell)
                    packages = recovery.of(packages) if is_ours_to_choose else packages
                    break
            else:
                # The run reports why, and the first list is the one that the user knows.
                packages = self._with_added(attempts[0])
        return Setup(spec, suite.command.words, packages, variables=suite.command.variables)

    def _with_added(self, chosen: RequirementSet) -> Packages:
        replaced = set(filter(None, map(name_of, self.added.requirements)))
        kept = [line for line in chosen.lines if name_of(line) not in replaced]
        return replace(self.added, requirements=tuple(dict.fromkeys([*kept, *self.added.requirements])))

    def _installs(self, session: Session, packages: Packages, unbuildable: set[str]) -> bool:
        """The runs then find the packages in the cache. What could not be built is added to `unbuildable`."""
        try:
            session.site(packages)
        except HarnessError as error:
            self.tell(f"{session.spec.name}: {error}")
            unbuildable.update(FAILED_BUILD.findall(str(error)))
            return False
        return True


def _can_be_opened(session: Session) -> bool:
    try:
        session.environment()
    except (UnavailableError, HarnessError) as error:
        log.debug("nothing is tried in %s, whose cells will say why: %s", session.spec.name, error)
        return False
    return True
