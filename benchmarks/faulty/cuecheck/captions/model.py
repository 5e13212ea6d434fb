"""Cues, and the SubRip text they are stored in."""

import re
from dataclasses import dataclass

TIME = re.compile(r"(\d\d):(\d\d):(\d\d),(\d{3})")
TAG = re.compile(r"</?[ibu]>")


class FormatError(ValueError):
    """The text is not valid SubRip."""


@dataclass(frozen=True)
class Cue:
    start: int
    end: int
    lines: tuple[str, ...]

    @property
    def duration(self) -> int:
        return self.end - self.start

    @property
    def text(self) -> str:
        return " ".join(self.lines)


@dataclass(frozen=True)
class Pace:
    """How much reading a stretch of programme asks of the viewer."""

    words: int
    on_screen: int
    running_time: int

    @classmethod
    def of(cls, cues: list[Cue]) -> "Pace":
        return cls(
            words=sum(len(visible(cue.text).split()) for cue in cues),
            on_screen=sum(cue.duration for cue in cues),
            running_time=cues[-1].end - cues[0].start,
        )

    @property
    def words_per_minute(self) -> float:
        return self.words * 60_000 / self.on_screen

    @property
    def density(self) -> float:
        return min(1.0, self.on_screen / self.running_time)


def scenes(cues: list[Cue], silence: int) -> list[list[Cue]]:
    """Split the cues wherever the screen stays empty for long enough."""
    groups: list[list[Cue]] = []
    for cue in cues:
        if not groups or cue.start - groups[-1][-1].end >= silence:
            groups.append([])
        groups[-1].append(cue)
    return groups


def visible(text: str) -> str:
    """What the viewer sees once the styling tags are gone."""
    return TAG.sub("", text)


def parse_time(text: str) -> int:
    match = TIME.fullmatch(text.strip())
    if match is None:
        raise FormatError(f"bad time: {text!r}")
    hours, minutes, seconds, millis = map(int, match.groups())
    return ((hours * 60 + minutes) * 60 + seconds) * 1000 + millis


def format_time(millis: int) -> str:
    seconds, millis = divmod(millis, 1000)
    minutes, seconds = divmod(seconds, 60)
    hours, minutes = divmod(minutes, 60)
    return f"{hours:02}:{minutes:02}:{seconds:02},{millis:03}"


def parse_block(block: str) -> Cue:
    lines = block.splitlines()
    if len(lines) < 3 or not lines[0].isdigit():
        raise FormatError(f"incomplete cue: {block!r}")
    start, _, end = lines[1].partition("-->")
    cue = Cue(parse_time(start), parse_time(end), tuple(lines[2:]))
    if cue.duration <= 0:
        raise FormatError(f"cue {lines[0]} ends before it starts")
    return cue


def loads(text: str) -> list[Cue]:
    return [parse_block(block) for block in text.strip().split("\n\n")]


def dumps(cues: list[Cue]) -> str:
    blocks = []
    for number, cue in enumerate(cues, start=1):
        timing = f"{format_time(cue.start)} --> {format_time(cue.end)}"
        blocks.append("\n".join([str(number), timing, *cue.lines]))
    return "\n\n".join(blocks) + "\n"
