"""The signatures and marks in this folder, as objects."""

from __future__ import annotations

import re
from dataclasses import dataclass, field
from functools import cache, cached_property
from pathlib import Path
from typing import Any

import yaml

from spawnlab.model import Role

_FOLDER = Path(__file__).parent
_NOISE = re.compile(r"[\s'\"`*_\\]+")


def squeeze(text: str) -> str:
    """Drops all that damage adds or removes at will: case, spaces, quotes, `_`, `*` and backslashes."""
    return _NOISE.sub("", text).lower()


def squeezed_expression(pattern: str) -> str:
    """A regular expression written as the message reads, rewritten to match squeezed text."""
    tight = re.sub(r"[\s'\"]|_\??", "", pattern)
    return re.sub(r"(?<!\\)[A-Z]", lambda letter: letter[0].lower(), tight)


@cache
def squeezed_pattern(pattern: str) -> re.Pattern[str]:
    return re.compile(squeezed_expression(pattern), re.MULTILINE)


@dataclass(frozen=True)
class Match:
    """One way to recognise a signature. Every part that is given must fit."""

    message: str = ""
    type: str = ""
    seen: dict[str, str] = field(default_factory=dict)  # patterns for parts of the error, as a mark has
    needs: frozenset[str] = frozenset()
    unless: frozenset[str] = frozenset()
    priority: int = 0  # where several signatures fit, the highest wins
    likely: str | None = None  # why this only suggests the cause
    fix: str | None = None  # where the signature's own would not help


@dataclass(frozen=True)
class FittedFix:
    """Replaces a signature's general fix where the log shows this platform and this message."""

    fix: str
    platform: str = ""
    message: str = ""


@dataclass(frozen=True)
class Signature:
    id: str
    title: str
    family: str
    role: Role  # a symptom stays one wherever a cause explains it
    why: str
    hidden: str  # why it did not show on Linux, or that it does
    fix: str
    stage: str  # where the hand-off breaks: pickle, start-up, unpickle, run or result
    fix_without_pool: str | None = None  # where `fix` speaks of a pool's initializer
    matches: tuple[Match, ...] = ()
    examples: tuple[str, ...] = ()  # error lines that it recognises
    likely: tuple[str, ...] = ()  # for a symptom, the causes to look for
    fixes: tuple[FittedFix, ...] = ()
    needs_fork: bool = False
    needs_fresh_child: bool = False
    scenario: str | None = None
    shows_on: str | None = None  # the environment that its scenario needs, if not just any
    logs_only: str | None = None  # why no scenario reproduces it


@dataclass(frozen=True)
class SignatureData:
    signatures: dict[str, Signature]
    marks: dict[str, dict[str, str]]
    groups: dict[str, list[str]]  # marks that any of several others implies

    @cached_property
    def matches(self) -> list[tuple[Match, Signature]]:
        pairs = [(match, signature) for signature in self.signatures.values() for match in signature.matches]
        return sorted(pairs, key=lambda pair: -pair[0].priority)


@dataclass(frozen=True)
class LogData:
    """What reading a log takes. `_logs.yaml` explains each field."""

    error_names: list[str]
    worker_headings: list[str]
    endings: list[str]
    interruptions: list[str]
    shared_marks: list[str]
    systems: dict[str, str]
    systems_in_prose: dict[str, str]
    hosts: dict[str, str]
    start_methods: dict[str, str]
    anchors: list[str]
    telling_frames: list[str]


@cache
def signature_data() -> SignatureData:
    context = _read(_FOLDER / "_context.yaml")
    signatures = {
        name: _signature(name, file.stem, fields)
        for file in sorted(_FOLDER.glob("[a-z]*.yaml"))
        for name, fields in _read(file).items()
    }
    return SignatureData(signatures, context["marks"], context["groups"])


@cache
def log_data() -> LogData:
    return LogData(**_read(_FOLDER / "_logs.yaml"))


def signatures() -> dict[str, Signature]:
    return signature_data().signatures


def _read(file: Path) -> Any:
    return yaml.load(file.read_bytes(), Loader=getattr(yaml, "CSafeLoader", yaml.SafeLoader))


def _signature(name: str, family: str, fields: dict[str, Any]) -> Signature:
    matches = tuple(
        Match(**rule | {key: frozenset(rule.get(key, ())) for key in ("needs", "unless")})
        for rule in fields.pop("match", ())
    )
    lists: dict[str, Any] = {key: tuple(fields.pop(key, ())) for key in ("examples", "likely")}
    lists["fixes"] = tuple(FittedFix(**fix) for fix in fields.pop("fixes", ()))
    return Signature(
        name, family=family, role=Role(fields.pop("role", "cause")), matches=matches, **fields | lists
    )
