"""Keeps the program's data out of the files that are written. The terminal shows it.

A value stays if it is None, a boolean, a small number, a literal of the source, or something that the program
printed. Any other is replaced by its type and size.
"""

from __future__ import annotations

import ast
import builtins
import re
import shlex
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

from spawnlab.model import ORDINARY, START_METHODS, Cell, Culprit, Difference, Finding, Results
from spawnlab.project.files import project_files
from spawnlab.project.layout import SOURCE_FOLDERS, python_files
from spawnlab.project.sources import parsed, source_bytes
from spawnlab.results.masking import masked_cell

# The probe may have cut a value short, so a string need not be closed.
_STRING = r"""b?'(?:[^'\\\n]|\\.)*(?:'|$)|b?"(?:[^"\\\n]|\\.)*(?:"|$)"""
_NUMBER = r"-?\d+(?:\.\d+)?(?:e[-+]?\d+)?"
_ATOM = re.compile(rf"(?<![\w.#])(?:(?P<string>{_STRING})|(?P<number>{_NUMBER})(?!\w))")
_KEY = re.compile(rf"\[(?!\d{{1,7}}\])(?:{_STRING}|[^\]])*\]")
_WITHHELD_MESSAGE = re.compile(r"<a message of [\d,]+ characters>")
_CHECKSUM = re.compile(r" ?#[0-9a-f]{8}\b")
_SIZE = re.compile(
    r"<[\w.]+ of (?:length [\d,]+|[\d,]+ (?:bits|items?)|shape \([\d, ]*\))>"
    r"|<\d+ bytes>|<a line of [\d,]+ characters>|\.\.\. \d+ in all"
)
_COMPOUND = re.compile(r"(?P<type>[\w.]*)(?P<bracket>[(\[{]).*[)\]}.]", re.DOTALL)
_PLAIN_TYPES = {"(": "tuple", "[": "list", "{": "set"}
_NAME = re.compile(r"[A-Za-z_<][\w.<>]*")
_SMALL = re.compile(r"-?\d{1,4}|-?\d{1,3}\.\d{1,3}")
_MOST_NUMBERS = 1  # several small ones can be a date, or a card's number
_ERRORS_ABOUT_NAMES = ("AttributeError", "ImportError", "ModuleNotFoundError", "NameError", "TypeError")
_SUBCOMMANDS = ("run", "test", "discover")
_SHORTEST_ARGUMENT = 4
_MOST_FILES = 5000
_LARGEST_SOURCE = 2 * 1024 * 1024


class Withholder:
    def __init__(self, root: Path, inline_source: str | None = None) -> None:
        self._root = root
        self._inline_source = inline_source or ""
        self._inline = _literals((inline_source or "").encode())
        self._by_file: dict[str, set[object]] = {}

    def for_files(self, results: Results) -> Results:
        return replace(results, cells=tuple(map(self.without_values, results.cells)))

    def without_values(self, cell: Cell) -> Cell:
        """Returns the cell without the values that the program never printed."""
        printed = f"{cell.stdout}\n{cell.stderr}"
        cell = _with_each_finding(cell, lambda finding: self._public(finding, printed).finding(finding))
        return replace(
            cell, unobserved=tuple(_without_arguments(line, self._root)[0] for line in cell.unobserved)
        )

    def without_output(self, results: Results) -> Results:
        """Returns a check's results for a public tracker: no output of the program, and no value of an argument."""
        arguments: set[str] = set()

        def command(line: str) -> str:
            shown, hidden = _without_arguments(line, self._root)
            arguments.update(word for word in hidden if len(word) >= _SHORTEST_ARGUMENT)
            return shown

        def rerun(line: str) -> str:
            own, separator, rest = line.partition(" -- ")
            return own + separator + command(rest)

        scenarios = tuple(replace(info, title=command(info.title), listings=()) for info in results.scenarios)
        cells = [
            replace(
                _with_each_finding(cell, lambda one: self._public(one, "").without_output(one)),
                stdout="",
                stderr="",
                rerun=cell.rerun and rerun(cell.rerun),
                unobserved=tuple(map(command, cell.unobserved)),
            )
            for cell in results.cells
        ]
        words = sorted(arguments.difference(START_METHODS), key=len, reverse=True)
        if words:
            pattern = re.compile(rf"(?<![\w-])(?:{'|'.join(map(re.escape, words))})(?![\w-]|\.py)")
            cells = [masked_cell(cell, lambda text: pattern.sub("***", text)) for cell in cells]
        return replace(results, cells=tuple(cells), scenarios=scenarios)

    def _public(self, finding: Finding, printed: str) -> _Public:
        places = [finding.location, finding.called_from, finding.started_at]
        places += [one.set_at for one in finding.inherited] + [one.defined_at for one in finding.culprits]
        files = {place.file for place in places if place}
        for file in files.difference(self._by_file):
            candidates = (self._root / folder / file for folder in ("", *SOURCE_FOLDERS))
            found = [one for one in candidates if one.is_file() and one.stat().st_size <= _LARGEST_SOURCE]
            self._by_file[file] = _literals(source_bytes(found[0])) if found else set()
        return _Public(self._inline.union(*(self._by_file[file] for file in files)), printed, self._is_a_name)

    def _is_a_name(self, text: str) -> bool:
        """Returns whether each word of it stands in the project's source, so that it is not from the program's data."""
        return self._words.issuperset(re.findall(r"\w+", text))

    @cached_property
    def _words(self) -> set[str]:
        files = python_files(project_files(self._root))[:_MOST_FILES]
        sources = [
            self._inline_source,
            *(source_bytes(self._root / name).decode("utf-8", "replace") for name in files),
        ]
        return {word for source in sources for word in re.findall(r"\w+", source)}


@dataclass(frozen=True)
class _Public:
    """What may be written of one finding."""

    literals: set[object]
    printed: str
    is_a_name: Callable[[str], bool]

    def finding(self, finding: Finding) -> Finding:
        message = self._message(finding) if finding.error_type else finding.message
        differences = tuple(map(self._difference, finding.differences))
        for difference, public in zip(finding.differences, differences, strict=True):
            for line, shown in zip(difference.lines, public.lines, strict=True):
                message = message.replace(line, shown) if line != shown else message
        return replace(
            finding,
            message=message,
            differences=differences,
            inherited=tuple(
                replace(
                    one,
                    name=self._path(one.name),
                    parent=self._value(one.parent),
                    child=self._value(one.child),
                )
                for one in finding.inherited
            ),
            culprits=tuple(map(self._culprit, finding.culprits)),
        )

    def without_output(self, finding: Finding) -> Finding:
        finding = self.finding(finding)  # a value that the program printed is its output
        # With no exception, what follows a colon is a line that the program wrote.
        message = finding.message if finding.error_type else finding.message.partition(": ")[0]
        kept = tuple(one for one in finding.differences if one.effect not in ("stdout", "stderr"))
        return replace(finding, message=message, differences=kept)

    def _message(self, finding: Finding) -> str:
        """Python's own messages quote the program's data. Those of other code may hold it anywhere."""
        message = finding.message
        if self._is_public(message) or _WITHHELD_MESSAGE.fullmatch(message):
            return message
        if finding.signature != ORDINARY and not finding.refines:  # it fits a known wording
            return self._atoms(message, keeps_names=True)
        source = (finding.location.source if finding.location else None) or "raise"
        if re.search(r"\b(raise|assert)", source) or not hasattr(builtins, finding.error_type or ""):
            return f"<a message of {len(message):,} characters>"
        return self._atoms(message, keeps_names=finding.error_type in _ERRORS_ABOUT_NAMES)

    def _difference(self, difference: Difference) -> Difference:
        if difference.effect not in ("files", "tasks", "messages"):
            return difference
        withhold = self._line_of_a_file if difference.effect == "files" else self._line_with_a_value
        lines, others = (tuple(map(withhold, side)) for side in (difference.lines, difference.other_lines))
        return replace(difference, lines=lines, other_lines=others)

    def _line_of_a_file(self, line: str) -> str:
        name, separator, text = line.partition(": ")
        plain = _CHECKSUM.sub("", text)
        if not separator or _SIZE.fullmatch(plain) or _SMALL.fullmatch(text) or self._is_public(text):
            return name + separator + plain
        return f"{name}: <a line of {len(text):,} characters>"

    def _line_with_a_value(self, line: str) -> str:
        found = re.fullmatch(r"(a child sent |.*?\(\) (?:returned|raised) )(.*)", line, re.DOTALL)
        return found[1] + self._value(found[2]) if found else self._atoms(line)

    def _culprit(self, culprit: Culprit) -> Culprit:
        if culprit.holder is None:
            return replace(culprit, path=self._path(culprit.path))
        # Inside a dependency's object, a key that looks like a name is one of that dependency's.
        inner = culprit.path.removeprefix(culprit.holder.path)
        holder = replace(culprit.holder, path=self._path(culprit.holder.path))
        inner = _KEY.sub(lambda key: self._atoms(key[0], keeps_names=True), inner)
        return replace(culprit, path=holder.path + inner, holder=holder)

    def _path(self, path: str) -> str:
        """Returns it without the keys that come from data. Indexes and the names of environment variables stay."""
        if path.startswith("os.environ["):
            return path
        return _KEY.sub(lambda key: self._atoms(key[0], keeps_names=self.is_a_name(key[0])), path)

    def _value(self, text: str) -> str:
        text = _CHECKSUM.sub("", text)
        shown, compound = self._atoms(text), _COMPOUND.fullmatch(text)
        numbers = [one["number"] for one in _ATOM.finditer(text) if one["number"]]
        is_long = len([one for one in numbers if float(one) not in self.literals]) > _MOST_NUMBERS
        if self._is_public(text):
            return text
        has_data_for_names = not all(map(self.is_a_name, re.findall(r"(\w+)=", _ATOM.sub("", text))))
        if not (compound and (shown != text or is_long or has_data_for_names)):
            return shown
        outline = _outermost(_ATOM.sub("0", text))
        kind = compound["type"] or ("dict" if ":" in outline else _PLAIN_TYPES[compound["bracket"]])
        total = re.search(r"\.\.\. (\d+) in all.$", text)
        size = int(total[1]) if total else outline.count(",") + 1
        if compound["type"] and size == 1:  # such as a Path, whose text says nothing of its size
            return f"<{kind}>"
        return f"<{kind} of {size:,} {'item' if size == 1 else 'items'}>"

    def _atoms(self, text: str, keeps_names: bool = False) -> str:
        sizes = [found.span() for found in _SIZE.finditer(text)]

        def withheld(found: re.Match[str]) -> str:
            if found["number"]:
                is_a_size = any(start <= found.start() < end for start, end in sizes)
                is_public = is_a_size or _SMALL.fullmatch(found[0]) or abs(float(found[0])) in self.literals
                kind = "int" if found[0].lstrip("-").isdigit() else "float"
                return found[0] if is_public or self._is_public(found[0]) else f"<{kind}>"
            value = _evaluated(found[0])
            if self._is_public(value) or (keeps_names and isinstance(value, str) and _NAME.fullmatch(value)):
                return found[0]
            return f"<{type(value).__name__} of length {len(value):,}>"

        return _ATOM.sub(withheld, text)

    def _is_public(self, value: str | bytes) -> bool:
        is_printed = isinstance(value, str) and value in self.printed
        return not value or value == "***" or value in self.literals or is_printed


def _with_each_finding(cell: Cell, change: Callable[[Finding], Finding]) -> Cell:
    return replace(cell, findings=tuple(map(change, cell.findings)), hazards=tuple(map(change, cell.hazards)))


def _literals(source: bytes) -> set[object]:
    return {node.value for node in ast.walk(parsed(source, "<source>")) if isinstance(node, ast.Constant)}


def _evaluated(quoted: str) -> str | bytes:
    body = parsed(quoted.encode("utf-8", "replace"), "<value>").body
    value = getattr(getattr(body[0], "value", None), "value", None) if body else None
    return value if isinstance(value, str | bytes) else quoted[1:]


def _outermost(text: str) -> str:
    """Returns what stands inside the first pair of brackets, and in no other."""
    depth, kept = 0, []
    for character in text:
        depth += (character in "([{<") - (character in ")]}>")
        kept += [character] if depth == 1 else []
    return "".join(kept)


def _without_arguments(line: str, root: Path) -> tuple[str, list[str]]:
    """Returns a command with only its program, its code and the names of its options, and the values taken out."""
    try:
        program, *words = shlex.split(line) or [""]
    except ValueError:  # it was cut short, or masked, in the middle of a quotation
        program, *words = line.split()
    shown, hidden, has_a_script = [shlex.quote(program)], [], False
    for before, word in zip([program, *words], words, strict=False):
        option = re.match(r"--[\w.-]*=?|-([A-Za-z])\1*", word)
        is_code = (before == "-m" and not has_a_script) or _is_code(word, root)
        has_a_script |= is_code
        kept = word if is_code or word in _SUBCOMMANDS else option[0] if option else ""
        hidden.append(word[len(kept) :])
        shown.append(shlex.quote(kept) if kept == word else kept + "***")
    return " ".join(shown), hidden


def _is_code(word: str, root: Path) -> bool:
    name = word.partition("::")[0]
    if name.endswith((".py", ".ipynb")):
        return True
    return bool(re.fullmatch(r"[\w./-]{1,200}", name)) and any((root / name).glob("*.py"))
