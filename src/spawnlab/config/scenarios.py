"""Finding and reading scenario files."""

from __future__ import annotations

import os
from collections.abc import Collection, Iterator
from pathlib import Path
from typing import Any

from spawnlab.config.document import Document
from spawnlab.config.narrowing import narrowing
from spawnlab.config.schema import KeyPath, unknown
from spawnlab.config.versions import fits
from spawnlab.debug import log
from spawnlab.errors import InputError, UsageError
from spawnlab.model import CHECK, Condition, Narrowing, Outcome, Packages, Rule, Scenario, Variant
from spawnlab.project.requirements import normalised, package_in, path_in

_SUFFIXES = (".yaml", ".yml")
_INLINE_PROGRAM = "main.py"
_ONLY_FOR_A_RELEASE = ("tests", "keyword", "command", "expect")
_NOT_FOR_A_RELEASE = ("variants", "root", "library")


def load_scenarios(folder: Path, signatures: Collection[str]) -> list[Scenario]:
    """`folder` may also be one scenario's file."""
    if folder.is_file() and _is_yaml(folder.name):
        return [load_scenario(folder, _home(folder), signatures)]
    if not folder.is_dir():
        raise InputError(folder, None, "is not a folder" if folder.exists() else "no such folder")
    files: dict[str, Path] = {}
    for file in find_scenario_files(folder):
        name = scenario_id(file)
        if name in files:
            raise InputError(file, 1, f"duplicate scenario id {name!r}, also in {files[name]}")
        files[name] = file
    if not files:
        raise InputError(folder, None, "has no scenario: add NAME.yaml or NAME/scenario.yaml")
    return [load_scenario(file, folder, signatures) for file in files.values()]


def find_scenario_files(folder: Path) -> Iterator[Path]:
    seen = set()
    for current, folders, names in os.walk(folder, followlinks=True):
        real = os.path.realpath(current)
        found = sorted(Path(current, name) for name in names if _is_yaml(name))
        own = [file for file in found if file.stem.lower() == "scenario"]
        if real in seen:
            folders.clear()
            continue
        seen.add(real)
        folders[:] = [] if own else sorted(name for name in folders if not name.startswith("."))
        yield from own or found


def scenario_id(file: Path) -> str:
    return _home(file).resolve().name if _owns_folder(file) else file.stem


def load_scenario(file: Path, catalogue: Path, signatures: Collection[str]) -> Scenario:
    return _Reader(Document(file, "scenario"), signatures).scenario(catalogue)


def _is_yaml(name: str) -> bool:
    return name.lower().endswith(_SUFFIXES) and not name.startswith(".")


def _owns_folder(file: Path) -> bool:
    return file.stem.lower() == "scenario"


def _home(file: Path) -> Path:
    return file.parent if _owns_folder(file) else file


def _project_name(requirement: str) -> str:
    """What a variant's requirement overrides: the normalised name, or the text of a path or option."""
    return package_in(requirement) or requirement


class _Reader:
    def __init__(self, document: Document, signatures: Collection[str]) -> None:
        self._document = document
        self._data = document.data
        self._signatures = signatures
        self._root = (document.file.parent / self._data.get("root", ".").replace("\\", "/")).resolve()

    def scenario(self, catalogue: Path) -> Scenario:
        data, file = self._data, self._document.file
        if not os.path.isdir(self._root):  # noqa: PTH112 - Path.is_dir raises on an overlong name
            raise self._document.error(("root",), f"the root {data['root']!r} is not a folder")
        tags = tuple(tag.lower() for tag in data.get("tags", ()))
        folders = _home(file).relative_to(catalogue).parts[:-1]
        package = self._package()
        variants = (
            (self._tests_of_the_release(),)
            if package
            else tuple(self._variant(name, fields) for name, fields in data["variants"].items())
        )
        return Scenario(
            id=scenario_id(file),
            title=data.get("title", (package or "").replace("==", " ")).strip(),
            root=self._root,
            variants=variants,
            copies_root=_owns_folder(file) or "root" in data,
            summary=data.get("summary", "").strip(),
            family=next(iter(folders or tags), ""),
            references=tuple(data.get("references", ())),
            tags=tags,
            python=self._python(data, ()),
            os=tuple(data.get("os", ())),
            needs=tuple(data.get("needs", ())),
            timeout=data.get("timeout", None if package else Scenario.timeout),
            library=self._library(variants),
            package=package,
            narrowing=self._narrowing(),
        )

    def _package(self) -> str | None:
        """Returns the release that it names, if any, and refuses the keys of the other kind of scenario."""
        package: str | None = self._data.get("package")
        for key in _NOT_FOR_A_RELEASE if package else _ONLY_FOR_A_RELEASE:
            if key in self._data:
                problem = f"{key!r} {'does not go' if package else 'goes only'} with 'package'"
                hint = "; put it in a variant" if key in ("command", "expect") else ""
                raise self._document.error((key,), problem + hint)
        if package is None:
            return None
        from packaging.requirements import InvalidRequirement, Requirement

        try:
            if not Requirement(package).url:
                return "".join(package.split())
        except InvalidRequirement as error:
            log.debug("%s", error)
        problem = f"{package!r} is not a name with a version, such as 'pebble==5.2.3'"
        raise self._document.error(("package",), problem)

    def _narrowing(self) -> Narrowing:
        try:
            return narrowing(self._data.get("keyword"), self._data.get("tests", ()))
        except UsageError as error:
            raise self._document.error(("keyword",), str(error).replace("-k", "the keyword", 1)) from None

    def _tests_of_the_release(self) -> Variant:
        command = tuple(self._data.get("command", ()))
        return Variant(CHECK[1], command, packages=self._packages({}, ()), rules=self._rules(self._data, ()))

    def _library(self, variants: tuple[Variant, ...]) -> str | None:
        if "library" not in self._data:
            return None
        library = normalised(self._data["library"].strip())
        for variant in variants:
            if library not in map(package_in, variant.packages.requirements):
                problem = f"the library {library!r} is not in 'requires' for the variant {variant.name!r}"
                raise self._document.error(("library",), problem)
        return library

    def _variant(self, name: str, fields: dict[str, Any]) -> Variant:
        path = ("variants", name)
        given = [key for key in fields if key in ("program", "source", "command")]
        if len(given) != 1:
            problem = f"the variant {name!r} needs exactly one of 'program', 'source' and 'command'"
            raise self._document.error((*path, *given[1:2]), problem)
        program = _INLINE_PROGRAM if "source" in fields else None
        if "program" in fields:
            program = self._program(fields["program"], (*path, "program"))
        return Variant(
            name=name,
            command=("python", program) if program else tuple(fields["command"]),
            program=program,
            source=fields.get("source"),
            packages=self._packages(fields, path),
            timeout=fields.get("timeout"),
            rules=self._rules(fields, path),
        )

    def _program(self, text: str, path: KeyPath) -> str:
        file = Path(os.path.normpath(self._root / text.replace("\\", "/")))
        if not os.path.isfile(file):  # noqa: PTH113
            raise self._document.error(path, f"the program {text!r} does not exist in {self._root}")
        if not file.is_relative_to(self._root):
            problem = f"the program {text!r} is outside the root, so no cell would get it; set 'root'"
            raise self._document.error(path, problem)
        return file.relative_to(self._root).as_posix()

    def _packages(self, fields: dict[str, Any], path: KeyPath) -> Packages:
        shared, own = self._requirements(self._data, ()), self._requirements(fields, path)
        overridden = set(map(_project_name, own))
        kept = [requirement for requirement in shared if _project_name(requirement) not in overridden]
        return Packages((*kept, *own), fields.get("no_deps", self._data.get("no_deps", False)), self._root)

    def _requirements(self, fields: dict[str, Any], path: KeyPath) -> list[str]:
        requirements = [text.strip() for text in fields.get("requires", ())]
        for index, text in enumerate(requirements):
            if text.startswith("-") or "://" in text or path_in(text):
                continue  # a path, a URL or an option, which the installer judges
            from packaging.requirements import InvalidRequirement, Requirement

            try:
                Requirement(text)
            except InvalidRequirement:
                problem = f"{text!r} is not a pip requirement, such as 'numpy==2.2.1'"
                raise self._document.error((*path, "requires", index), problem) from None
        return requirements

    def _rules(self, fields: dict[str, Any], path: KeyPath) -> tuple[Rule, ...]:
        rules = enumerate(fields.get("expect", ()))
        return tuple(self._rule(rule, (*path, "expect", index)) for index, rule in rules)

    def _rule(self, fields: dict[str, Any], path: KeyPath) -> Rule:
        when = fields.get("when", {})
        causes = self._signature_ids(fields, "cause", path)
        symptoms = self._signature_ids(fields, "symptoms", path)
        implied = ["fail", "hang", "diverged"] if causes or symptoms else ["pass"]
        if "reason" in fields and fields.get("outcome") != ["unsupported"]:
            raise self._document.error((*path, "reason"), "a 'reason' goes only with 'outcome: unsupported'")
        return Rule(
            when=Condition(
                start_method=tuple(when.get("start_method", ())),
                os=tuple(when.get("os", ())),
                runner=tuple(when.get("runner", ())),
                python=self._python(when, (*path, "when")),
            ),
            outcomes=tuple(map(Outcome, fields.get("outcome", implied))),
            causes=causes,
            symptoms=symptoms,
            reason=fields.get("reason", "").strip() or None,
        )

    def _signature_ids(self, fields: dict[str, Any], key: str, path: KeyPath) -> tuple[str, ...]:
        names = tuple(name.strip().lower() for name in fields.get(key, ()))
        for index, name in enumerate(names):
            if name not in self._signatures:
                raise self._document.error((*path, key, index), unknown("signature", name, self._signatures))
        return names

    def _python(self, fields: dict[str, Any], path: KeyPath) -> str:
        condition: str = fields.get("python", "").strip()
        try:
            fits("3.0", condition)
        except ValueError:
            problem = f'{condition!r} is not a version condition, such as ">=3.8" or 3.12'
            raise self._document.error((*path, "python"), problem) from None
        return condition
