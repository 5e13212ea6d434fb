"""An open environment, which runs jobs from any number of threads."""

from __future__ import annotations

import tempfile
import threading
import time
from collections.abc import Callable, Hashable, Iterator
from concurrent.futures import Future
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any, TypeVar

from spawnlab import debug
from spawnlab.errors import HarnessError, UnavailableError
from spawnlab.execution.guest_link import GuestLink, GuestLostError, Reply
from spawnlab.files import is_executable
from spawnlab.guest import protocol
from spawnlab.guest.supervisor import workspace
from spawnlab.model import Environment, EnvironmentSpec, Files, Job, Packages, Selection
from spawnlab.project.files import project_files
from spawnlab.project.requirements import package_in
from spawnlab.runners.base import Runner, Toolset
from spawnlab.runners.packages import versions_in
from spawnlab.runners.tools import Tools

T = TypeVar("T")
_MAX_ENCLOSED_FILES, _MAX_ENCLOSED_BYTES = 50, 128 * 1024


def make_runner(spec: EnvironmentSpec, tools: Tools, command_python: str | None = None) -> Runner:
    if spec.runner == "docker":
        from spawnlab.runners.container import DockerRunner

        return DockerRunner(spec, tools)
    if spec.runner == "wine":
        from spawnlab.runners.wine import WineRunner

        return WineRunner(spec, tools)
    from spawnlab.runners.local import LocalRunner

    return LocalRunner(spec, tools, command_python)


class Session:
    """Each thread that has a job under way has a supervisor to itself; idle ones are reused."""

    def __init__(self, spec: EnvironmentSpec, tools: Tools, command_python: str | None = None) -> None:
        """With `command_python`, bare `local` is that interpreter, and commands are run as they are given."""
        self.spec = spec
        self.tools = tools
        self._command_python = command_python if spec.runner == "local" and spec.python is None else None
        self._runner = make_runner(spec, tools, self._command_python)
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

    def resolved(self, wanted: Packages) -> dict[str, str]:
        """Installs them on first use, and gives the versions of those that are asked for by name."""
        site = self._toolset(wanted).site
        named = set(map(package_in, wanted.requirements))
        return {name: version for name, version in versions_in(site).items() if name in named} if site else {}

    def run(self, job: Job, listener: Callable[[protocol.Progress], None] | None = None) -> Reply:
        self._facts()
        link = self._idle_link() or self._new_link()[0]
        debug.log.debug("%s: running %s under %s", self.spec.name, list(job.command), job.method)
        try:
            with self._prepared(self._request(job), job.files.root) as request:
                reply = link.ask(replace(request, reports_progress=bool(listener)), listener)
        except GuestLostError:
            link.close()
            raise
        finally:
            with self._lock:
                self._idle.append(link)
        answer = reply.answer
        debug.log.debug("%s: %s ended: %s", self.spec.name, job.method, answer.hang or answer.exit_code)
        if answer.journal is not None:
            debug.keep_journal(answer.journal, job.method)
        return reply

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

    def _facts(self) -> protocol.Greeting:
        return self._once("open", self._open)

    def _open(self) -> protocol.Greeting:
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

    def _new_link(self) -> tuple[GuestLink, protocol.Greeting]:
        with self._lock:
            if self._closed:
                raise HarnessError("interrupted")
            if self._runner.revive():
                self._made = {"open": self._made["open"]}  # what was copied in is gone
            link = GuestLink(self._runner.launch())
            self._links.append(link)
        return link, link.greeting()

    def _toolset(self, wanted: Packages) -> Toolset:
        facts = self._facts()
        return (
            self._once(wanted, lambda: self._runner.install(wanted, facts))
            if wanted.requirements
            else Toolset()
        )

    def _request(self, job: Job) -> protocol.Request:
        toolset = self._toolset(job.packages)
        request = protocol.Request(
            command=job.command,
            probe=protocol.ProbeSettings(
                method=job.method,
                override_pins=job.override_pins,
                own_packages=job.own_packages,
                delays=job.delays.seconds,
                delayed_children=job.delays.children,
                delay_before_first=job.delays.before_first,
                linked_files=_text(job.files.linked_files),
                runs_every_test=job.runs_every_test,
                survey=job.survey,
            ),
            timeout=job.timeout,
            python=toolset.python,
            overlay=toolset.overlay,
            command_as_given=self._command_python is not None,
            keep_journal=debug.is_on(),
            patience=job.patience,
            is_brief=job.is_brief,
            selection=_selection(job.selection) if job.selection else None,
            test_timeout=job.test_timeout,
            import_folders=job.files.import_folders,
            stdin=self._once(job.stdin, partial(self._input_there, job.stdin)) if job.stdin else None,
        )
        if job.files.in_place and self.spec.runner == "local":
            return replace(
                request, in_place=str(job.files.root), original=_text(job.files.original), keep_temporary=True
            )
        return self._with_files(request, job.files)

    @contextmanager
    def _prepared(self, request: protocol.Request, root: Path) -> Iterator[protocol.Request]:
        if not (self._runner.copies_slowly and request.files):
            yield request
            return
        folder = Path(tempfile.mkdtemp(prefix="spawnlab-")).resolve()
        try:
            try:
                workspace.copy_files(str(root), request.files, str(folder))
            except OSError as error:
                raise HarnessError(f"cannot copy {root} for a cell: {error}") from None
            yield replace(request, files=(), prepared=self._runner.put(folder, request.files))
        finally:
            workspace.remove(str(folder))

    def _input_there(self, folder: Path) -> str | None:
        """A container gets the input whole. If none has come in a second, it gets none."""
        began = time.monotonic()
        while not self._runner.shares_files and len(list(folder.iterdir())) < 2 and not self._closed:
            if time.monotonic() > began + 1 and not (folder / protocol.INPUT).stat().st_size:
                return None
            time.sleep(0.02)
        return self._runner.put(folder, [file.name for file in folder.iterdir()])

    def _with_files(self, request: protocol.Request, files: Files) -> protocol.Request:
        root, inline = files.root, []
        names = list(files.names or ())
        if files.whole and files.names is None:
            names = self._once(root, lambda: project_files(root))
        if files.program and files.source:
            inline = [protocol.EnclosedFile(name=files.program, data=files.source.encode().decode("latin-1"))]
        elif files.program and files.program not in names:
            names = [*names, files.program]
        # Copying into a container takes longer than a short job does.
        if not self._runner.shares_files and (
            small := self._once((*names, root), lambda: _enclosed(root, names))
        ):
            return replace(request, enclosed=[*small, *inline])
        there = self._once((root, *names, ""), lambda: self._runner.put(root, names)) if names else None
        return replace(request, root=there, files=names, enclosed=inline)

    def _once(self, key: Hashable, make: Callable[[], T]) -> T:
        """The first thread to ask makes it; the others wait, and share its failure too."""
        with self._lock:
            first = key not in self._made
            future: Future[T] = self._made.setdefault(key, Future())
        if first:
            try:
                future.set_result(make())
            except BaseException as error:
                if future.done():  # Ctrl-C came just as the result was set
                    raise
                future.set_exception(error)
        return future.result()


def _selection(chosen: Selection) -> protocol.Selection:
    return protocol.Selection(kind=chosen.kind, tests=(*chosen.tests, *chosen.files))


def _text(path: Path | None) -> str | None:
    return str(path) if path else None


def _enclosed(root: Path, names: list[str]) -> list[protocol.EnclosedFile]:
    """The files whole, or none if they are too many or too large for a request."""
    files = {name: root / name for name in names}
    if len(files) > _MAX_ENCLOSED_FILES or not all(file.is_file() for file in files.values()):
        return []
    if sum(file.stat().st_size for file in files.values()) > _MAX_ENCLOSED_BYTES:
        return []
    return [
        protocol.EnclosedFile(
            name=name, data=file.read_bytes().decode("latin-1"), executable=is_executable(file)
        )
        for name, file in files.items()
    ]
