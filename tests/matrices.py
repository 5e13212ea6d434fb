"""Results of several platforms, made up for the tests of what is shown."""

from support import make_cell

from spawnlab.model import START_METHODS, Listing, Results, ScenarioInfo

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


def published_matrix(title):
    kiln = library("kiln", title, broken=("a", "2.0", FRESH), fixed=("b", "2.0", ()))
    oven = library("oven-utils", title, broken=("a", "1.0", FRESH), upgraded=("a", "1.1", ()))
    cells = (*variant_cells("closure", "broken", FRESH), *variant_cells("closure", "fixed"))
    return Results((*cells, *kiln.cells, *oven.cells), (*kiln.scenarios, *oven.scenarios))
