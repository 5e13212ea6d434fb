"""The `docker` runner: one container for an environment, with everything copied in."""

from __future__ import annotations

import contextlib
import itertools
import queue
import re
import tarfile
import tempfile
import threading
from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import Any

from spawnlab.errors import HarnessError, SpawnlabError, UnavailableError
from spawnlab.files import is_executable
from spawnlab.guest.protocol import Greeting, Opening
from spawnlab.model import EnvironmentSpec, Packages
from spawnlab.runners import cache, packages
from spawnlab.runners.base import GUEST, SUPERVISOR_OPTIONS, Builder, Channel, Toolset
from spawnlab.runners.engine_stream import EngineStream, connection_errors
from spawnlab.runners.tools import Tools, last_words

LABEL = "spawnlab"
_LIMITS = {"pids_limit": 2048, "mem_limit": "4g", "shm_size": "512m"}
_PATIENCE = 30.0


def connect() -> Any:
    import docker

    try:
        client = docker.from_env(timeout=120)
        engine_os = client.version().get("Os", "linux")
    except Exception as error:  # each transport has errors of its own: paramiko's, pywin32's, requests'
        raise UnavailableError(_why_unreachable(error)) from None
    if engine_os != "linux":
        raise UnavailableError(f"this Docker engine runs {engine_os} containers, not Linux ones")
    return client.api


def _why_unreachable(error: Exception) -> str:
    said = str(error)
    if "Install paramiko" in said:
        return "an ssh:// Docker host needs paramiko; install it beside spawnlab: pip install paramiko"
    if "Permission denied" in said:
        return "no permission to use Docker; add yourself to the docker group"
    if isinstance(error, OSError) or re.search(r"Connection (aborted|refused)|CreateFile|timed out", said):
        return "no Docker engine answers; start it, or set DOCKER_HOST"
    return f"cannot use the Docker engine: {last_words(said, 200)}"


class DockerRunner:
    shares_files = False

    def __init__(self, spec: EnvironmentSpec, tools: Tools) -> None:
        self._spec = spec
        self._tools = tools
        self._lock = threading.RLock()  # the SDK does not promise that a client is thread-safe
        self._numbers = itertools.count()
        self._container: str | None = None
        self._hold: _Hold | None = None

    def start(self) -> None:
        self._api = connect()
        self._pull_if_missing()
        self._start_container()

    def revive(self) -> bool:
        with self._lock:
            if self._is_running():
                return False
            self.close()
            self._start_container()
            return True

    def launch(self) -> Channel:
        with self._engine(HarnessError, "cannot start the guest"):
            command = [self._python, *SUPERVISOR_OPTIONS, f"{self._guest}/supervise.py"]
            created = self._api.exec_create(self._container, command, stdin=True)
            return EngineStream(self._api.exec_start(created, socket=True))

    def opening(self) -> Opening:
        return Opening(sandbox="container")

    def put(self, folder: Path, files: Sequence[str]) -> str:
        inside = f"spawnlab/{next(self._numbers)}/{folder.name}"
        with tempfile.TemporaryFile() as archive, self._engine(HarnessError, f"cannot copy {folder} in"):
            with tarfile.open(fileobj=archive, mode="w", dereference=True) as tar:
                for name in ("", *files):
                    for_any_user = partial(_for_any_user, folder / name)
                    tar.add(folder / name, f"{inside}/{name}", recursive=False, filter=for_any_user)
            archive.seek(0)
            self._api.put_archive(self._container, "/", archive)
        return f"/{inside}"

    def install(self, wanted: Packages, facts: Greeting, build: Builder) -> Toolset:
        site = packages.folder_of(wanted, facts, self._tools, build, foreign=True)
        files = [str(file.relative_to(site)) for file in site.rglob("*")]
        return Toolset(packages=self.put(site, files), site=site)

    def close(self) -> None:
        with self._lock:
            container, hold, self._container, self._hold = self._container, self._hold, None, None
            if container:
                # It may be removing itself already; then wait for that.
                with contextlib.suppress(HarnessError), self._engine(HarnessError, ""):
                    try:
                        self._api.remove_container(container, v=True, force=True)
                    except OSError:
                        self._api.wait(container, timeout=20, condition="removed")
            if hold:
                hold.close()

    def _is_running(self) -> bool:
        """The engine's record lags behind a container's death, so the container itself is asked first."""
        from docker.errors import NotFound

        answer = self._hold.answers() if self._hold else False
        if answer is not None:
            return answer
        with self._engine(HarnessError, "cannot inspect the container"):
            try:
                return bool(self._api.inspect_container(self._container)["State"]["Running"])
            except NotFound:
                return False

    def _pull_if_missing(self) -> None:
        from docker.errors import ImageNotFound
        from docker.utils import parse_repository_tag

        image = self._spec.image or ""
        with self._engine(UnavailableError, f"the image {image} is not here and could not be pulled"):
            with contextlib.suppress(ImageNotFound):
                self._api.inspect_image(image)
                return
            self._tools.notify(f"pulling {image}")
            repository, tag = parse_repository_tag(image)
            layers: dict[str, bool] = {}
            for event in self._api.pull(repository, tag or "latest", stream=True, decode=True):
                if "error" in event:
                    raise OSError(event["error"])
                if event.get("status") in ("Pulling fs layer", "Pull complete"):
                    layers[event["id"]] = event["status"] == "Pull complete"
                    if layers[event["id"]]:
                        self._tools.notify(f"pulling {image}: {sum(layers.values())} of {len(layers)} layers")

    def _start_container(self) -> None:
        for self._python in ("python3", "python"):
            with self._engine(UnavailableError, f"cannot start a container from {self._spec.image}"):
                network = {} if self._spec.access.network else {"network_mode": "none"}
                self._container = self._api.create_container(
                    self._spec.image,
                    entrypoint=[self._python],
                    command=["-c", _Hold.PROGRAM],
                    stdin_open=True,
                    labels=[LABEL],
                    healthcheck={"test": ["NONE"]},
                    host_config=self._api.create_host_config(
                        init=True, auto_remove=True, **_LIMITS, **network
                    ),
                )["Id"]
                streams = dict.fromkeys(("stdin", "stdout", "stderr", "stream"), 1)
                self._hold = _Hold(EngineStream(self._api.attach_socket(self._container, streams)))
                self._api.start(self._container)
                if self._is_running():
                    self._guest = self.put(GUEST, cache.guest_files())
                    return
            self.close()
        raise UnavailableError(f"the image {self._spec.image} has neither python3 nor python on its PATH")

    @contextlib.contextmanager
    def _engine(self, failure: type[SpawnlabError], doing: str) -> Iterator[None]:
        from docker.errors import DockerException

        errors: tuple[type[Exception], ...] = (DockerException, *connection_errors())
        with self._lock:
            try:
                yield
            except errors as error:
                why = getattr(error, "explanation", None) or error
                raise failure(f"{doing}: {last_words(str(why), 200)}") from None


def _for_any_user(file: Path, member: tarfile.TarInfo) -> tarfile.TarInfo:
    mode = 0o755 if member.isdir() or is_executable(file) else 0o644
    member.uid, member.gid, member.uname, member.gname, member.mode = 0, 0, "", "", mode
    return member


class _Hold:
    """The container's main process. It lives for as long as spawnlab holds its input, even after `kill -9`."""

    PROGRAM = "import os\nwhile os.read(0, 1): os.write(1, b'ready\\n')"

    def __init__(self, stream: EngineStream) -> None:
        self.close = stream.close
        self._stream = stream
        self._answers: queue.SimpleQueue[bool] = queue.SimpleQueue()
        threading.Thread(target=self._listen, daemon=True).start()

    def answers(self) -> bool | None:
        """None if it neither answers nor has ended."""
        try:
            self._stream.send(b"\n")
            return self._answers.get(timeout=_PATIENCE)
        except OSError:
            return False
        except queue.Empty:
            return None

    def _listen(self) -> None:
        for line in self._stream.lines():
            if line == b"ready":
                self._answers.put(True)
        self._answers.put(False)
