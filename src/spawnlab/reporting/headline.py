"""The sentence or two at the top of every report."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Sequence

from spawnlab.model import (
    COMPARED,
    NOT_SET_UP,
    ORDINARY,
    PINNED,
    START_METHODS,
    UNEXPLAINED,
    Cell,
    FindingKey,
    Outcome,
    Pin,
    Results,
    Role,
)
from spawnlab.project.layout import supports_tests
from spawnlab.reporting import projects
from spawnlab.reporting.diagnoses import hazards
from spawnlab.reporting.grid import arrange
from spawnlab.reporting.suite_table import Kind, suite_table
from spawnlab.reporting.wording import count, listed

_BREAKAGES = {
    "fresh": "work{s} under fork and break{s} under spawn or forkserver, "
    "the defaults on Windows, macOS and Python 3.14+",
    "every": "break{s} under fork and the other methods alike",
    "fork": "break{s} only under fork",
    "unknown": "break{s} where fork was not tried",
}
DEFAULT_ON = {
    "fork": "Linux up to Python 3.13",
    "spawn": "Windows and macOS",
    "forkserver": "Linux from Python 3.14",
}


def is_check(cells: Sequence[Cell]) -> bool:
    return bool(cells) and all(cell.is_check for cell in cells)


def headline(results: Results) -> str:
    """The answer to "does it work?", in a sentence or two."""
    cells = results.cells
    ran = [cell for cell in cells if cell.outcome.is_verdict]
    if is_check(cells) and not any(cell.outcome.is_broken for cell in cells):
        if results.interrupted:
            return "Interrupted before there was a verdict."
        if ran and any(cell.outcome in (Outcome.ERROR, Outcome.NOT_RUN) for cell in cells):
            return "No verdict: nothing failed, but not everything could be run and observed."
    if any(info.package for info in results.scenarios) and cells:
        return _matrix_headline(results)
    if not ran and results.interrupted:
        return "Interrupted before there was a verdict."
    if not ran and any((cell.reason or "").startswith(NOT_SET_UP) for cell in cells):
        return f"No verdict: {NOT_SET_UP}."
    if not ran:
        return (
            "No verdict: spawnlab itself failed." if any(cell.duration for cell in cells) else "Nothing ran."
        )
    if not is_check(cells):
        return _matrix_headline(results)
    return _interrupted_headline(ran) if results.interrupted else _check_headline(ran)


def _interrupted_headline(cells: Sequence[Cell]) -> str:
    return f"Interrupted. By then it had failed under {listed(_methods(c for c in cells if c.outcome.is_broken))}."


def _check_headline(cells: Sequence[Cell]) -> str:
    broken = _methods(cell for cell in cells if cell.outcome.is_broken)
    passed = [
        name
        for name in _methods(cell for cell in cells if cell.outcome is Outcome.PASS)
        if name not in broken
    ]
    if not broken:
        if doubt := next((doubt for cell in cells for doubt in cell.doubts), None):
            return f"Unsure: nothing failed by itself, but {doubt.question}."
        untested = next((cell for cell in cells if cell.outcome is Outcome.UNTESTED), None)
        if untested and not any(cell.tested_a_fresh_child for cell in cells):
            if pin := next(
                (pin for pin in untested.pins if _is_the_projects_fork(pin) and untested.processes), None
            ):
                return (
                    f"It pins fork at {pin.location}. So it works on Linux with any Python. Where it asks "
                    "for fork there too, it fails on Windows, and is unsafe on macOS."
                )
            return f"Nothing failed, but nothing was tested: {untested.reason}."
        return _nothing_broke(cells, passed)
    if all(
        cell.outcome is Outcome.DIVERGED
        and (cell.cause == UNEXPLAINED or any(one.either_side for one in cell.findings[:1]))
        for cell in cells
        if cell.outcome.is_broken
    ):
        return f"It does something else under {listed(broken)} than under fork, and nothing shows which is right."
    if any(cell.has_reason(PINNED) for cell in cells) and not passed and len(broken) > 1:
        return "Fails with the start methods that it pins, whichever is the default."
    if _failed_before_any_process(cells):
        what = (
            "Tests fail, but"
            if any(cell.test_counts for cell in cells)
            else "The command failed, no test ran and"
        )
        return f"{what} no process was started, so nothing is known about portability."
    if "fork" in broken and len(broken) > 1 and not passed:
        return _broken_everywhere(cells)
    return f"Works under {listed(passed)}. {_breaks(broken)}" if passed else _breaks(broken)


def _is_the_projects_fork(pin: Pin) -> bool:
    """A pin in a test says nothing of how the project itself starts processes."""
    return pin.method == "fork" and not (
        pin.location.file.startswith("<") or supports_tests(pin.location.file)
    )


def _failed_before_any_process(cells: Sequence[Cell]) -> bool:
    return all(
        cell.outcome.is_broken
        and not cell.processes
        and all(one.signature == ORDINARY for one in cell.findings)
        for cell in cells
    )


def _breaks(methods: Sequence[str]) -> str:
    where = [DEFAULT_ON[name] for name in methods if name in DEFAULT_ON]
    return f"Breaks under {listed(methods)}" + (
        f", the default on {', and on '.join(where)}." if where else "."
    )


def _broken_everywhere(cells: Sequence[Cell]) -> str:
    """What fails under every method must not hide what does not."""
    causes = [{one.key for one in cell.findings if one.role is Role.CAUSE} for cell in cells]
    keys: dict[bool, set[FindingKey]] = {True: set(), False: set()}
    for cell in cells:
        keys[cell.start_method == "fork"].update(one.key for one in cell.findings)
    table = suite_table(cells)
    always = {row.id for row in table.of(Kind.ALWAYS_FAILS)}
    with_more = [
        cell for cell, own in zip(cells, causes, strict=True) if own - keys[cell.start_method != "fork"]
    ]
    failing = f"{count(len(always), 'test')} {'fails' if len(always) == 1 else 'fail'} under every method"
    outside_tests = [cell for cell in with_more if any(one.test is None for one in cell.findings)]
    if always and (table.of(Kind.DIFFERS) or outside_tests):
        differing = {row.id for row in table.of(Kind.DIFFERS)}
        blamed = [
            c for c in cells if any(test.outcome.is_broken and test.id in differing for test in c.tests)
        ]
        return f"{_breaks(_methods([*blamed, *outside_tests]))} Besides, {failing}."
    if any(cell.start_method != "fork" for cell in with_more):
        return "Fails under every method, and has further failures that fork does not have."
    if with_more:
        return "Fails under every method, and has further failures that only fork has."
    if always:
        return f"{failing}, which is not a portability bug. No test breaks under one method alone."
    return "Fails under every method, so this is not a portability bug."


def _nothing_broke(cells: Sequence[Cell], passed: Sequence[str]) -> str:
    """The word "Works" is kept for a run that leaves no doubt."""
    where = f"under {listed(passed)}" if passed else "with a launcher of its own choice"
    if passed and all(cell.has_reason(PINNED) for cell in cells if cell.outcome.is_verdict):
        where = f"with what it pins, which is {listed(passed)}"
    statuses = {cell.exit_code for cell in cells if cell.outcome.is_verdict}
    found, suite = len(hazards(cells)), suite_table(cells)
    is_compared = all(
        cell.has_reason(COMPARED) for cell in cells if cell.hazards and cell.start_method != "fork"
    )
    is_compared &= any(cell.has_reason(COMPARED) for cell in cells)
    if (every := found + len(hazards(cells, minor=True))) and not (is_compared or suite.columns):
        return f"Nothing failed {where}, but with nothing to compare it with, {count(every, 'hazard')} may do harm."
    flaky = suite.of(Kind.FLAKY)
    if racy := next((row for row in flaky if row.starts_processes), None):
        return f"No test fails steadily {where}, but a test that starts processes is flaky: {racy.id}."
    if flaky:
        return f"Works {where}, with {count(len(flaky), 'flaky test')}."
    verdict = f"Works {where}" if statuses == {0} or suite.rows else f"Behaves the same {where}"
    harmless = "had no effect here" if is_compared else "failed no test"
    return f"{verdict}, with {count(found, 'hazard')} that {harmless}." if found else f"{verdict}."


def _matrix_headline(results: Results) -> str:
    real = projects.projects(arrange(results).rows)
    theirs = {info.id for info in results.scenarios if info.package}
    ours = [cell for cell in results.cells if cell.outcome.is_verdict and cell.scenario not in theirs]
    return " ".join(
        [*([projects.summary(real)] if real else []), *([_catalogue_headline(ours)] if ours else [])]
    )


def _catalogue_headline(cells: Sequence[Cell]) -> str:
    by_variant: dict[tuple[str, str], list[Cell]] = {}
    for cell in cells:
        by_variant.setdefault((cell.scenario, cell.variant), []).append(cell)
    kinds: dict[str, set[str]] = {}
    for (scenario, _), own in by_variant.items():
        kinds.setdefault(scenario, set()).add(_breakage(own))
    # A scenario counts once, under the first kind that one of its variants has.
    totals = Counter(next((kind for kind in _BREAKAGES if kind in own), "") for own in kinds.values())
    scenarios = count(len(kinds), "scenario")
    phrases = [
        f"{totals[kind]} {phrase.format(s='s' if totals[kind] == 1 else '')}"
        for kind, phrase in _BREAKAGES.items()
        if totals[kind]
    ]
    if not phrases:
        passed = _methods(cell for cell in cells if cell.outcome is Outcome.PASS)
        return f"Nothing breaks in {scenarios}, under {listed(passed)}." if passed else "Nothing was tested."
    return f"Of {scenarios}, {phrases[0]}." + (f" Another {listed(phrases[1:])}." if phrases[1:] else "")


def _breakage(variant: Sequence[Cell]) -> str:
    broken = _methods(cell for cell in variant if cell.outcome.is_broken)
    if "fork" in broken:
        return "fork" if broken == ["fork"] else "every"
    passed = _methods(cell for cell in variant if cell.outcome is Outcome.PASS)
    return "" if not broken else "fresh" if "fork" in passed else "unknown"


def _methods(cells: Iterable[Cell]) -> list[str]:
    present = {cell.start_method for cell in cells}
    return [name for name in START_METHODS if name in present] + sorted(present.difference(START_METHODS))
