"""Environments: those that a matrix file names, and specs such as `wine:3.12`."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from spawnlab.config.document import Document
from spawnlab.config.schema import KeyPath, unknown
from spawnlab.config.versions import is_version
from spawnlab.errors import UsageError
from spawnlab.model import Access, EnvironmentSpec

_RUNNER_OS = {"local": None, "docker": "linux", "wine": "windows"}
_SPEC_FORMS = "local, local:3.12, local:/path/to/python, docker:IMAGE, wine:3.12"


def load_matrix(file: Path) -> list[EnvironmentSpec]:
    document = Document(file, "matrix")
    specs: dict[str, EnvironmentSpec] = {}
    for index, entry in enumerate(document.data["environments"]):
        path = ("environments", index)
        for spec in _expand(document, entry, path):
            if spec.name in specs:
                problem = f"duplicate environment name {spec.name!r}; a name can hold {{python}}"
                raise document.error((*path, "name"), problem)
            specs[spec.name] = spec
    return list(specs.values())


def is_spec(text: str) -> bool:
    return text == "local" or (":" in text and text.partition(":")[0].lower() in _RUNNER_OS)


def resolve_environment(text: str, matrix: Sequence[EnvironmentSpec] = ()) -> EnvironmentSpec:
    for spec in matrix:
        if spec.name == text:
            return spec
    if not is_spec(text):
        hint = unknown("environment", text, (spec.name for spec in matrix))
        raise UsageError(f"{hint} (or give a spec: {_SPEC_FORMS})")
    runner, colon, detail = text.partition(":")
    runner = runner.lower()
    if (colon and not detail) or (runner == "wine" and not is_version(detail)):
        raise UsageError(f"{text!r} is not a whole environment; the forms are: {_SPEC_FORMS}")
    if runner == "docker":
        return EnvironmentSpec(text, runner, os="linux", image=detail)
    return EnvironmentSpec(text, runner, python=detail or None, os=_RUNNER_OS[runner])


def _expand(document: Document, entry: dict[str, Any], path: KeyPath) -> Iterator[EnvironmentSpec]:
    runner = entry["runner"]
    if runner == "docker" and "image" not in entry:
        raise document.error(path, "a docker environment needs an 'image'")
    if runner == "wine" and "python" not in entry:
        raise document.error(path, "a wine environment needs a 'python'")
    for key in ("image", "network"):
        if key in entry and runner != "docker":
            raise document.error((*path, key), f"{key!r} is only for the docker runner")
    os = _RUNNER_OS[runner] or entry.get("os")
    if entry.get("os", os) != os:
        raise document.error((*path, "os"), f"the {runner} runner provides only {os}")
    for index, version in enumerate(entry.get("python", [""])):
        version = version.strip()
        if "python" in entry and not is_version(version):
            problem = f"{version!r} is not a Python version, such as 3.12"
            raise document.error((*path, "python", index), problem)
        name, image = (entry.get(key, "").strip().replace("{python}", version) for key in ("name", "image"))
        yield EnvironmentSpec(
            name=name,
            runner=runner,
            python=version or None,
            os=os,
            image=image or None,
            access=Access(network=entry.get("network", False)),
            runs_on=entry.get("runs-on"),
        )
