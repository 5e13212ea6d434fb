"""A project's Python files, and which of them a finding speaks of."""

from __future__ import annotations

import difflib
import re
from collections.abc import Iterator, Mapping, Sequence
from pathlib import PurePosixPath

import libcst as cst

from spawnlab.errors import InputError
from spawnlab.fixing.rewrites import syntax
from spawnlab.fixing.rewrites.problems import Problem
from spawnlab.fixing.rewrites.source import Source
from spawnlab.model import Location
from spawnlab.project.layout import SOURCE_FOLDERS, is_test_file


class Sources:
    def __init__(self, files: Mapping[str, bytes], script: str | None = None) -> None:
        """`script` is the file that runs as `__main__`."""
        self.script = script
        self.changed: dict[str, bytes] = {}
        self.obstacles: dict[str, str] = {}  # what stopped a codemod, such as a file that cannot be read
        self._files = dict(files)
        self._parsed: dict[tuple[str, bytes], Source | InputError] = {}

    def with_file(self, name: str, data: bytes) -> Sources:
        other = Sources(self._files | {name: data}, self.script)
        other.changed, other.obstacles, other._parsed = (
            self.changed | {name: data},
            self.obstacles,
            self._parsed,
        )
        return other

    def get(self, name: str | None) -> Source | None:
        if name is None or name not in self._files:
            return None
        parsed = self._parse(name)
        if isinstance(parsed, InputError):
            self.obstacles[name] = str(parsed)
            return None
        return parsed

    def at(self, place: Location | None) -> Source | None:
        """An installed copy names its files from site-packages, and counts only if it has the same line."""
        source = self.get(self._name_of(place))
        if not (source and place and place.line):
            return None
        return (
            source
            if _ascii(source.text_of_line(place.line)).startswith(_ascii(place.source or "")[:40])
            else None
        )

    def calls_at(self, places: Sequence[Location]) -> dict[cst.Call, Source]:
        """Returns each call that covers one of these lines, with its file."""
        return {
            call: source
            for place in places
            if (source := self.at(place))
            for call in source.all(cst.Call)
            if source.covers(call, place.line)
        }

    def module(self, dotted: str, near: Source | None = None) -> Source | None:
        ends = [f"/{dotted.replace('.', '/')}{end}" for end in (".py", "/__init__.py")]
        names = [name for name in self._files if f"/{name}".endswith(tuple(ends))]
        names = [name for name in names if self.module_name(name) == dotted] or [
            name for name in names if "." in dotted
        ]
        return self.get(near.name if near and near.name in names else min(names, key=len, default=None))

    def module_name(self, name: str) -> str:
        path = PurePosixPath(name)
        parts = [] if path.stem == "__init__" else [path.stem]
        while str(path := path.parent) != "." and f"{path}/__init__.py" in self._files:
            parts.insert(0, path.name)
        return ".".join(parts)

    def absolute(self, source: Source, dotted: str) -> str:
        """Returns in full a name that a file has imported from its own package."""
        rest = dotted.lstrip(".")
        parts = self.module_name(source.name).split(".") + [""] * source.name.endswith("__init__.py")
        return ".".join([*parts[: len(rest) - len(dotted)], rest]) if rest != dotted else dotted

    def take_refusals(self) -> list[str]:
        """Returns those of every file since it was last asked."""
        parsed = [one for one in self._parsed.values() if isinstance(one, Source)]
        found = [why for source in parsed for why in source.refusals]
        for source in parsed:
            source.refusals.clear()
        return list(dict.fromkeys(found))

    def mentioning(self, word: str) -> Iterator[Source]:
        parsed = (self._parse(name) for name in self._names_with(word))
        return (source for source in parsed if isinstance(source, Source))

    def is_a_program(self, source: Source) -> bool:
        """Returns whether it is a script or a test, as opposed to a module for others to use."""
        is_library = "." in self.module_name(source.name) or source.name.endswith("__init__.py")
        return (
            source.name == self.script or is_test_file(source.name) or (source.is_script and not is_library)
        )

    def imported_from(self, source: Source) -> dict[str, tuple[Source, cst.CSTNode]]:
        """Returns the names that other files take from it, each with a place where one does."""
        module = self.module_name(source.name)
        found: dict[str, tuple[Source, cst.CSTNode]] = {}
        for file in self.mentioning(module.rpartition(".")[2]):
            for line in file.all(cst.ImportFrom):
                origin = "." * len(line.relative) + (syntax.text(line.module) if line.module else "")
                if self.absolute(file, origin) == module:
                    is_all = isinstance(line.names, cst.ImportStar)
                    found |= dict.fromkeys((file.words if is_all else syntax.words_in(line)), (file, line))
            for node in file.all(cst.Attribute):
                if self.absolute(file, file.dotted(node.value)) == module and file is not source:
                    found[node.attr.value] = (file, node)
        return found

    def is_internal(self, source: Source, name: str) -> bool:
        """Whether only this file can depend on a definition of it, so that the definition may change."""
        is_exported = re.search(rf"""['"]{re.escape(name)}['"]""", source.module.code)
        is_private = name.startswith("_") or self.is_a_program(source)
        return is_private and not is_exported and self._names_with(name) in ([], [source.name])

    def is_among(self, problem: Problem, later: Sources, problems: Sequence[Problem]) -> bool:
        """Whether a problem of these files is one of those that a later version of them has."""
        return any(one.subject == problem.subject for one in self.at_its_place(problem, later, problems))

    def at_its_place(self, problem: Problem, later: Sources, problems: Sequence[Problem]) -> list[Problem]:
        """Returns those problems of a later version that are at the line of this one."""
        lines, name = self._lines_in(later, problem.place), self._name_of(problem.place)
        return [
            one
            for one in problems
            if lines is None or (self._name_of(one.place) == name and one.place and one.place.line in lines)
        ]

    def _lines_in(self, later: Sources, place: Location | None) -> range | None:
        """What a line has become."""
        name = self._name_of(place)
        if not (name and place and place.line):
            return None
        old, new = ([line.strip() for line in one._files[name].splitlines()] for one in (self, later))
        for kind, start, end, new_start, new_end in difflib.SequenceMatcher(
            None, old, new, False
        ).get_opcodes():
            if start < place.line <= end:
                moved = place.line + new_start - start
                return range(moved, moved + 1) if kind == "equal" else range(new_start + 1, new_end + 1)
        return None

    def _name_of(self, place: Location | None) -> str | None:
        names = (f"{top}{place.file}" for top in ("", *(f"{one}/" for one in SOURCE_FOLDERS)) if place)
        return next((name for name in names if name in self._files), None)

    def _names_with(self, word: str) -> list[str]:
        spelt = word.encode()
        pattern = re.compile(rb"\b%s\b" % re.escape(spelt))
        return [name for name, data in self._files.items() if spelt in data and pattern.search(data)]

    def _parse(self, name: str) -> Source | InputError:
        key = (name, self._files[name])
        if key not in self._parsed:
            try:
                self._parsed[key] = Source(*key)
            except InputError as error:
                self._parsed[key] = error
        return self._parsed[key]


def _ascii(line: str) -> str:
    return re.sub(r"[^!-~]|\.\.\.$", "", line)
