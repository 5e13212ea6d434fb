"""The sentences that every format shares."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from itertools import zip_longest

from spawnlab.diagnosis.signatures import signatures
from spawnlab.model import (
    Cell,
    Culprit,
    Difference,
    Environment,
    Finding,
    Inherited,
    Location,
    Outcome,
    Reason,
    Results,
    Stack,
)
from spawnlab.results.compare import Change, new_causes

Facts = Sequence[tuple[str, str]]  # each with its label

_MAX_CULPRITS = 12
_MAX_INHERITED = 3
_LEAD_IN = 16  # characters that are shown before two long lines part
_PRIMITIVES = ("threading.py", "selectors.py", "synchronize.py", "connection.py")


def count(number: int, noun: str, plural: str = "") -> str:
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"


def listed(words: Iterable[str]) -> str:
    *others, last = words
    return f"{', '.join(others)} and {last}" if others else last


def title(signature: str) -> str:
    """A results file may name a signature that this version lacks."""
    known = signatures().get(signature)
    return known.title if known else signature


def reason(step: Reason) -> str:
    return f"{', '.join(step.runs)}: {step.text}"


def role(finding: Finding) -> str:
    return f"Likely {finding.role}" if finding.likely else finding.role.capitalize()


def platform(environment: Environment) -> str:
    if environment.runner == "wine":
        return "Wine"
    name = {"linux": "Linux", "windows": "Windows", "macos": "macOS"}.get(
        environment.os or "", environment.os
    )
    return f"{name or 'Unknown'}{' container' if environment.runner == 'docker' else ''}"


def environment_label(environment: Environment) -> str:
    python = f", Python {environment.python}" if environment.python else ""
    return f"{environment.name} ({platform(environment)}{python})"


def cell_name(cell: Cell) -> str:
    wine = (
        " (Wine)" if cell.environment.runner == "wine" and "wine" not in cell.environment.name.lower() else ""
    )
    what = "the command" if cell.is_check else f"{cell.scenario}/{cell.variant}"
    return f"{what} under {cell.start_method} on {cell.environment.name}{wine}"


def result(cell: Cell | None) -> str:
    if cell is None:
        return "absent"
    return f"{cell.outcome} ({cell.cause})" if cell.cause else str(cell.outcome)


def unwanted(cells: Sequence[Cell]) -> str:
    """The word for those that fail their command. `check` has no expectations, so it has no surprises."""
    return "failure" if cells and all(cell.is_check for cell in cells) else "surprise"


def surprise(cell: Cell) -> str:
    if cell.is_check:
        return result(cell)
    return f"expected {cell.expectation}, got {result(cell)}" if cell.expectation else f"got {result(cell)}"


def change(one: Change) -> str:
    causes = new_causes(one.old, one.new) if one.new and one.new.is_check and one.old.findings else []
    further = (
        f", with a new cause: {listed(dict.fromkeys(one.signature for one in causes))}" if causes else ""
    )
    return f"was {result(one.old)}, now {result(one.new)}{further}"


def processes(by_method: Mapping[str, int]) -> str:
    started = [f"{count(number, 'process', 'processes')} by {name}" for name, number in by_method.items()]
    return listed(started) if started else "no process started"


def tally(cells: Sequence[Cell]) -> str:
    outcomes = Counter(cell.outcome for cell in cells)
    parts = ", ".join(f"{outcomes[outcome]:,} {outcome}" for outcome in Outcome if outcomes[outcome])
    return f"{count(len(cells), 'cell')}: {parts}" if cells else "No cells"


def standing(cells: Sequence[Cell]) -> str:
    """Surprises, and what was never tried: neither may pass for green."""
    surprises = sum(cell.is_surprise for cell in cells)
    outcomes = Counter(cell.outcome for cell in cells)
    parts = [count(surprises, unwanted(cells)) if surprises else f"no {unwanted(cells)}s"]
    parts += [count(outcomes[Outcome.ERROR], "error")] if outcomes[Outcome.ERROR] else []
    parts += [f"{outcomes[Outcome.NOT_RUN]:,} not run"] if outcomes[Outcome.NOT_RUN] else []
    return ", ".join(parts) if any(cell.outcome.is_verdict for cell in cells) else "nothing ran"


def totals(cells: Sequence[Cell]) -> str:
    return f"{tally(cells)}. {standing(cells).capitalize()}."


def unmeasured(cells: Sequence[Cell]) -> dict[tuple[Outcome, str], dict[str, None]]:
    """For each reason why cells have no verdict, the environments that it holds for."""
    reasons: dict[tuple[Outcome, str], dict[str, None]] = {}
    for cell in cells:
        if cell.outcome in (Outcome.NOT_RUN, Outcome.ERROR):
            reasons.setdefault((cell.outcome, cell.reason or "no reason given"), {})[
                cell.environment.name
            ] = None
    return reasons


def measured(results: Results) -> str:
    times = sorted(cell.measured[:16].replace("T", " ") for cell in results.cells if cell.measured)
    when = (
        ""
        if not times
        else f" {times[-1]} UTC"
        if times[0][:10] == times[-1][:10]
        else f" {times[0]} to {times[-1]} UTC"
    )
    by = f" by spawnlab {results.spawnlab}" if results.spawnlab else ""
    text = f"Measured{when}{by}." if when or by else "The results do not say when they were measured."
    return text + (" The run was interrupted, so cells are missing." if results.interrupted else "")


def error_line(finding: Finding) -> str:
    return ": ".join(filter(None, (finding.error_type, finding.message)))


def details(finding: Finding) -> list[tuple[str, str]]:
    """Labelled facts, in the order that a reader needs them. One with no label is a line of source."""
    started = finding.started_at if finding.started_at != finding.location else None
    is_error = finding.error_type or not (finding.inherited or finding.differences or finding.proved_by)
    facts = [
        ("error" if is_error else "seen", error_line(finding)),
        ("proof", finding.proved_by),
        ("likely", finding.likely),
        ("test", finding.test),
        ("object", finding.object if not finding.culprits else None),
        ("globals", "" if finding.inherited else ", ".join(finding.globals)),
        *(("culprit", line) for line in culprit_lines(finding.culprits)),
        *(fact for one in finding.inherited[:_MAX_INHERITED] for fact in _inherited(one)),
        ("also", ", ".join(one.name for one in finding.inherited[_MAX_INHERITED:])),
        *_place("at", finding.location),
        *_place("from", finding.called_from if finding.called_from != started else None),
        ("started", started),
    ]
    return [(label, str(value)) for label, value in facts if value]


def hazard(finding: Finding) -> str:
    """Returns it in one sentence."""
    thing = next(iter(finding.inherited), None)
    place = f" at {finding.place}" if finding.place else ""
    if thing and finding.signature in ("state-not-inherited", "stale-forkserver"):
        # The probe knows what a child's code can reach, and not which of its lines ran.
        way = f" by way of {finding.place}" if finding.place else ""
        where = f" at {thing.set_at}" if thing.set_at else ""
        return f"Hazard: a child may read {thing.name}{way}, without what its parent set{where}."
    return f"Hazard: {finding.message}{place and ','}{place}."


def side_by_side(difference: Difference) -> list[tuple[str, str]]:
    """A heading, then pairs of lines, with fork on the left."""
    sides = [(difference.method, difference.lines), (difference.other_method, difference.other_lines)]
    (left, lefts), (right, rights) = sides if difference.method.split()[0] == "fork" else sides[::-1]
    rows = zip_longest(lefts or ["(no such line)"], rights or ["(no such line)"], fillvalue="")
    return [(left, right), *(_around_the_difference(*row) for row in rows)]


def _around_the_difference(one: str, other: str) -> tuple[str, str]:
    same = next((n for n, pair in enumerate(zip(one, other, strict=False)) if pair[0] != pair[1]), 0)
    start = same - _LEAD_IN if same > 2 * _LEAD_IN else 0
    return (f"...{one[start:]}", f"...{other[start:]}") if start else (one, other)


def _inherited(one: Inherited) -> list[tuple[str, object]]:
    return [("name", one.name), ("parent", one.parent), ("child", one.child), *_place("set at", one.set_at)]


def _place(label: str, place: Location | None) -> list[tuple[str, object]]:
    return [(label, place), ("", place and place.source)]


def culprit_lines(culprits: Sequence[Culprit]) -> list[str]:
    """Those inside one third-party object share a line: that object is what the user can move."""
    groups: dict[str, list[Culprit]] = {}
    for culprit in culprits:
        outermost = (
            culprit.path.partition(".__self__")[0]
            if culprit.test_method
            else (culprit.holder or culprit).path
        )
        groups.setdefault(outermost, []).append(culprit)
    lines = []
    for path, (first, *others) in groups.items():
        if first.test_method:
            lines.append(f"{path} (method {first.test_method}), which drags its TestCase along")
        elif first.holder:
            inner = [f"{one.path.removeprefix(path)} ({one.type})" for one in (first, *others)]
            more = f" and {len(inner) - 3} more" if inner[3:] else ""
            lines.append(f"{path} ({first.holder.type}), which holds {', '.join(inner[:3])}{more}")
        else:
            defined = f", defined at {first.defined_at}" if first.defined_at else ""
            captures = (
                f"; it captures {listed(first.captures)}, which cannot cross either" if first.captures else ""
            )
            lines.append(f"{path} ({first.type}){defined}{captures}")
    return lines[:_MAX_CULPRITS] + (
        [f"and {len(lines) - _MAX_CULPRITS} more"] if lines[_MAX_CULPRITS:] else []
    )


def frames(stack: Stack) -> str:
    return "\n".join(f"{frame} in {frame.function}" for frame in stack.frames)


def waiting_places(stacks: Sequence[Stack]) -> list[str]:
    """For each process's main thread: the call that waits, and the program's line behind it."""
    places: dict[str, list[str]] = {}
    for stack in stacks:
        if stack.thread != "main" or not stack.frames:
            continue
        own = [n for n, frame in enumerate(stack.frames) if frame.package or not _is_absolute(frame.file)]
        telling = [frame for frame in stack.frames if not frame.file.endswith(_PRIMITIVES)] or stack.frames
        call = stack.frames[min(own[-1] + 1, len(stack.frames) - 1)] if own else telling[-1]
        place = f"in {call.function}()" + (f", from {stack.frames[own[-1]]}" if own else "")
        places.setdefault(place, []).append(stack.process)
    return [
        f"{names[0]}{f' and {len(names) - 1} more' if names[1:] else ''} {place}"
        for place, names in places.items()
    ]


def _is_absolute(file: str) -> bool:
    return file.startswith(("/", "~", "<", "\\")) or file[1:2] == ":"
