"""Which installed distribution a line of code belongs to."""

import os

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, Dict, List, Optional, Tuple

    Owner = Tuple[Optional[str], Optional[str]]


class Locator:
    def __init__(self, work: str) -> None:
        self._work = work
        self._sites: "Dict[str, Dict[str, Owner]]" = {}

    def absolute(self, file: str) -> str:
        return os.path.normpath(os.path.join(self._work, file))

    def locate(self, frame: "Optional[List[Any]]") -> "Optional[Dict[str, Any]]":
        """The program's files are named from its working folder, and a package's from site-packages."""
        if frame is None:
            return None
        file = frame[0] if frame[0].startswith("<") else self.absolute(frame[0])
        package = version = None
        for name in ("site-packages", "dist-packages"):
            site, found, inside = file.rpartition(name + os.sep)
            if found:
                file = inside.replace(os.sep, "/")
                package, version = self._owners(site + name).get(file, (None, None))
        if file.startswith(self._work + os.sep):
            file = file[len(self._work) + 1 :].replace(os.sep, "/")
        return {"file": file, "line": frame[1], "function": frame[2], "package": package, "version": version}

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
    try:
        with open(path, encoding="utf-8", errors="replace") as file:
            return file.read().splitlines()
    except OSError:
        return []


def _header(lines: "List[str]", name: str) -> "Optional[str]":
    return next((line[len(name) :] for line in lines if line.startswith(name)), None)
