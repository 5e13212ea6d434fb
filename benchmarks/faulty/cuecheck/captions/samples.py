"""Draft subtitles for an imaginary nature series, slips included."""

import random
from typing import NamedTuple

from .model import Cue, dumps

TITLES = ("The Marsh", "High Pasture", "Under the Ice", "Night Shift")
NARRATION = (
    "Dawn.",
    "The heron has not moved for an hour.",
    "Far below, the river begins to thaw.",
    "She will not eat again|until the rains return.",
    "Only one in ten will survive the journey south.",
    "But something is watching.",
    "For the youngest of the family,|this is the first winter.",
    "Then, at last, a sound.",
    "The colony wakes,|stretches,|and sets to work.",
)


class Episode(NamedTuple):
    title: str
    source: str


def mistype(rng, text):
    roll = rng.random()
    if roll < 0.10:
        return text.replace(" ", "  ", 1)
    if roll < 0.18:
        return "<i>" + text
    if roll < 0.30:
        return f"<i>{text}</i>"
    return text


def draft(number, length=24):
    """The same episode number always gives the same draft."""
    rng = random.Random(number)
    clock = 4000
    cues = []
    for _ in range(length):
        text = mistype(rng, rng.choice(NARRATION))
        duration = 500 + len(text) * rng.randint(40, 90)
        cues.append(Cue(clock, clock + duration, tuple(text.split("|"))))
        clock += duration + rng.choice((-120, 40, 200, 600, 1500, 3000))
    title = TITLES[(number - 1) % len(TITLES)]
    return Episode(f"E{number:02} {title}", dumps(cues))


def season(count):
    return [draft(number) for number in range(1, count + 1)]
