"""The `docker` runner: one container for an environment, with everything copied in."""

from __future__ import annotations

import contextlib
import itertools
import socket
import tarfile
import tempfile
import threading
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from spawnlab.errors import HarnessError, SpawnlabError, UnavailableError
from spawnlab.guest.protocol import Greeting
from spawnlab.model import EnvironmentSpec, Packages
from spawnlab.runners import cache, packages
from spawnlab.runners.base import GUEST, SUPERVISOR_OPTIONS, Channel, Toolset
from spawnlab.runners.tools import Tools, last_words

LABEL = "spawnlab"
_LIMITS = {"pids_limit": 2048, "mem_limit": "4g", "shm_size": "512m"}
# The container lives for as long as spawnlab holds its standard input, so it also goes after `kill -9`.
_HOLD = "import sys; sys.stdout.write('ready'); sys.stdout.flush(); sys.stdin.read()"
_STDOUT = 1


def connect() -> Any:
    import docker

    try:
        client = docker.from_env(timeout=120)
        engine_os = client.version().get("Os", "linux")
    except (docker.errors.DockerException, OSError) as error:
        if "Permission denied" in str(error):
            raise UnavailableError("no permission to use Docker; add yourself to the docker group") from None
        raise UnavailableError("no Docker engine answers; start it, or set DOCKER_HOST") from None
    if engine_os != "linux":
        raise UnavailableError(f"this Docker engine runs {engine_os} containers, not Linux ones")
    return client.api


class DockerRunner:
    shares_files = False

    def __init__(self, spec: EnvironmentSpec, tools: Tools) -> None:
        self._spec = spec
        self._tools = tools
        self._lock = threading.RLock()  # the SDK does not promise that a client is thread-safe
        self._numbers = itertools.count()
        self._container: str | None = None
        self._hold: _SocketChannel | None = None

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
            return _SocketChannel(self._api.exec_start(created, socket=True))

    def put(self, folder: Path, files: Sequence[str]) -> str:
        inside = f"spawnlab/{next(self._numbers)}/{folder.name}"
        with tempfile.TemporaryFile() as archive, self._engine(HarnessError, f"cannot copy {folder} in"):
            with tarfile.open(fileobj=archive, mode="w", dereference=True) as tar:
                for name in ("", *files):
                    tar.add(folder / name, f"{inside}/{name}", recursive=False, filter=_for_any_user)
            archive.seek(0)
            self._api.put_archive(self._container, "/", archive)
        return f"/{inside}"

    def install(self, wanted: Packages, facts: Greeting) -> Toolset:
        site = packages.overlay(wanted, facts, self._tools, foreign=True)
        return Toolset(overlay=self.put(site, [str(file.relative_to(site)) for file in site.rglob("*")]))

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
        try:
            # The engine's own record lags behind a container's death; its process list does not.
            return bool(self._container and self._api.top(self._container)["Processes"])
        except OSError:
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
                network = {} if self._spec.network else {"network_mode": "none"}
                self._container = self._api.create_container(
                    self._spec.image,
                    entrypoint=[self._python],
                    command=["-c", _HOLD],
                    stdin_open=True,
                    labels=[LABEL],
                    healthcheck={"test": ["NONE"]},
                    host_config=self._api.create_host_config(
                        init=True, auto_remove=True, **_LIMITS, **network
                    ),
                )["Id"]
                streams = dict.fromkeys(("stdin", "stdout", "stderr", "stream"), 1)
                self._hold = _SocketChannel(self._api.attach_socket(self._container, streams))
                self._api.start(self._container)
                if self._hold.says(b"ready"):
                    self._guest = self.put(GUEST, cache.guest_files())
                    return
            self.close()
        raise UnavailableError(f"the image {self._spec.image} has neither python3 nor python on its PATH")

    @contextlib.contextmanager
    def _engine(self, failure: type[SpawnlabError], doing: str) -> Iterator[None]:
        from docker.errors import DockerException

        with self._lock:
            try:
                yield
            except (DockerException, OSError) as error:
                why = getattr(error, "explanation", None) or error
                raise failure(f"{doing}: {last_words(str(why), 200)}") from None


def _for_any_user(member: tarfile.TarInfo) -> tarfile.TarInfo:
    mode = 0o755 if member.isdir() or member.mode & 0o100 else 0o644
    member.uid, member.gid, member.uname, member.gname, member.mode = 0, 0, "", "", mode
    return member


class _SocketChannel:
    def __init__(self, stream: Any) -> None:
        self._stream = stream
        self._socket = getattr(stream, "_sock", stream)  # the SDK wraps a Unix socket in a read-only file
        self._socket.settimeout(None)
        self._errors = b""
        self._reading = threading.Lock()

    def send(self, line: bytes) -> None:
        self._socket.sendall(line)

    def says(self, greeting: bytes) -> bool:
        return next(self._output(), b"").startswith(greeting)

    def lines(self) -> Iterator[bytes]:
        pending = b""
        with self._reading:
            for chunk in self._output():
                *complete, pending = (pending + chunk).split(b"\n")
                yield from complete

    def complaint(self) -> str:
        return self._errors.decode("utf-8", "replace")

    def close(self) -> None:
        with contextlib.suppress(OSError, ValueError):
            self._socket.shutdown(socket.SHUT_WR)
        if self._reading.acquire(timeout=5):
            self._reading.release()
        with contextlib.suppress(OSError, ValueError):
            getattr(self._stream, "_response", self._stream).close()
            self._socket.close()

    def _output(self) -> Iterator[bytes]:
        from docker.utils.socket import SocketError, frames_iter

        with contextlib.suppress(OSError, ValueError, SocketError):
            for stream, chunk in frames_iter(self._socket, tty=False):  # type: ignore[no-untyped-call]
                if stream == _STDOUT:
                    yield chunk
                else:
                    self._errors = (self._errors + chunk)[-4000:]
