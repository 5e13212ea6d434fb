"""Finds the lines that differ between two sets of runs, and not within either.

Lines are grouped by their shape: their punctuation, and the words that every run has. The other words and the
numbers fill a shape's slots. A slot is noise if it differs between repeats, and so is a shape whose count does.
"""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice, zip_longest
from typing import Literal

# Of one run: each as it was written, and with known noise masked.
Lines = Callable[[], Iterator[tuple[str, str]]]
Shape = tuple[str, ...]
Slots = tuple[str, ...]

MAX_LINES = 50_000  # of one run, that are not in all the others
_BUCKETS = 1 << 16
# A hyphen between two words, as in a UUID, is no sign and no exponent's, whichever characters stand beside it.
_TOKEN = re.compile(
    r"(?P<number>(?:(?<!\w)-)?\d[\w.]*(?:(?<=e)[-+]\d{1,3}\b)?(?<!\.))|(?P<word>\w+)|\s+|(?P<mark>[^\w\s])(?P=mark)*"
)
_SLOT = "\0"
SHOWN = 3


@dataclass(frozen=True)
class LineDifference:
    left: tuple[str, ...]  # a few of the lines that only this side has
    right: tuple[str, ...]
    # `repeats`: the right has nothing new, only more of the same. `order`: the same words, in another order.
    kind: Literal["content", "repeats", "order"]


def steady_difference(
    left: Sequence[Lines], right: Sequence[Lines], by_itself: Literal["left", "right"] | None = None
) -> LineDifference | None:
    """Returns a few of the lines that differ. `by_itself` names a side that is one run out of several that vary."""
    runs = without_common_lines([*left, *right])
    if not any(runs):
        return _order_difference(left, right)
    only_left, only_right = _steady_surplus(runs, len(left), by_itself)
    if not (only_left or only_right):
        return None
    if by_itself:
        # Random phrases, such as names, may have the same number of words in all of the other side's runs.
        steady_words = _vocabulary(runs[len(left) :] if by_itself == "left" else runs[: len(left)])
        hidden = [[(written, _without_phrases(line, steady_words)) for written, line in run] for run in runs]
        if not any(_steady_surplus(hidden, len(left), by_itself)):
            return None
    return LineDifference(_few(only_left), _few(only_right), _kind(only_left, only_right, left[0]))


def _steady_surplus(
    runs: Sequence[Sequence[tuple[str, str]]], left_count: int, by_itself: Literal["left", "right"] | None
) -> tuple[list[tuple[str, str]], list[tuple[str, str]]]:
    """Returns the lines that only the first `left_count` runs have, and those that only the others have."""
    vocabulary = _vocabulary(runs)
    shaped = [_by_shape(run, vocabulary) for run in runs]
    lefts, rights = shaped[:left_count], shaped[left_count:]
    shapes = list(dict.fromkeys(shape for run in shaped for shape in run))
    unsteady = {
        shape
        for shape in shapes
        if not all(_agree(len(run[shape]) for run in side) for side in (lefts, rights))
    }
    # Lines of random words have no steady shape, and a few runs may share one of them by chance.
    unsteady_outlines = set(map(_outline, unsteady))
    if unsteady and by_itself:  # where the other side's shapes vary, a shape of this run's own is no news
        other_side = rights if by_itself == "left" else lefts
        unsteady |= {shape for shape in shapes if not other_side[0][shape]}
    only_left: list[tuple[str, str]] = []
    only_right: list[tuple[str, str]] = []
    for shape in shapes:
        if shape not in unsteady and _outline(shape) not in unsteady_outlines:
            ours, theirs = _surplus([run[shape] for run in lefts], [run[shape] for run in rights])
            only_left += ours
            only_right += theirs
    return only_left, only_right


def _vocabulary(runs: Sequence[Sequence[tuple[str, str]]]) -> set[str]:
    """Returns the words that every run has."""
    return set.intersection(*({word for _, line in run for word in re.findall(r"\w+", line)} for run in runs))


def _without_phrases(line: str, steady_words: set[str]) -> str:
    """Puts one mark for each row of two or more words that are not steady."""
    marked = re.sub(r"\b[^\W\d]+\b", lambda word: _SLOT * (word[0] not in steady_words) + word[0], line)
    return re.sub(rf"{_SLOT}\w+(?:\.? {_SLOT}\w+)+\.?", "…", marked).replace(_SLOT, "")


def are_alike(runs: Sequence[Lines]) -> bool:
    """Returns whether the runs have the same lines, in any order."""
    return len(runs) == 1 or not any(without_common_lines(runs))


def without_common_lines(runs: Sequence[Lines]) -> list[list[tuple[str, str]]]:
    """Two passes in bounded memory: the first adds up the lines' hashes, in buckets."""
    sums = []
    for lines in runs:
        buckets: defaultdict[int, int] = defaultdict(int)
        for _, line in lines():
            mark = hash(line + "\n")
            buckets[mark % _BUCKETS] += mark
        sums.append(buckets)
    differing = {bucket for one in sums[1:] for bucket, _ in one.items() ^ sums[0].items()}
    if not differing:
        return [[] for _ in runs]
    return [
        list(islice((pair for pair in lines() if hash(pair[1] + "\n") % _BUCKETS in differing), MAX_LINES))
        for lines in runs
    ]


def _order_difference(left: Sequence[Lines], right: Sequence[Lines]) -> LineDifference | None:
    if any(_first_mismatch(side[0], other) for side in (left, right) for other in side[1:]):
        return None
    mismatch = _first_mismatch(left[0], right[0])
    return LineDifference(mismatch[0], mismatch[1], "order") if mismatch else None


def _first_mismatch(one: Lines, other: Lines) -> tuple[tuple[str, ...], tuple[str, ...]] | None:
    pairs = zip_longest(one(), other(), fillvalue=("", ""))
    for ours, theirs in pairs:
        if ours[1] != theirs[1]:
            following = [(ours, theirs), *islice(pairs, SHOWN - 1)]
            return tuple(pair[0][0] for pair in following), tuple(pair[1][0] for pair in following)
    return None


def _by_shape(
    run: Sequence[tuple[str, str]], vocabulary: set[str]
) -> defaultdict[Shape, list[tuple[str, Slots]]]:
    shapes: defaultdict[Shape, list[tuple[str, Slots]]] = defaultdict(list)
    for written, line in run:
        shape, slots = [], []
        for token in _TOKEN.finditer(line):
            if token["word"] in vocabulary and token["word"].isalpha():
                shape.append(token[0])
            else:  # for spaces and marks, the slot holds how many there are in a row
                shape.append(_SLOT if token["word"] or token["number"] else token[0][0])
                slots.append(token[0])
        shapes[tuple(shape)].append((written, tuple(slots)))
    return shapes


def _surplus(
    lefts: Sequence[Sequence[tuple[str, Slots]]], rights: Sequence[Sequence[tuple[str, Slots]]]
) -> tuple[list[tuple[str, str]], list[tuple[str, str]]]:
    """Of one shape: the lines that each side has and the other lacks, each with what is steady in it."""
    sample = (lefts[0] or rights[0])[0][1]

    def is_steady(places: Sequence[int]) -> bool:
        return all(
            _agree(Counter(tuple(one[n] for n in places) for _, one in run) for run in side)
            for side in (lefts, rights)
        )

    steady = [place for place in range(len(sample)) if is_steady([place])]
    # Padding goes with the value beside it.
    steady = [
        n
        for n in steady
        if not sample[n].isspace() or {n - 1, n + 1} & set(range(len(sample))) <= set(steady)
    ]
    # Values may each be steady while their pairing is not, as with workers and the tasks that they got.
    for places in [steady] if is_steady(steady) else [[place] for place in steady]:
        ours, theirs = (
            [(written, " ".join(one[n] for n in places)) for written, one in side[0]]
            for side in (lefts, rights)
        )
        if any(found := (_not_in(ours, theirs), _not_in(theirs, ours))):
            return found
    return [], []


def _not_in(lines: Sequence[tuple[str, str]], others: Sequence[tuple[str, str]]) -> list[tuple[str, str]]:
    available, surplus = Counter(key for _, key in others), []
    for written, key in lines:
        available[key] -= 1
        if available[key] < 0:
            surplus.append((written, key))
    return surplus


def _kind(
    left: Sequence[tuple[str, str]], right: Sequence[tuple[str, str]], all_left: Lines
) -> Literal["content", "repeats", "order"]:
    if not left:
        wanted = {_without_digits(written) for written, _ in right}
        return (
            "repeats"
            if wanted <= {one for written, _ in all_left() if (one := _without_digits(written)) in wanted}
            else "content"
        )
    ours, theirs = (
        sorted(sorted(re.findall(r"\w+|\W", written)) for written, _ in side) for side in (left, right)
    )
    return "order" if ours == theirs else "content"


def _without_digits(line: str) -> str:
    return re.sub(r"\d+|\w*(?:Process|Worker)[\w-]*|__\w*main__", "", line)


def _outline(shape: Shape) -> Shape:
    """Its first word and its punctuation."""
    return (*shape[:1], *(_SLOT if token.isalpha() else token for token in shape[1:]))


def _agree(values: Iterator[object]) -> bool:
    first = next(values)
    return all(value == first for value in values)


def _few(lines: Sequence[tuple[str, object]]) -> tuple[str, ...]:
    return tuple(written for written, _ in lines[:SHOWN])
