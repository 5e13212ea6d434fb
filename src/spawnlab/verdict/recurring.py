"""A random word is noise, but that it comes up in two places is not: an id, say, that parent and child both write."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from spawnlab.verdict.lines import SHOWN, LineDifference, Lines, without_common_lines

# Shorter ones recur by chance, and so do the rounded fractions of measurements.
_WORD = re.compile(r"\b(?:(?<!\d\.)\w{4,}|\d{8,})")


@dataclass(frozen=True)
class _Line:
    written: str
    form: tuple[str, str]  # its effect, and its text without the drawn words
    drawn: tuple[str, ...]  # the words that some other run lacks


def one_word_or_several(effects: Mapping[str, Sequence[Lines]], forks: int) -> dict[str, LineDifference]:
    """Returns the lines that have one word in each of the first runs, which are `forks`, and several in the rest."""
    runs = _drawn_lines(effects)
    words = [[word for line in run for word in line.drawn] for run in runs]
    distinct = [len(set(own)) for own in words]
    if (
        len(set(map(len, words))) > 1
        or len(set(distinct[:forks])) > 1
        or min(distinct[forks:]) <= distinct[0]
    ):
        return {}
    ours, theirs = _example(runs[0], runs[forks])
    return {
        effect: LineDifference(_of(effect, ours), _of(effect, theirs), "content")
        for effect in effects
        if _of(effect, ours)
    }


def _drawn_lines(effects: Mapping[str, Sequence[Lines]]) -> list[list[_Line]]:
    by_effect = [
        [[(effect, *pair) for pair in run] for run in without_common_lines(runs)]
        for effect, runs in effects.items()
    ]
    runs = [[line for effect in run for line in effect] for run in zip(*by_effect, strict=True)]
    steady = set.intersection(
        *({word for *_, masked in run for word in _WORD.findall(masked)} for run in runs)
    )

    def line(effect: str, written: str, masked: str) -> _Line:
        form = _WORD.sub(lambda word: word[0] if word[0] in steady else "", masked)
        return _Line(written, (effect, form), tuple(w for w in _WORD.findall(masked) if w not in steady))

    return [[line(*one) for one in run] for run in runs]


def _example(fork: Sequence[_Line], fresh: Sequence[_Line]) -> tuple[list[_Line], list[_Line]]:
    """The lines that share one word under fork, and their counterparts."""
    counterparts: defaultdict[tuple[str, str], list[_Line]] = defaultdict(list)
    for line in reversed(fresh):
        counterparts[line.form].append(line)
    by_word: defaultdict[str, list[tuple[_Line, _Line, str]]] = defaultdict(list)
    for line in fork:
        if counterparts[line.form]:
            other = counterparts[line.form].pop()
            for word, in_its_place in zip(line.drawn, other.drawn, strict=False):
                by_word[word].append((line, other, in_its_place))
    for places in by_word.values():
        pairs = {in_its_place: (line, other) for line, other, in_its_place in reversed(places)}
        if len(pairs) > 1:
            ours, theirs = zip(*reversed(pairs.values()), strict=True)
            return list(ours), list(theirs)
    return [], []


def _of(effect: str, lines: Sequence[_Line]) -> tuple[str, ...]:
    return tuple(line.written for line in lines if line.form[0] == effect)[:SHOWN]
