"""Which version to try next. Nothing is run here, and `versions` always has the oldest first."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from itertools import pairwise

from spawnlab.results.bisection import Side

BLIND_TRIES = 6  # between two skipped versions, where most likely the rest are skipped too


def boundary(versions: Sequence[str], sides: Mapping[str, Side]) -> tuple[str, str] | None:
    """The newest good and bad ones with no other verdict between them."""
    judged = [one for one in versions if sides.get(one) in (Side.GOOD, Side.BAD)]
    changes = [(older, newer) for older, newer in pairwise(judged) if sides[older] is not sides[newer]]
    return changes[-1] if changes else None


class Search:
    """It tries `start` and the newest, and goes back in steps that double until a verdict differs.

    So the oldest releases, which seldom install or have the API, are tried only if no newer one answers.
    """

    def __init__(self) -> None:
        self._blind_tries = 0

    def next(self, versions: Sequence[str], sides: Mapping[str, Side], start: str | None) -> str | None:
        known = {position: sides[one] for position, one in enumerate(versions) if one in sides}
        found, newest = boundary(versions, sides), len(versions) - 1
        low, high = map(versions.index, found) if found else (0, newest)
        gaps = [(a, b) for a, b in pairwise(known) if low <= a and b <= high and b - a > 1]
        gaps.sort(key=lambda gap: (gap[0] - gap[1], -gap[0]))  # the widest first, then the newest
        wanted = edges = [(a + b) // 2 for a, b in gaps if known[a] is not known[b]]
        if versions and not found:
            origin = versions.index(start) if start in versions else newest
            wanted = [origin, newest, *(one for one in edges if one > origin), *_back_from(origin), *edges]
        if untried := [one for one in wanted if one not in known]:
            return versions[untried[0]]
        blind = [(a + b) // 2 for a, b in gaps if known[a] is Side.SKIPPED]
        if blind and self._blind_tries < BLIND_TRIES:
            self._blind_tries += 1
            return versions[blind[0]]
        return None


def _back_from(origin: int) -> Iterator[int]:
    distance = 1
    while distance < origin:
        yield origin - distance
        distance *= 2
    yield 0
