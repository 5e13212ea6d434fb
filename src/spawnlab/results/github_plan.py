"""The job matrix that `plan --github` prints, and that `report --plan` reads back."""

from __future__ import annotations

import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from spawnlab.errors import InputError
from spawnlab.model import START_METHODS, Cell, Environment, EnvironmentSpec, Outcome, Results
from spawnlab.results.store import read_json

MAX_JOBS = 256
_RUNS_ON = {"windows": "windows-latest", "macos": "macos-latest"}


def job(
    spec: EnvironmentSpec, shard: tuple[int, int], variants: Sequence[tuple[str, str]], number: int
) -> dict[str, Any]:
    """`variants` are the scenario and variant names that this shard runs."""
    on_host = spec.runner == "local"
    return {
        "environment": spec.name,
        "runs-on": spec.runs_on or (_RUNS_ON.get(spec.os or "") if on_host else None) or "ubuntu-latest",
        "runner": spec.runner,
        "os": spec.os or "",
        "python": spec.python or "",
        "shard": f"{shard[0]}/{shard[1]}",
        # Unique, and free of the characters that an artifact's name may not have.
        "artifact": f"results-{number}-{re.sub(r'[^A-Za-z0-9.-]+', '-', spec.name)}",
        "variants": [f"{scenario}/{variant}" for scenario, variant in variants],
    }


def read_plan(path: Path) -> Results:
    """Every planned cell as `not-run`, for real results to replace."""
    document = read_json(path)
    try:
        return Results(tuple(cell for entry in document["include"] for cell in _cells(entry)))
    except (KeyError, TypeError, ValueError, AttributeError):
        raise InputError(path, None, "is not a plan; make one with `spawnlab plan --github`") from None


def _cells(entry: dict[str, Any]) -> list[Cell]:
    name, runner, os, python = (entry[key].strip() for key in ("environment", "runner", "os", "python"))
    environment = Environment(name, runner, os or None, python or None)
    return [
        Cell(scenario, variant, method, environment, Outcome.NOT_RUN, reason="its job never reported")
        for scenario, variant in (full_name.split("/", 1) for full_name in entry["variants"])
        for method in START_METHODS
    ]
