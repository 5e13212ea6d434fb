"""Which tests a start method can reach, going by one run of them all."""

from __future__ import annotations

from pathlib import PurePosixPath

from spawnlab.diagnosis.live.evidence import Evidence
from spawnlab.diagnosis.live.lost_state import LostState
from spawnlab.guest import protocol
from spawnlab.model import Selection
from spawnlab.verdict.observation import Observation


def why_all_tests_are_needed(seen: Observation) -> str | None:
    """Returns what shows that a start method can reach a test which itself does nothing with processes."""
    evidence = seen.run.evidence
    if seen.error or seen.fails_outside_tests or evidence.all(protocol.Fault):
        return "something failed outside the tests"
    if any(child.start.test is None for child in evidence.children):
        return "a process belongs to no test"
    if LostState(evidence).certain():
        return "a child lost state, and any test may read what it gave"
    return None


def why_the_subset_misleads(subset: Observation, whole: Observation) -> str | None:
    """Returns what shows, once the subset has run, that the tests which it left out matter too."""
    before = whole.run.evidence.tests
    for test in subset.run.evidence.tests.values():
        if (
            subset.has_passed(test.id)
            and whole.has_passed(test.id)
            and test.handed_on != before[test.id].handed_on
        ):
            return "a test that was left out may set what a child reads"
    return why_all_tests_are_needed(subset)


def reachable(whole: Observation) -> Selection | None:
    """Returns the tests to leave out, so that one which this run did not see is run. None is for all of them."""
    evidence = whole.run.evidence
    if why_all_tests_are_needed(whole):
        return None
    # An answer that was got at import is in a global, where any test may read it.
    askers = {
        PurePosixPath(one.place.file)
        for one in evidence.all(protocol.AskedForMethod)
        if one.test is None and one.place.origin == "own"
    }
    files = {file: [test for test in evidence.tests if is_in(test, file)] for file in askers}
    if not all(files.values()):
        return None
    kept = whole.failed_tests.union(*files.values())
    apart = [
        test
        for test in evidence.tests.values()
        if test.outcome == "pass" and not (test.is_reached or test.processes or test.id in kept)
    ]
    if len(apart) == sum(test.outcome == "pass" for test in evidence.tests.values()) and apart:
        apart.remove(min(apart, key=lambda test: test.seconds))  # a runner fails if it has nothing to run
    left_out = tuple(test.id for test in apart)
    return Selection("without", left_out, _unneeded_files(evidence, set(left_out))) if apart else None


def _unneeded_files(evidence: Evidence, left_out: set[str]) -> tuple[str, ...]:
    if any(pin.place.function == "<module>" for pin in evidence.all(protocol.Pinned)):
        return ()  # importing any of them may be what sets the method
    needed = {test.partition("::")[0] for test in evidence.tests if test not in left_out}
    return tuple(sorted({test.partition("::")[0] for test in left_out if "::" in test} - needed))


def is_in(test: str, file: PurePosixPath) -> bool:
    path, is_pytests, _ = test.partition("::")
    return PurePosixPath(path).name == file.name if is_pytests else file.stem in test.split(".")
