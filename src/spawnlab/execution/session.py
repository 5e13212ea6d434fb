"""An open environment, which runs jobs from any number of threads."""

from __future__ import annotations

import sys
import threading
import time
from collections.abc import Callable, Hashable, Sequence
from concurrent.futures import Future
from contextlib import closing
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any, TypeVar, get_args

from spawnlab import debug
from spawnlab.errors import HarnessError, UnavailableError
from spawnlab.execution import tox_and_nox
from spawnlab.execution.guest_link import GuestLink, GuestLostError, Listener, Reply
from spawnlab.files import is_executable
from spawnlab.guest import protocol
from spawnlab.guest.scratch import Scratch
from spawnlab.model import (
    Author,
    Environment,
    EnvironmentSpec,
    Files,
    Job,
    Packages,
    Selection,
    default_start_method,
    release,
)
from spawnlab.project.files import named_files, project_files
from spawnlab.project.requirements import package_in
from spawnlab.runners.base import Runner, Toolset
from spawnlab.runners.packages import versions_in
from spawnlab.runners.tools import Tools, last_words

T = TypeVar("T")
_MAX_ENCLOSED_FILES, _MAX_ENCLOSED_BYTES = 50, 128 * 1024
_PROBES_CONTROLS: dict[str | None, protocol.Control] = {name: name for name in get_args(protocol.Control)}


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
        self._builders: list[Session] = []
        self._scratches: list[Scratch] = []
        self._closed = False

    def environment(self) -> Environment:
        """Opens it on first use. Raises UnavailableError where this machine cannot provide it."""
        facts = self._facts()
        return Environment(self.spec.name, "wine" if facts.wine else self.spec.runner, facts.os, facts.python)

    def sandbox(self) -> tuple[str, str | None]:
        """Returns the level that holds the runs, and why the machine allows no stronger one."""
        facts = self._facts()
        return facts.sandbox, facts.why_no_stronger

    def resolved(self, wanted: Packages) -> dict[str, str]:
        """Installs them on first use, and gives the versions of those that are asked for by name."""
        site = self.site(wanted)
        named = set(map(package_in, wanted.requirements))
        return {name: version for name, version in versions_in(site).items() if name in named} if site else {}

    def site(self, wanted: Packages) -> Path | None:
        """Installs them on first use, and gives the folder that has them."""
        return self._toolset(wanted).site

    def run(self, job: Job, listener: Listener | None = None) -> Reply:
        _refuse_what_guard_cannot_hold(job, self._facts())
        link = self._idle_link() or self._new_link()[0]
        debug.log.debug("%s: running %s under %s", self.spec.name, list(job.command), job.method)
        try:
            reply = link.ask(replace(self._request(job), reports_progress=bool(listener)), listener)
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
            closers += [threading.Thread(target=builder.close) for builder in self._builders]
            for closer in closers:
                closer.start()
            for closer in closers:
                closer.join()
            self._runner.close()
            while self._scratches:
                self._scratches.pop().close()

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
        return link, link.greeting(self._runner.opening())

    def _toolset(self, wanted: Packages) -> Toolset:
        facts = self._facts()
        return (
            self._once(wanted, lambda: self._runner.install(wanted, facts, self._build))
            if wanted.requirements
            else Toolset()
        )

    def _build(self, command: Sequence[str], folder: Path, writable: Sequence[Path]) -> str | None:
        """Runs an installer on this machine. Returns its complaint, if it failed."""
        spec = EnvironmentSpec("build", "local", access=self.spec.access)
        return self._install_with(Job(tuple(command), Files(folder)), spec, sys.executable, writable)

    def _install_with(
        self, job: Job, spec: EnvironmentSpec, command_python: str | None, writable: Sequence[Path]
    ) -> str | None:
        """Runs a job that installs packages: in the sandbox, but with the network and with these folders open."""
        opened = (*spec.access.writable, *(path.resolve() for path in writable))
        spec = replace(spec, access=replace(spec.access, network=True, writable=opened))
        with closing(Session(spec, self.tools, command_python)) as builder:
            self._builders.append(builder)
            if self._closed:
                raise HarnessError("interrupted")
            answer = builder.run(replace(job, author=Author.SPAWNLAB, is_tool=True, timeout=None)).answer
        if not answer.exit_code:
            return None
        said = last_words(answer.stderr or answer.stdout) or f"it ended with status {answer.exit_code}"
        refused = [one.target for one in answer.testimony.events if isinstance(one, protocol.Refused)]
        return (
            f"{said}; the sandbox refused a write to {refused[-1]}, which --writable allows"
            if refused
            else said
        )

    def _with_environments(self, request: protocol.Request, job: Job) -> protocol.Request:
        """Has tox or nox use the environments that it has made beforehand."""
        tool, access = tox_and_nox.tool_of(job.command), self.spec.access
        if tool is None or self.spec.runner != "local" or access.network or access.no_sandbox:
            return request

        def make() -> Path:
            self._scratches.append(Scratch())
            folder = Path(self._scratches[-1].path)
            self.tools.notify(f"{tool.name} is making its environments")
            making = replace(job, command=tool.command(job.command, folder, tool.only_installs), stdin=None)
            writable = [folder, *tox_and_nox.caches()]
            if complaint := self._install_with(making, self.spec, self._command_python, writable):
                raise HarnessError(f"{tool.name} could not make its environments: {complaint}")
            return folder

        folder = self._once((job.command, job.files, job.packages), make)
        # Only an overlay lets the tool write its logs there unless the folder is opened.
        opened = [] if self._facts().sandbox == "overlay" else [str(folder)]
        command = tool.command(job.command, folder, tool.installs_nothing)
        return replace(request, command=command, writable=[*request.writable, *opened])

    def _request(self, job: Job) -> protocol.Request:
        toolset = self._toolset(job.packages)
        request = protocol.Request(
            command=job.command,
            probe=None
            if job.is_tool
            else protocol.ProbeSettings(
                method=job.method,
                override_pins=job.override_pins,
                own_packages=job.own_packages,
                delays=job.delays.seconds,
                delayed_children=job.delays.children,
                delay_before_first=job.delays.before_first,
                runs_every_test=job.runs_every_test,
                skips_repeats=job.runs_every_test and job.chooses_tests,
                control=_PROBES_CONTROLS.get(job.control),
                subjects=job.subjects,
                expression=job.narrowing.expression,
                tests=job.narrowing.tests,
            ),
            timeout=job.timeout,
            variables=job.variables,
            python=toolset.python,
            packages=toolset.packages,
            root=str(job.files.root),
            enclosed=[
                protocol.EnclosedFile(name=name, data=data.decode("latin-1"))
                for name, data in job.files.edits
            ],
            has_neighbours=job.files.has_neighbours,
            network=self.spec.access.network,
            writable=[str(path) for path in self.spec.access.writable if self._runner.shares_files],
            command_as_given=self._command_python is not None,
            keep_journal=debug.is_on(),
            patience=job.patience,
            is_brief=job.is_brief,
            selection=_selection(job.selection) if job.selection else None,
            test_timeout=job.test_timeout,
            stdin=self._once(job.stdin, partial(self._input_there, job.stdin)) if job.stdin else None,
        )
        return self._with_files(self._with_environments(request, job), job.files)

    def _input_there(self, folder: Path) -> str | None:
        """A container gets the input whole. If none has come in a second, it gets none."""
        began = time.monotonic()
        while not self._runner.shares_files and len(list(folder.iterdir())) < 2 and not self._closed:
            if time.monotonic() > began + 1 and not (folder / protocol.INPUT).stat().st_size:
                return None
            time.sleep(0.02)
        return self._runner.put(folder, [file.name for file in folder.iterdir()])

    def _with_files(self, request: protocol.Request, files: Files) -> protocol.Request:
        root, names = files.root, files.names
        if names is None and (files.is_moved or not self._runner.shares_files):
            listed = [*self._once(root, lambda: project_files(root)), *named_files(root, request.command)]
            names = tuple((name, name) for name in dict.fromkeys(listed))
        if self._runner.shares_files:
            return replace(request, root=self._runner.put(root, ()), files=names)
        sources = tuple(dict.fromkeys(source for _, source in names or ()))
        # Copying into a container takes longer than a short job does.
        small = self._once((root, names), lambda: _enclosed(root, names or ()))
        if small is not None:
            return replace(request, root="/", files=(), enclosed=[*small, *request.enclosed])
        there = self._once((root, *sources, ""), lambda: self._runner.put(root, sources))
        return replace(request, root=there, files=names)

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


def _refuse_what_guard_cannot_hold(job: Job, facts: protocol.Greeting) -> None:
    """`guard` cannot stop native code. So it runs only what does no more than the user's own runs do."""
    if facts.sandbox != "guard" or job.author is Author.SPAWNLAB:
        return
    if release(facts.python) < (3, 8):
        why = "needs Python 3.8"
    elif job.author is Author.VARIANT or job.override_pins:
        why = "cannot stop native code, so it runs only your own unchanged command"
    elif job.method != (default := default_start_method(facts.os, facts.python)):
        why = f"cannot stop native code, so it runs your command only under {default}"
    else:
        return
    raise UnavailableError(
        f"this machine's only sandbox is guard, which {why}; give --no-sandbox if the command can do no harm, "
        "or use --on docker:IMAGE"
    )


def _enclosed(root: Path, names: Sequence[tuple[str, str]]) -> list[protocol.EnclosedFile] | None:
    """The files whole, or None if they are too many or too large for a request."""
    files = {name: root / source for name, source in names}
    if len(files) > _MAX_ENCLOSED_FILES or not all(file.is_file() for file in files.values()):
        return None
    if sum(file.stat().st_size for file in files.values()) > _MAX_ENCLOSED_BYTES:
        return None
    return [
        protocol.EnclosedFile(
            name=name, data=file.read_bytes().decode("latin-1"), executable=is_executable(file)
        )
        for name, file in files.items()
    ]
