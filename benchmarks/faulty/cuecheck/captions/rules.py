"""The built-in rules. Text is repaired first, then timing."""

import math
import re
import textwrap
from dataclasses import replace

from . import settings
from .model import visible
from .registry import Rule


def extend(cue, following, duration):
    """Lengthen a cue as far towards duration as the next one allows."""
    end = cue.start + duration
    if following is not None:
        end = min(end, following.start - settings.get("min_gap"))
    return replace(cue, end=max(end, cue.end))


class Spacing(Rule, name="spacing", order=10):
    def __init__(self):
        self.stray = re.compile(r" +(?=[ ,.?!])")

    def problem(self, cue, following):
        if any(self.stray.search(line) for line in cue.lines):
            return "stray space"
        return None

    def remedy(self, cue, following):
        return replace(cue, lines=tuple(self.stray.sub("", line) for line in cue.lines))


class Italics(Rule, name="italics", order=20):
    def problem(self, cue, following):
        if cue.text.count("<i>") > cue.text.count("</i>"):
            return "italics are never closed"
        return None

    def remedy(self, cue, following):
        return replace(cue, lines=(*cue.lines[:-1], cue.lines[-1] + "</i>"))


class Layout(Rule, name="layout", order=30):
    def problem(self, cue, following):
        longest = max(len(visible(line)) for line in cue.lines)
        if longest > settings.get("line_length"):
            return f"line of {longest} characters"
        if len(cue.lines) > settings.get("max_lines"):
            return f"{len(cue.lines)} lines"
        return None

    def remedy(self, cue, following):
        return replace(cue, lines=tuple(textwrap.wrap(cue.text, settings.get("line_length"))))


class Gap(Rule, name="gap", order=40):
    def problem(self, cue, following):
        if following is None:
            return None
        gap = following.start - cue.end
        if gap < 0:
            return f"overlaps the next cue by {-gap} ms"
        if gap < settings.get("min_gap"):
            return f"only {gap} ms before the next cue"
        return None

    def remedy(self, cue, following):
        return replace(cue, end=max(cue.start + 1, following.start - settings.get("min_gap")))


class ReadingTime(Rule, name="reading-time", order=50):
    def needed(self, cue):
        reading = 1000 * len(visible(cue.text)) / settings.get("chars_per_second")
        return max(math.ceil(reading), settings.get("min_duration"))

    def problem(self, cue, following):
        if cue.duration < self.needed(cue):
            return f"shown for {cue.duration} ms, needs {self.needed(cue)}"
        return None

    def remedy(self, cue, following):
        return extend(cue, following, self.needed(cue))


class Lingering(Rule, name="lingering", order=45):
    """Viewers start to read a cue again if it stays up too long."""

    def problem(self, cue, following):
        excess = cue.duration - settings.get("max_duration")
        if excess > 0:
            return f"stays {excess} ms too long"
        return None

    def remedy(self, cue, following):
        return replace(cue, end=cue.start + settings.get("max_duration"))


class Repetition(Rule, name="repetition", order=70):
    """The same words twice running are usually a pasting mistake."""

    def words(self, cue):
        return visible(cue.text).casefold().split()

    def problem(self, cue, following):
        if following is not None and self.words(cue) == self.words(following):
            return "repeated by the next cue"
        return None
