"""Show which runners, Pythons and sandbox this machine has, and the command that adds each missing one."""

from __future__ import annotations

import argparse
import platform
import textwrap
from collections.abc import Iterator
from contextlib import closing

from spawnlab.cli import options
from spawnlab.cli.console import say
from spawnlab.errors import ExitStatus, UnavailableError
from spawnlab.execution.session import Session
from spawnlab.model import EnvironmentSpec, release
from spawnlab.reporting import sandboxes
from spawnlab.reporting.terminal import WIDTH, table
from spawnlab.runners import cache, container, interpreters, wine
from spawnlab.runners.tools import Tools
from spawnlab.steps import inputs

_FIRST_USE = "spawnlab run generator-arg --on"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    options.add_matrix(parser)


def run(arguments: argparse.Namespace) -> ExitStatus:
    specs = inputs.matrix(arguments.matrix)
    say(table([*_local(specs), *_docker(specs), *_wine(specs)]))
    say(textwrap.wrap(_sandbox(), WIDTH, break_on_hyphens=False))
    elsewhere = sorted(
        {spec.os for spec in specs if spec.runner == "local" and spec.os} - {interpreters.host_os()}
    )
    if elsewhere:
        say(
            f"Real {' and '.join(elsewhere)} machines come from GitHub Actions; `spawnlab init` writes a workflow."
        )
    say(f"Cache: {cache.root()}")
    return ExitStatus.OK


def _sandbox() -> str:
    with closing(Session(EnvironmentSpec("local", "local"), Tools())) as session:
        level, why_no_stronger = session.sandbox()
    obstacle = f" ({why_no_stronger})" if why_no_stronger else ""
    return f"Sandbox {sandboxes.describe(level, interpreters.host_os() == 'linux')}{obstacle}."


def _local(specs: list[EnvironmentSpec]) -> Iterator[list[str]]:
    yield ["local", "ready", f"Python {platform.python_version()}, spawnlab's own"]
    for version in sorted({spec.python for spec in specs if spec.python}, key=release):
        cached = cache.is_complete(interpreters.conda_entry(version))
        found = interpreters.find_installed(version) or (cached and "conda-forge's, in the cache")
        name = f"local:{version}"
        yield [name, "ready", found] if found else [name, "missing", f"{_FIRST_USE} {name}"]


def _docker(specs: list[EnvironmentSpec]) -> Iterator[list[str]]:
    try:
        engine = container.connect()
    except UnavailableError as error:
        yield ["docker", "missing", f"{error} (on Debian or Ubuntu: sudo apt-get install docker.io)"]
        return
    yield ["docker", "ready", f"engine {engine.version()['Version']}"]
    for image in dict.fromkeys(spec.image for spec in specs if spec.image):
        yield [
            f"docker:{image}",
            *(["ready", ""] if engine.images(image) else ["missing", f"docker pull {image}"]),
        ]


def _wine(specs: list[EnvironmentSpec]) -> Iterator[list[str]]:
    try:
        yield ["wine", "ready", wine.find_wine()[0]]
    except UnavailableError as error:
        yield ["wine", "missing", str(error)]
        return
    for version in dict.fromkeys(spec.python for spec in specs if spec.runner == "wine" and spec.python):
        ready = cache.is_complete(wine.PREFIX) and cache.is_complete(
            interpreters.conda_entry(version, windows=True)
        )
        name = f"wine:{version}"
        yield (
            [name, "ready", "conda-forge's, in the cache"]
            if ready
            else [name, "missing", f"{_FIRST_USE} {name}"]
        )
