"""Adds to a place what only the guest's files can tell: its line of source, and the distribution that owns it."""

import json
import linecache
import os

from .. import origins, protocol
from ..cutting import cut

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, Dict, List, Optional, Sequence, Tuple

    Owner = Tuple[Optional[str], Optional[str]]

_MAX_SOURCE = 200


def source_lines(file: str) -> "List[str]":
    try:
        return linecache.getlines(file)
    except (SyntaxError, UnicodeDecodeError):
        return []  # an extension module, on a Python whose linecache does not allow for one


class Locator:
    def __init__(self, work: str, command: "Sequence[str]" = ()) -> None:
        self._work = work
        self._notebooks = [word for word in command if word.endswith(".ipynb") and "\n" not in word]
        self._sites: "Dict[str, Dict[str, Owner]]" = {}
        self._done: "Dict[int, protocol.Record]" = {}

    def complete(self, value: "Any") -> None:
        """Every place in these records, once."""
        if isinstance(value, (list, tuple)):
            for item in value:
                self.complete(item)
        elif isinstance(value, protocol.Record) and id(value) not in self._done:
            self._done[id(value)] = value
            if isinstance(value, protocol.Place):
                self._complete(value)
            else:
                self.complete(list(vars(value).values()))

    def _complete(self, place: protocol.Place) -> None:
        """The program's files are named from its working folder, and a package's from site-packages."""
        if place.file.startswith("<"):
            return
        file = place.file = os.path.normpath(os.path.join(self._work, place.file))
        linecache.checkcache(file)
        source = "".join(source_lines(file)[place.line - 1 : place.line]).strip() if place.line else ""
        place.source = cut(source, _MAX_SOURCE)
        if os.path.basename(file).startswith(protocol.NOTEBOOK_CELL):
            file, place.cell = self._notebook_cell("".join(source_lines(file)))
            place.file = file
        installed = origins.split_installed(file)
        if installed:
            site, place.file = installed
            place.package, place.version = self._owners(site).get(place.file, (None, None))
        elif file.startswith(self._work + os.sep):
            place.file = file[len(self._work) + 1 :].replace(os.sep, "/")

    def _notebook_cell(self, code: str) -> "Tuple[str, Optional[int]]":
        for path in (os.path.normpath(os.path.join(self._work, name)) for name in self._notebooks):
            try:
                with open(path, "rb") as file:
                    cells = [cell for cell in json.loads(file.read())["cells"] if cell["cell_type"] == "code"]
                return path, ["".join(cell["source"]).strip() for cell in cells].index(code.strip()) + 1
            except (OSError, ValueError, KeyError, TypeError):
                continue  # the cell is another notebook's, or this word names what the command writes
        return "<notebook>", None

    def _owners(self, site: str) -> "Dict[str, Owner]":
        if site not in self._sites:
            owners = self._sites.setdefault(site, {})
            for name in os.listdir(site) if os.path.isdir(site) else ():
                for index, metadata in (("RECORD", "METADATA"), ("installed-files.txt", "PKG-INFO")):
                    files = _lines(os.path.join(site, name, index)) if name.endswith("-info") else []
                    if files:
                        headers = _lines(os.path.join(site, name, metadata))
                        owner = (_header(headers, "Name: "), _header(headers, "Version: "))
                        owners.update((line.partition(",")[0].lstrip("./"), owner) for line in files)
        return self._sites[site]


def _lines(path: str) -> "List[str]":
    if not os.access(path, os.R_OK):
        return []
    with open(path, encoding="utf-8", errors="replace") as file:
        return file.read().splitlines()


def _header(lines: "List[str]", name: str) -> "Optional[str]":
    return next((line[len(name) :] for line in lines if line.startswith(name)), None)
