"""Reads errors and their frames from a repaired log.

It trusts neither line breaks nor indentation. It looks for two things anywhere in the text, frames and the
heads of errors; what follows a frame is its echoed source, and what follows a head is its message.
"""

from __future__ import annotations

import re
from collections.abc import Iterator

from spawnlab.diagnosis.engine import Error, Frame
from spawnlab.guest.origins import COPIES_OF_MULTIPROCESSING, INSTALL_FOLDERS
from spawnlab.model import Location

_MAX_MESSAGE = 1500
_MAX_FRAMES = 80
_MAX_MESSAGE_LINES = 8
_ERROR_NAME = (
    r"(?:[A-Za-z_]\w{0,40}\.){0,6}(?:\w{0,60}(?:Error|Exception|Warning|Interrupt)|error|_?RemoteTraceback"
    r"|Broken\w{1,20}Pool|ProcessExpired|KilledWorker|AppRegistryNotReady|ImproperlyConfigured)"
)
_FUNCTION = r"[\w<>.]{0,100}"
_TOKEN = re.compile(
    rf"""
      ^(?P<announced>{_ERROR_NAME})\ {{1,80}}Traceback\ \(most\ recent\ call\ last\)
    | (?P<header>Traceback\s\((?:most\s+recent\s+call|innermost)\s+last\):?
          |During\shandling\sof\sthe\sabove[^:\n]{{0,60}}:?|The\sabove\sexception\swas\sthe[^:\n]{{0,60}}:?)
    | File\s{{1,4}}["'`](?P<file>[^"\n]{{0,400}}(?:\n[^"\n]{{0,300}})??)["'`],?
          \s{{1,20}}line\s{{1,20}}(?P<line>\d{{1,7}})
          (?:,?\s{{1,20}}in(?:\ (?P<function>{_FUNCTION})|\n(?P<wrapped>[\w<>]{{1,100}})$)?)?
    | ^\ {{0,12}}(?:E\ +|File\ )?
          (?P<short_file>(?:[A-Za-z]:)?[^\s:"'(=][^:"'=\n]{{0,300}}?\.py[wx]?):(?P<short_line>\d{{1,7}})
          (?::\ in\ ?|,?\ in\ ?\s{{0,200}}?(?=\w)|,?\ in|:\ *(?=\w*$))(?P<short_function>{_FUNCTION})
    | ^(?P<old_file>[^\s"][^"\n]{{0,300}}\.pyc?|<ipython-input-[\w-]{{1,40}}>|Cell\ In\ ?\[\d+\],\ line\ \d+)
          (?:\ in\ (?P<old_function>{_FUNCTION})(?:\(.{{0,400}}\))?|(?<=\d))\ *$
    | (?<![\w.])(?P<type>{_ERROR_NAME})(?:\([\w.]{{1,40}}\))?(?:`?:(?!:)|(?=\(["'])|(?P<alone>\ *$))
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
_NUMBERED_SOURCE = re.compile(r"\s*(?P<current>-*>)?\s*\d{1,6}(?:\s+(?P<code>.*))?$")
_CODE_LINE = re.compile(
    r"\s*(?:(?:raise|assert|def|class|except|print|with|return)\b.*[(:,\\]"
    r"|\#\s(?!#)|[rfb]?[\"'].*[\"'][),]*\s*$|[\w.]+ = .*[\"'])"
)
_TELLING_SOURCE = re.compile(
    r"[\w.]*(?:[Pp]ickle|reduction|deepcopy|\.dumps?\(|\.start\(\)|_main\(|SemLock)[^\n]{0,80}"
)
_STDLIB = re.compile(
    r"^<|^$|(?:^|/)(?:lib(?:64)?/python[\d.]+t?|lib|python[\d.]+)/(?:[\w.]+\.py|(?:multiprocessing|concurrent|asyncio|importlib"
    r"|unittest|logging|collections|ctypes|json|http|tkinter)/.*)$|^(?:multiprocessing|concurrent)/|spawnlab/guest/(?:\w+/)?probe/",
    re.IGNORECASE,
)
_INSTALLED = re.compile(rf"(?:{'|'.join(INSTALL_FOLDERS)})/(?:[^/]+\.egg/)?([\w-]+)")


def parse_errors(text: str) -> Iterator[Error]:
    """Text that belongs to no frame and no error comes out too, as an error with no type."""
    frames: list[Frame] = []
    announced = ""  # IPython names the error first as well, which is all there is of it in a log cut short
    tokens = [token for token in _TOKEN.finditer(text) if not _is_code(token, text)]
    yield from _loose(text[: tokens[0].start() if tokens else len(text)], frames)
    for token, following in zip(tokens, [*tokens[1:], None], strict=False):
        rest = text[token.end() : following.start() if following else len(text)]
        if token["type"]:
            message, rest = _split_message(rest)
            if not message and following and following["type"] and "\n" not in rest:
                continue  # "UnknownError: AttributeError: ..." wraps the next one, which gets the frames
            yield Error(token["type"], message, tuple(frames[-_MAX_FRAMES:]))
            quotes_next = following and following["type"] and not rest and "\n" not in message
            frames, announced = frames if quotes_next else [], ""
        elif token["header"] or token["announced"]:
            announced = token["announced"] or ""
            # Processes interleave, so a traceback's frames can stand before another's header.
            frames = frames if following and following["type"] else []
        else:
            source, rest = _split_source(rest, indented=bool(token["file"]))
            frames.append(_frame(token, source))
        yield from _loose(rest, frames)
    if frames:
        yield Error(announced, "", tuple(frames[-_MAX_FRAMES:]))


def _is_code(token: re.Match[str], text: str) -> bool:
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
        return bool(_CODE_BEFORE.search(before) or before.endswith("= ") or _NUMBERED_SOURCE.match(before))
    is_quoted_line = len(before) <= 2 and not before.strip(" \"'")
    return bool(_CODE_JUST_BEFORE.search(before)) and "Reason" not in before and not is_quoted_line


def _split_message(rest: str) -> tuple[str, str]:
    """A message runs to the next blank line, or for a few lines."""
    first, newline, others = rest.partition("\n")
    lines, taken = others.split("\n", _MAX_MESSAGE_LINES), [first]
    while lines and len(taken) <= _MAX_MESSAGE_LINES and _continues(lines[0], taken):
        taken.append(re.sub(r"^E\s", "", lines.pop(0)))
    message = "\n".join(taken).strip()
    return message[:_MAX_MESSAGE], message[_MAX_MESSAGE:] + (newline + "\n".join(lines) if lines else "")


def _continues(line: str, taken: list[str]) -> bool:
    if not line.strip() or re.match(r"[-=_ ]{5}|\s*(Process|Exception (in|ignored)) ", line):
        return False
    return not "".join(taken).strip() or not _CODE_LINE.match(line)


def _split_source(rest: str, indented: bool) -> tuple[str, str]:
    same_line, _, others = rest.partition("\n")
    if same_line.strip(" :,") and not same_line.startswith("("):
        return same_line.strip()[:300], others
    lines = others.split("\n", 40)
    numbered = [found for line in lines[:-1] or lines if (found := _NUMBERED_SOURCE.match(line))]
    if current := [found["code"] or "" for found in numbered if found["current"]]:
        return current[0][:300], "\n".join(line for line in lines if not _NUMBERED_SOURCE.match(line))
    while len(lines) > 1 and not lines[0].strip() and indented:
        del lines[0]  # some pastes double every line break
    return lines[0].strip()[:300], "\n".join(lines[1:])


def _loose(text: str, frames: list[Frame]) -> Iterator[Error]:
    """Prose, prints and pieces of messages. Source lines that lost their frame go to `frames`."""
    for paragraph in re.split(r"\n\s*\n", text):
        kept = []
        for line in paragraph.split("\n"):
            if (
                len(line) < 200
                and (telling := _TELLING_SOURCE.search(line))
                and "(" in telling[0]
                and "Can" not in line
            ):
                frames.append(Frame(Location(""), True, line.strip()))
            if not (_CODE_LINE.match(line[:300]) or _is_numbered_code(line)):
                kept.append(re.sub(r"^E\s", "", line))
        prose = "\n".join(kept).strip()
        for start in range(0, len(prose), _MAX_MESSAGE):
            yield Error("", prose[max(0, start - 200) : start + _MAX_MESSAGE], tuple(frames[-_MAX_FRAMES:]))


def _is_numbered_code(line: str) -> bool:
    found = _NUMBERED_SOURCE.match(line[:300])
    return bool(found and (found["current"] or line.startswith(" ") or _CODE_LINE.match(found["code"] or "")))


def _frame(token: re.Match[str], source: str) -> Frame:
    file = (token["file"] or token["short_file"] or token["old_file"] or "").replace("\n", "").strip()
    line = token["line"] or token["short_line"]
    function = token["function"] or token["wrapped"] or token["short_function"] or token["old_function"] or ""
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
