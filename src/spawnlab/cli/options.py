"""The options that several commands share."""

from __future__ import annotations

import argparse
import re
from pathlib import Path

from spawnlab.errors import UsageError
from spawnlab.model import START_METHODS
from spawnlab.steps import inputs, output


def add_catalogue(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "names",
        nargs="*",
        metavar="SCENARIO",
        help="an id, or ID/VARIANT (default: all but libraries and projects)",
    )
    parser.add_argument("--tag", action="append", default=[], help="also the scenarios with this tag")
    parser.add_argument(
        "--include-libraries", action="store_true", help="also the scenarios with the tag `libraries`"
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
    parser.add_argument(
        "--network", action="store_true", help="open the sandbox to the network and to sockets"
    )
    parser.add_argument(
        "--writable",
        action="append",
        default=[],
        metavar="PATH",
        help="let every run change the real files there",
    )
    parser.add_argument("--no-sandbox", action="store_true", help="leave all but the folder itself in reach")


def add_out(parser: argparse.ArgumentParser, default: Path = output.DEFAULT_FOR_REPORTS) -> None:
    parser.add_argument(
        "--out",
        type=Path,
        default=default,
        metavar="DIR",
        help=f"default: {default.as_posix()}",
    )


def where(out: Path) -> str:
    return f"Report: {(out / 'index.html').absolute()}"


def positive(text: str) -> int:
    if not re.fullmatch(r"[1-9][0-9]{0,5}", text):
        raise argparse.ArgumentTypeError(f"{text!r} is not a whole number from 1 up")
    return int(text)


def _seconds(text: str) -> float:
    try:
        return inputs.timeout(float(text)) or 0
    except (ValueError, UsageError):
        problem = f"{text!r} is not a number of seconds between 0 and {inputs.MAX_TIMEOUT}"
        raise argparse.ArgumentTypeError(problem) from None
