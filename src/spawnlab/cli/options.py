"""The options that several commands share, and what they resolve to."""

from __future__ import annotations

import argparse
import re
from dataclasses import replace
from pathlib import Path

from spawnlab import planning
from spawnlab.config.locations import here_or_shipped
from spawnlab.config.matrix import is_spec, load_matrix, resolve_environment
from spawnlab.config.scenarios import load_scenarios
from spawnlab.diagnosis.catalogue import signatures
from spawnlab.model import START_METHODS, EnvironmentSpec, Scenario, Variant

_WEEK = 7 * 24 * 3600


def add_catalogue(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "names", nargs="*", metavar="SCENARIO", help="an id, or ID/VARIANT (default: all but the libraries)"
    )
    parser.add_argument("--tag", action="append", default=[], help="also the scenarios with this tag")
    parser.add_argument(
        "--include-libraries", action="store_true", help="also the scenarios that install packages"
    )
    parser.add_argument(
        "--scenarios", type=Path, metavar="DIR", help="default: ./scenarios, else the shipped ones"
    )


def add_matrix(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--matrix", type=Path, metavar="FILE", help="default: ./matrix.yaml, else the shipped one"
    )


def add_running(parser: argparse.ArgumentParser) -> None:
    add_matrix(parser)
    where = "a name from the matrix file, local, local:3.12, local:/path/to/python, docker:IMAGE or wine:3.12"
    parser.add_argument("--on", action="append", default=[], metavar="ENV", help=f"{where} (default: local)")
    parser.add_argument(
        "--start-method",
        action="append",
        default=[],
        type=str.lower,
        choices=START_METHODS,
        help="default: all",
    )
    parser.add_argument("--timeout", type=_seconds, metavar="S", help="the deadline of each cell, in seconds")
    parser.add_argument("--network", action="store_true", help="give containers a network")


def scenarios(arguments: argparse.Namespace) -> list[Scenario]:
    return load_scenarios(arguments.scenarios or here_or_shipped("scenarios"), signatures())


def variants(arguments: argparse.Namespace) -> list[tuple[Scenario, Variant]]:
    return planning.select(scenarios(arguments), arguments.names, arguments.tag, arguments.include_libraries)


def matrix(arguments: argparse.Namespace) -> list[EnvironmentSpec]:
    return load_matrix(arguments.matrix or here_or_shipped("matrix.yaml"))


def environments(arguments: argparse.Namespace, everything: bool = False) -> list[EnvironmentSpec]:
    # Another tool's matrix.yaml in this folder must not stop a run that does not need one.
    needs_matrix = everything or arguments.matrix or not all(map(is_spec, arguments.on))
    known = matrix(arguments) if needs_matrix else []
    named = [resolve_environment(text, known) for text in arguments.on or ([] if everything else ["local"])]
    specs = dict.fromkeys([*named, *(known if everything else [])])
    return [replace(spec, network=spec.network or arguments.network) for spec in specs]


def positive(text: str) -> int:
    if not re.fullmatch(r"[1-9][0-9]{0,5}", text):
        raise argparse.ArgumentTypeError(f"{text!r} is not a whole number from 1 up")
    return int(text)


def _seconds(text: str) -> float:
    try:
        if 0 < float(text) <= _WEEK:
            return float(text)
    except ValueError:
        pass
    raise argparse.ArgumentTypeError(f"{text!r} is not a number of seconds between 0 and {_WEEK}")
