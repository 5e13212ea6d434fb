"""An open environment, which runs cells from any number of threads."""

from __future__ import annotations

import threading
from collections.abc import Callable, Hashable
from concurrent.futures import Future
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeVar

from spawnlab.codec import decode
from spawnlab.errors import HarnessError, UnavailableError
from spawnlab.evidence import Evidence
from spawnlab.model import Environment, EnvironmentSpec, Scenario, Variant
from spawnlab.runners.base import Facts, Notify, Runner, Toolset
from spawnlab.runners.guest_link import GuestLink, GuestLostError
from spawnlab.runners.project import project_files

T = TypeVar("T")
_MAX_ENCLOSED_FILES, _MAX_ENCLOSED_BYTES = 50, 128 * 1024


@dataclass(frozen=True)
class Options:
    """What `check` does differently."""

    in_place: bool = False  # a local command runs in the scenario's root itself
    command_python: str | None = None  # bare `local` is this interpreter, and the command is left as it is
    override_pins: bool = False


def make_runner(spec: EnvironmentSpec, notify: Notify, command_python: str | None = None) -> Runner:
    if spec.runner == "docker":
        from spawnlab.runners.container import DockerRunner

        return DockerRunner(spec, notify)
    if spec.runner == "wine":
        from spawnlab.runners.wine import WineRunner

        return WineRunner(spec, notify)
    from spawnlab.runners.local import LocalRunner

    return LocalRunner(spec, notify, command_python)


class Session:
    """Each thread that has a cell under way has a supervisor to itself; idle ones are reused."""

    def __init__(self, spec: EnvironmentSpec, notify: Notify, options: Options | None = None) -> None:
        self.spec = spec
        self._options = options or Options()
        self.in_place = self._options.in_place and spec.runner == "local"
        bare = spec.runner == "local" and spec.python is None
        self._command_python = self._options.command_python if bare else None
        self._runner = make_runner(spec, notify, self._command_python)
        self._lock = threading.Lock()
        self._closing = threading.Lock()
        self._made: dict[Hashable, Future[Any]] = {}
        self._links: list[GuestLink] = []
        self._idle: list[GuestLink] = []
        self._closed = False

    def environment(self) -> Environment:
        """Opens it on first use. Raises UnavailableError where this machine cannot provide it."""
        facts = self._facts()
        return Environment(self.spec.name, "wine" if facts.wine else self.spec.runner, facts.os, facts.python)

    def run(self, scenario: Scenario, variant: Variant, method: str, timeout: float | None) -> Evidence:
        self._facts()
        link = self._idle_link() or self._new_link()[0]
        try:
            answer = link.ask(self._request(scenario, variant) | {"method": method, "timeout": timeout})
        except GuestLostError:
            link.close()
            raise
        finally:
            with self._lock:
                self._idle.append(link)
        if "failure" in answer:
            raise HarnessError(answer["failure"])
        return decode(Evidence, answer)

    def close(self) -> None:
        with self._closing:
            with self._lock:
                self._closed, links, self._links = True, self._links, []
            closers = [threading.Thread(target=link.close) for link in links]
            for closer in closers:
                closer.start()
            for closer in closers:
                closer.join()
            self._runner.close()

    def _facts(self) -> Facts:
        return self._once("open", self._open)

    def _open(self) -> Facts:
        try:
            self._runner.start()
            link, facts = self._new_link()
        except GuestLostError as error:
            raise UnavailableError(f"its Python cannot be used: {error}") from None
        finally:
            if self._closed:  # interrupted meanwhile
                self._runner.close()
        self._idle.append(link)
        return facts

    def _idle_link(self) -> GuestLink | None:
        with self._lock:
            self._idle[:] = [link for link in self._idle if link.is_alive]
            return self._idle.pop() if self._idle else None

    def _new_link(self) -> tuple[GuestLink, Facts]:
        with self._lock:
            if self._closed:
                raise HarnessError("interrupted")
            if self._runner.revive():
                self._made = {"open": self._made["open"]}  # what was copied in is gone
            link = GuestLink(self._runner.launch())
            self._links.append(link)
        return link, link.greeting()

    def _request(self, scenario: Scenario, variant: Variant) -> dict[str, Any]:
        facts, packages = self._facts(), variant.packages
        toolset = Toolset()
        if packages.requirements:
            toolset = self._once(packages, lambda: self._runner.install(packages, facts))
        return {
            "command": variant.command,
            **self._files(scenario, variant),
            "inline": {variant.program: variant.source} if variant.source else {},
            "in_place": str(scenario.root) if self.in_place else None,
            "python": toolset.python,
            "overlay": toolset.overlay,
            "own_interpreter": self._command_python is not None,
            "override_pins": self._options.override_pins,
        }

    def _files(self, scenario: Scenario, variant: Variant) -> dict[str, Any]:
        """What the cell's folder is made from: `files` to copy from `root`, or files `enclosed` whole."""
        root, nothing = scenario.root, {"root": None, "files": (), "enclosed": ()}
        if self.in_place:
            return nothing
        files = self._once(root, lambda: project_files(root)) if scenario.copies_root else []
        if variant.program and not variant.source and variant.program not in files:
            files = [*files, variant.program]
        # Copying into a container takes longer than a short cell does.
        if not self._runner.shares_files and _are_small([root / name for name in files]):
            return nothing | {"enclosed": [[name, *_packed(root / name)] for name in files]}
        return nothing | {
            "root": self._once((root, *files), lambda: self._runner.put(root, files)),
            "files": files,
        }

    def _once(self, key: Hashable, make: Callable[[], T]) -> T:
        """The first thread to ask makes it; the others wait, and share its failure too."""
        with self._lock:
            first = key not in self._made
            future: Future[T] = self._made.setdefault(key, Future())
        if first:
            try:
                future.set_result(make())
            except BaseException as error:
                future.set_exception(error)
        return future.result()


def _are_small(files: list[Path]) -> bool:
    if len(files) > _MAX_ENCLOSED_FILES or not all(file.is_file() for file in files):
        return False
    return sum(file.stat().st_size for file in files) <= _MAX_ENCLOSED_BYTES


def _packed(file: Path) -> tuple[str, bool]:
    """Its bytes as text, and whether it is executable."""
    return file.read_bytes().decode("latin-1"), bool(file.stat().st_mode & 0o100)
