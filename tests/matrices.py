"""Results of several platforms, made up for the tests of what is shown."""

from dataclasses import replace

from support import make_cell

from spawnlab.model import (
    START_METHODS,
    Finding,
    Listing,
    Location,
    Outcome,
    Results,
    Role,
    ScenarioInfo,
    TestOutcome,
    TestResult,
)
from spawnlab.project.requirements import normalised
from spawnlab.results.merge import merge

FRESH = ("spawn", "forkserver")


def variant_cells(scenario, variant, breaks=(), **fields):
    places = [(method, {"python": python}) for python in ("3.12.1", "3.14.0") for method in START_METHODS]
    places.append(("spawn", {"os": "windows", "runner": "wine"}))
    return [
        make_cell(scenario, method, "fail", variant=variant, cause="lock", **place, **fields)
        if method in breaks
        else make_cell(scenario, method, variant=variant, **place, **fields)
        for method, place in places
    ]


def library(name, title="", **variants):
    """Each variant is its program, the library's version and the methods that it breaks under."""
    listings = tuple(
        Listing(variant, f"# with {name}=={version}\n{program}")
        for variant, (program, version, _) in variants.items()
    )
    cells = [
        cell
        for variant, (_, version, breaks) in variants.items()
        for cell in variant_cells(f"{name}-use", variant, breaks, packages={name: version})
    ]
    return Results(
        tuple(cells), (ScenarioInfo(f"{name}-use", title, title, listings=listings, library=name),)
    )


def release(name, version, fails=(), signature="lock", text="", references=(), **fields):
    """One test, which `fails` under these methods, or on `wine` alone."""
    scenario, test = f"{name}-{version}", f"test_a.py::test_{text}"
    cause = Finding(signature, Role.CAUSE, text, "TypeError", Location("oven.py", 7), test)
    cells = []
    for cell in variant_cells(scenario, "main", packages={normalised(name): version}):
        has_failed = cell.start_method in fails or cell.environment.runner in fails
        outcome = "fail" if has_failed else "pass"
        ran = {
            "outcome": Outcome(outcome),
            "cause": signature if has_failed else None,
            "findings": (cause,) if has_failed else (),
            "methods_used": (cell.start_method,),
            "tests": (TestResult(test, TestOutcome(outcome), 1),),
            "test_counts": {outcome: 1},
        }
        cells.append(replace(cell, **ran | fields))
    listing = Listing("main", f"spawnlab check --package {name}=={version} {text}")
    info = ScenarioInfo(
        scenario, scenario, text, "projects", (), references, (listing,), None, f"{name}=={version}", (text,)
    )
    return Results(tuple(cells), (info,))


def with_projects(text):
    parts = [
        release("Oven_Utils", "1.0", FRESH, text=text, references=("https://example.org/7",)),
        release("Oven_Utils", "1.10"),
        release("mill", "3.0", FRESH, text=text),
    ]
    return merge([published_matrix(text), *parts])


def published_matrix(title):
    kiln = library("kiln", title, broken=("a", "2.0", FRESH), fixed=("b", "2.0", ()))
    oven = library("oven-utils", title, broken=("a", "1.0", FRESH), upgraded=("a", "1.1", ()))
    cells = (*variant_cells("closure", "broken", FRESH), *variant_cells("closure", "fixed"))
    return Results((*cells, *kiln.cells, *oven.cells), (*kiln.scenarios, *oven.scenarios))
