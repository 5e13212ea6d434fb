"""Reads errors and their frames from a repaired log.

It trusts neither line breaks nor indentation. It looks for two things anywhere in the text, frames and the
heads of errors; what follows a frame is its echoed source, and what follows a head is its message.
"""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import replace

from spawnlab.diagnosis.engine import Error, Frame
from spawnlab.diagnosis.logs.tokens import NUMBERED_SOURCE, Token, find_tokens, frame_of
from spawnlab.diagnosis.signatures import log_data
from spawnlab.model import Location

_MAX_MESSAGE = 1500
_MAX_FRAMES = 80
_MAX_MESSAGE_LINES = 8
_CODE_LINE = re.compile(
    r"\s*(?:(?:raise|assert|def|class|except|print|with|return)\b.*[(:,\\]"
    r"|\#\s(?!#)|[rfb]?[\"'].*[\"'][),]*\s*$|[\w.]+ = .*[\"'])"
)
_TELLING_SOURCE = re.compile(
    r"[\w.]*(?:[Pp]ickle|reduction|deepcopy|\.dumps?\(|\.start\(\)|_main\(|SemLock)[^\n]{0,80}"
)
# A rule, indented code, or the heading of the next traceback.
_SOMETHING_ELSE = re.compile(
    r"(?! {5})[-=_ ]{5}| {5}.{0,300}(?:[)\]^~]$| = )|\s*(?:Process|Exception (?:in|ignored)) "
)
_WORKER_HEADING = re.compile(rf"(?:{'|'.join(log_data().worker_headings)})(?:\.\.\.\s*)?\Z", re.MULTILINE)
_ENDS_IN_QUOTES = re.compile(r'"""\s*\Z')
_RAISING = re.compile(r"""raise ([\w.]+)\([rf]?["']+([^"']{8,}.*)|assert .*, ["']([^"']{8,})""")


def parse_errors(text: str) -> Iterator[Error]:
    """Text that belongs to no frame and no error comes out too, as an error with no type.

    An error has the mark `cut` if its traceback stops short, `handled` if it led to the next one, and
    `child` if it stands under a worker's heading.
    """
    return _Reader(text).errors()


class _Reader:
    def __init__(self, text: str) -> None:
        self._text = text
        self._frames: list[Frame] = []
        self._announced = ""  # IPython names the error first as well, and a cut log has no more of it
        self._headline: Error | None = None  # AWS Lambda prints the whole error first, and only there
        self._marks: frozenset[str] = frozenset()  # of the whole chain of tracebacks that is being read
        self._is_chained = False
        self._interrupted: list[Frame] = []  # of the longest traceback that another broke in on
        self._location_line: Token | None = None

    def errors(self) -> Iterator[Error]:
        text, tokens = self._text, find_tokens(self._text)
        yield from _loose(text[: tokens[0].start() if tokens else len(text)], self._frames)
        for token, following in zip(tokens, [*tokens[1:], None], strict=False):
            rest = text[token.end() : following.start() if following else len(text)]
            if not (self._frames or token["header"]) and self._is_under_a_workers_heading(token):
                self._marks = frozenset({"child"})  # the paste left out the traceback's start
            if token["type"]:
                message, rest = _split_message(rest)
                if not message and following and following["type"] and "\n" not in rest:
                    continue  # "UnknownError: AttributeError: ..." wraps the next one, which gets the frames
                yield self._error(token, message, rest, following)
            elif token["header"] or token["announced"]:
                yield from self._begin(token, following)
            elif token is not self._location_line:
                source, rest = _split_source(rest, indented=bool(token["file"] or token["loose_file"]))
                self._frames.append(frame_of(token, source))
            yield from _loose(rest, self._frames)
        yield from self._cut_short()

    def _error(self, head: Token, message: str, rest: str, following: Token | None) -> Error:
        if following and following["short_function"] == head["type"].rpartition(".")[2]:
            # pytest prints the innermost frame's source above the error, and its place below.
            self._location_line = following
            above = self._text[max(0, head.start() - 400) : head.start()].split("\n")[:-1]
            frame = frame_of(following, next((line.strip() for line in above[::-1] if line.strip(" ^~")), ""))
            self._frames.append(replace(frame, location=replace(frame.location, function=None)))
        marks = self._marks | ({"handled"} if following and _links_a_chain(following) else set())
        if "handled" in marks and _ENDS_IN_QUOTES.search(message + rest):
            marks |= {"child"}  # the paste has lost the heading of a worker's traceback, but not its end
        if self._frames and self._frames == self._interrupted[: len(self._frames)]:
            self._frames = list(self._interrupted)  # the process that was further on has finished first
        self._interrupted = []
        error = Error(head["type"], message, tuple(self._frames[-_MAX_FRAMES:]), marks)
        if not (following and following["type"] and not rest and "\n" not in message):  # it quotes the next
            self._frames = []
            # Quotes close a worker's traceback, and the chain goes on in the parent.
            if "handled" not in marks or re.search("\"{3}|'{3}", message + rest):
                self._marks = frozenset()
        self._announced = ""
        is_above_a_traceback = following and following["header"] and not rest.strip() and not error.frames
        self._headline = error if is_above_a_traceback and error.type.endswith("Error") else None
        return error

    def _begin(self, header: Token, following: Token | None) -> Iterator[Error]:
        # Processes interleave, so a traceback's frames can stand before another's header.
        if not (following and following["type"]):
            yield from self._cut_short()
            self._headline = None if self._frames else self._headline
            self._interrupted, self._frames = max(self._interrupted, self._frames, key=len), []
        self._announced = header["announced"] or ""
        if self._is_under_a_workers_heading(header):
            self._marks = frozenset({"child"})
        elif not (self._is_chained or _links_a_chain(header)):
            self._marks = frozenset()
        self._is_chained = _links_a_chain(header)

    def _is_under_a_workers_heading(self, token: Token) -> bool:
        return bool(_WORKER_HEADING.search(self._text[max(0, token.start() - 400) : token.start()]))

    def _cut_short(self) -> Iterator[Error]:
        """A last frame that raises an error spells it out."""
        frames = tuple(frame for frame in self._frames[-_MAX_FRAMES:] if frame.location != Location(""))
        if not frames:
            return
        if self._headline:
            yield replace(self._headline, frames=frames, marks=self._marks | {"cut"})
        if raising := _RAISING.match(frames[-1].source):
            message = (raising[2] or raising[3]).rstrip("\"')")
            yield Error(raising[1] or "AssertionError", message, frames, self._marks | {"cut"})
        else:
            yield Error(self._announced, "", frames, self._marks | {"cut"})


def _links_a_chain(token: Token) -> bool:
    return bool(token["header"]) and not token["header"].startswith("Traceback")


def _split_message(rest: str) -> tuple[str, str]:
    """A message runs to the next blank line, or for a few lines."""
    first, newline, others = rest.partition("\n")
    lines, taken = others.split("\n", _MAX_MESSAGE_LINES), [first]
    while lines and len(taken) <= _MAX_MESSAGE_LINES and _continues(lines[0], taken):
        taken.append(re.sub(r"^E\s", "", lines.pop(0)))
    message = "\n".join(taken).strip()
    return message[:_MAX_MESSAGE], message[_MAX_MESSAGE:] + (newline + "\n".join(lines) if lines else "")


def _continues(line: str, taken: list[str]) -> bool:
    if not line.strip() or _SOMETHING_ELSE.match(line):
        return False
    return not "".join(taken).strip() or not _CODE_LINE.match(line)


def _split_source(rest: str, indented: bool) -> tuple[str, str]:
    same_line, _, others = rest.partition("\n")
    if same_line.strip(" :,") and not same_line.startswith("("):
        return same_line.strip()[:300], others
    lines = others.split("\n", 40)
    numbered = [found for line in lines[:-1] or lines if (found := NUMBERED_SOURCE.match(line))]
    if current := [found["code"] or "" for found in numbered if found["current"]]:
        return current[0][:300], "\n".join(line for line in lines if not NUMBERED_SOURCE.match(line))
    while len(lines) > 1 and not lines[0].strip() and indented:
        del lines[0]  # some pastes double every line break
    return lines[0].strip()[:300], "\n".join(lines[1:])


def _loose(text: str, frames: list[Frame]) -> Iterator[Error]:
    """Prose, prints and pieces of messages. Source lines that lost their frame go to `frames`."""
    if not text.strip():
        return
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
    found = NUMBERED_SOURCE.match(line[:300])
    return bool(found and (found["current"] or line.startswith(" ") or _CODE_LINE.match(found["code"] or "")))
