"""Finds the frames, headers and heads of errors in a log, wherever they stand."""

from __future__ import annotations

import re

from spawnlab.diagnosis.engine import Frame
from spawnlab.diagnosis.signatures import log_data
from spawnlab.guest.origins import COPIES_OF_MULTIPROCESSING, INSTALL_FOLDERS
from spawnlab.model import Location

Token = re.Match[str]

_ERROR_NAME = (
    r"(?:[A-Za-z_]\w{0,40}\.){0,6}(?:\w{0,60}(?:Error|Exception|Warning|Interrupt)|error"
    rf"|{'|'.join(log_data().error_names)})"
)
_QUALIFIED_CLASS = r"^(?:[a-z_]\w{0,40}\.){1,6}[A-Z][a-z]\w{1,60}(?=:\ )"
_FUNCTION = r"[\w<>.]{0,100}"
_TOKEN = re.compile(
    rf"""
      ^(?P<announced>{_ERROR_NAME})\ {{1,80}}Traceback\ \(most\ recent\ call\ last\)
    | (?P<header>Traceback\s\((?:most\s+recent\s+call|innermost)\s+last\):?
          |During\shandling\sof\sthe\sabove[^:\n]{{0,60}}:?|The\sabove\sexception\swas\sthe[^:\n]{{0,60}}:?)
    | File\s{{1,4}}["'`](?P<file>[^"\n]{{0,400}}(?:\n[^"\n]{{0,300}})??)["'`],?
          \s{{1,20}}line\s{{1,20}}(?P<line>\d{{1,7}})
          (?:,?\s{{1,20}}in(?:\ (?P<function>{_FUNCTION})|\n(?P<wrapped>[\w<>]{{1,100}})$)?)?
    | (?:File\ (?=[^"'`])|^(?![^\n]{{0,400}}?File\s)(?=[^"\n]{{0,300}}"))     # redacted, or its start is cut off
          (?P<loose_file>[^"\n,]{{1,300}})"?,\ line\ (?P<loose_line>\d{{1,7}}),\ in\ (?P<loose_function>{_FUNCTION})
    | ^\ {{0,12}}(?:E\ +|File\ )?
          (?P<short_file>(?:[A-Za-z]:)?[^\s:"'(=][^:"'=\n]{{0,300}}?\.py[wx]?):(?P<short_line>\d{{1,7}})
          (?::\ in\ ?|,?\ in\ ?\s{{0,200}}?(?=\w)|,?\ in|:\ *(?=\w*\ {{0,200}}$))(?P<short_function>{_FUNCTION})
    | ^(?P<old_file>[^\s"][^"\n]{{0,300}}\.pyc?|<ipython-input-[\w-]{{1,40}}>|Cell\ In\ ?\[\d+\],\ line\ \d+)
          (?:\ in\ (?P<old_function>{_FUNCTION})(?:\(.{{0,400}}\))?|(?<=\d))\ *$
    | (?<![\w.])(?P<type>{_ERROR_NAME}|{_QUALIFIED_CLASS})(?:\([\w.]{{1,40}}\))?(?:`?:(?!:)|(?=\(["'])|(?P<alone>\ *$))
    """,
    re.VERBOSE | re.MULTILINE,
)
_CODE_BEFORE = re.compile(
    r"(?:\b(?:raise|except|class|import|as|return)\b[\w ,.(]*"
    r"|(?:raises|print|[^\w]match=)\(?.*|#\s.*|= ?[rfb]?[\"'].*)$"
)
# In a collapsed log the real head follows its own `raise` on one line, so only what is adjacent counts.
_CODE_JUST_BEFORE = re.compile(
    r"\b(?:except|class|as) [\w, (]{0,60}$|(?:[(=,] ?|^\s*)[rfb]?[\"']$|^\s*(?:\d+\s+)?# "
)
NUMBERED_SOURCE = re.compile(r"\s*(?P<current>-*>)?\s*\d{1,6}(?:\s+(?P<code>.*))?$")
_STDLIB = re.compile(
    r"^<|^$|(?:^|/)lib(?:64)?/python\d\.\d+t?/|^(?:multiprocessing|concurrent|zipfile)/|spawnlab/guest/(?:\w+/)?probe/"
    r"|(?:^|/)(?:lib|python[\d.]+t?)/(?:[\w.]+\.py|(?:multiprocessing|concurrent|asyncio|importlib"
    r"|unittest|logging|collections|ctypes|json|http|tkinter|zipfile|pathlib|urllib|sqlite3)/.*)$",
    re.IGNORECASE,
)
_INSTALLED = re.compile(rf"(?:{'|'.join(INSTALL_FOLDERS)})/(?:[^/]+\.egg/)?([\w-]+)")


def find_tokens(text: str) -> list[Token]:
    return [token for token in _TOKEN.finditer(text) if not _is_code(token, text)]


def _is_code(token: Token, text: str) -> bool:
    """Whether an error's name is only mentioned, in source code or as a word."""
    if not token["type"]:
        return False
    window = text[max(0, token.start() - 200) : token.start()]
    before = window.rpartition("\n")[2]
    if token["alone"] is not None:
        return before.strip() not in ("", "E") or not token["type"].endswith(("Error", "Interrupt"))
    if token["type"] == "error" and before.strip() not in ("", "E"):
        return True
    if text.startswith("(", token.end()):  # a repr, or a call
        return bool(_CODE_BEFORE.search(before) or before.endswith("= ") or NUMBERED_SOURCE.match(before))
    is_quoted_line = len(before) <= 2 and not before.strip(" \"'")
    return bool(_CODE_JUST_BEFORE.search(before)) and "Reason" not in before and not is_quoted_line


def frame_of(token: Token, source: str) -> Frame:
    file = (
        (token["file"] or token["loose_file"] or token["short_file"] or token["old_file"] or "")
        .replace("\n", "")
        .strip()
    )
    line = token["line"] or token["loose_line"] or token["short_line"]
    function = (
        token["function"]
        or token["wrapped"]
        or token["loose_function"]
        or token["short_function"]
        or token["old_function"]
        or ""
    )
    path = re.sub(r"[\\/]+", "/", file)
    package = _INSTALLED.search(path)
    is_stdlib = package[1] in COPIES_OF_MULTIPROCESSING if package else _is_stdlib(path)
    location = Location(
        file,
        int(line) if line else None,
        package[1] if package else None,
        None,
        function.rpartition(".")[2] or None,
    )
    return Frame(location, is_stdlib, source)


def _is_stdlib(path: str) -> bool:
    return not path.startswith(("<ipython", "<stdin")) and _STDLIB.search(path) is not None
