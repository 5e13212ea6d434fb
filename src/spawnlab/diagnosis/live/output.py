"""Whether two methods printed different things, once the program's own noise is set aside."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from spawnlab.diagnosis.live.evidence import Run

# What differs between start methods in a healthy program, and may well be the same in two runs of one.
_KNOWN_NOISE = re.compile(
    r"""
      0x[0-9a-fA-F]{6,}
    | \b\w*(?:Process|PoolWorker|Manager)(?:-\d+(?::\d+)*)? \b
    | \b(?i:forkserver|fork|spawn)(?:Context)?\b | __(?:mp_)?main__
    | \b\d{1,4}:\d\d(?::\d\d)?(?:[.,]\d+)? | (?<=\dT)\d\d:[\d:.]+
    | \b\d[\d.,]{0,20}\ ?(?:[nuµm]s|milliseconds|[\w.]{0,12}/s(?:ec)?|s/it)\b
    | \b(?i:elapsed|took|wall|(?:run)?time|duration|latency|speed-?up|p?pid)\b[\w\ ]{0,12}?[^\w\n]{1,3}\d[\d.]*
    | \[\.\.\.\ \d+\ bytes\ left\ out
    """,
    re.VERBOSE,
)
_SECONDS = re.compile(r"(?<![\w.])(\d{1,9}(?:\.\d{1,20})?)(\ ?(?:s|secs?|seconds?)\b)?")
_TOKEN = re.compile(r"\w+(?:\.\d+)?")
_VALUE = re.compile(r"(?<!\w)(?=\w*\d)\w+(?:\.\d+)?")
_LONGEST_LINE = 160

Fact = tuple[str, int, str]  # a line's shape, a place in it (-1 for the line itself), and the value there


@dataclass(frozen=True)
class Difference:
    missing: list[str]
    extra: list[str]
    only_repeats: bool

    def describe(self, method: str) -> str:
        sides = (("fork", self.missing), (method, self.extra))
        return "; ".join(
            f"only {name} printed {lines[0][:_LONGEST_LINE]!r}" for name, lines in sides if lines
        )


class _Output:
    def __init__(self, run: Run, longest: float, state_differs: bool) -> None:
        def unless_a_timing(number: re.Match[str]) -> str:
            looks_like_one = number[2] or ("." in number[1] and not state_differs)
            return "~" if looks_like_one and float(number[1]) <= longest else number[0]

        evidence = run.answer
        text = evidence.stdout
        if evidence.folder:
            folder = re.escape(evidence.folder)
            text = re.sub(rf"{folder}(?:[/\\]tmp[/\\][\w.-]+)?", "~", text)
        text = _SECONDS.sub(unless_a_timing, _KNOWN_NOISE.sub("~", text))
        pids = {str(event.pid) for event in run.evidence.events}
        self.lines: list[tuple[str, str, list[Fact]]] = []
        for original, line in zip(evidence.stdout.split("\n"), text.split("\n"), strict=True):
            if line.strip():
                # In a container ids are small, and could be anything; there a repeat run shows them up.
                values = [
                    "~" if len(value) > 3 and value in pids else value for value in _VALUE.findall(line)
                ]
                shape = _VALUE.sub("#", " ".join(line.split()))
                facts = [(shape, place, value) for place, value in enumerate(["", *values], -1)]
                self.lines.append((original, shape, facts))
        self.facts = Counter(fact for _, _, facts in self.lines for fact in facts)


def difference(fork_runs: Sequence[Run], other_runs: Sequence[Run], state_differs: bool) -> Difference | None:
    """Whatever differs between two runs of one method is noise, as is the order of lines.

    Unless the child's globals are known to differ, so is the order of words, and any fraction that is small
    enough to be a timing.
    """
    if fork_runs[0].answer.stdout == other_runs[0].answer.stdout:
        return None
    longest = max(run.answer.duration for run in (*fork_runs, *other_runs)) + 0.05
    forks, others = [
        [_Output(run, longest, state_differs) for run in runs] for runs in (fork_runs, other_runs)
    ]
    noisy = {
        fact[:2]
        for first, *rest in (forks, others)
        for run in rest
        for fact in _differing(first.facts, run.facts)
    }
    steady = {
        fact for fact in _differing(forks[0].facts, others[0].facts) if not noisy & {fact[:2], (fact[0], -1)}
    }
    if not state_differs and _words(forks[0], noisy) == _words(others[0], noisy):
        return None
    # Lines of random words have no steady shape. Two runs may share such a line by chance.
    unsteady_words = {_skeleton(shape) for shape, place in noisy if place == -1}
    steady = {fact for fact in steady if _skeleton(fact[0]) not in unsteady_words}
    if not steady:
        return None
    missing, extra = _surplus(forks[0], others[0], steady), _surplus(others[0], forks[0], steady)
    return Difference(missing, extra, not missing and all(fact in forks[0].facts for fact in steady))


def _differing(one: Counter[Fact], other: Counter[Fact]) -> set[Fact]:
    return set(one - other) | set(other - one)


def _skeleton(shape: str) -> str:
    """A line's first word and its punctuation."""
    first, _, rest = shape.partition(" ")
    return f"{first} {_TOKEN.sub('#', rest)}"


def _words(output: _Output, noisy: set[tuple[str, int]]) -> Counter[str]:
    words: Counter[str] = Counter()
    for _, shape, facts in output.lines:
        if (shape, -1) not in noisy:
            words.update(re.findall(r"\w+|-(?=#)", shape))
            words.update(value for _, place, value in facts[1:] if (shape, place) not in noisy)
    return words


def _surplus(output: _Output, other: _Output, steady: set[Fact]) -> list[str]:
    more = steady & set(output.facts - other.facts)
    return [original for original, _, facts in output.lines if more.intersection(facts)]
