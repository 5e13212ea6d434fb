"""Keeps home folders and secrets out of everything that is written."""

from __future__ import annotations

import os
import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace

from spawnlab.codec import decode, encode, map_text
from spawnlab.guest.protocol import MISSING
from spawnlab.model import Cell, Finding, Inherited, Results
from spawnlab.results import secrets

_FREE_TEXT = (
    "stdout",
    "stderr",
    "stacks",
    "pins",
    "reason",
    "rerun",
    "faults",
    "notes",
    "unobserved",
    "doubts",
    "reasons",
)
_NAMED_SECRET = re.compile(
    r"""(?P<lead>\b(?P<name>\w{1,60})['"\]]{0,2} ?[:=] ?)"""
    r"""(?:'[^'\n]{6,}'|"[^"\n]{6,}"|['"][^'"\n]{4,}\.\.\.$)"""
)
_CUT = re.compile(r"(\s?(?:\[\.\.\. [\w ]+ \.\.\.\]|\.{3,})\s?)")
_SHORTEST_PIECE = 4
_SEPARATOR = r"(?:\\{1,4}|/)"
# A path also starts after an escape in a repr, a colour code, `..`, `file://` and a compiler's `-I`.
_PATH_START = (
    r"(?=[/\\]|[A-Za-z]:)(?:(?<![\w.~/\\-])|(?<=\\[nrt])|(?<=\\x[0-9a-f]{2})"
    r"|(?<=\[m)|(?<=[\[;]\dm)|(?<=[\[;]\d\dm)|(?<=\.\.)|(?<=://)|(?<=:///)(?=[A-Za-z]:)|(?<=\s-[A-Za-z]))(?:[A-Za-z]:)?"
)
# Only as the start of a longer path, and in lower case only after a drive: /users/42 is more likely a URL.
_ANYONES_HOME = rf"(?:{_SEPARATOR}(?:home|Users)|(?<=:){_SEPARATOR}users){_SEPARATOR}[\w.-]+(?={_SEPARATOR})"


def masker(environ: Mapping[str, str] = os.environ, homes: bool = True) -> Callable[[str], str]:
    known, short_ones = secrets.known(environ), secrets.short_ones()
    own_homes = [
        "".join(_SEPARATOR + re.escape(part) for part in parts)
        for name in ("HOME", "USERPROFILE")
        if (parts := re.findall(r"[^\\/]+", re.sub(r"^[A-Za-z]:", "", environ.get(name, ""))))
    ]
    home = re.compile(rf"{_PATH_START}(?:{'|'.join([*own_homes, _ANYONES_HOME])})(?![\w-])")

    def mask(text: str) -> str:
        text = _without_shapes(_without(known, text))
        for pattern in short_ones:
            text = pattern.sub(r"\1***", text)
        return home.sub("~", text) if homes and ("/" in text or "\\" in text) else text

    return mask


def _without(known: Sequence[str], text: str) -> str:
    """Text is also cut where no secret is known, as in the guest or by pytest. So what a cut leaves goes too."""
    for secret in known:
        text = text.replace(secret, "***")
    touched = [one for one in known if one[:_SHORTEST_PIECE] in text or one[-_SHORTEST_PIECE:] in text]
    if not touched:
        return text
    parts = _CUT.split(text)
    backwards = [secret[::-1] for secret in touched]
    for index in range(0, len(parts), 2):
        # The end of the text may be a cut too, but is more often just the end.
        shortest = _SHORTEST_PIECE if index + 1 < len(parts) else secrets.SHORTEST
        parts[index] = _without_start_of(touched, parts[index], shortest)
        if index:
            parts[index] = _without_start_of(backwards, parts[index][::-1], _SHORTEST_PIECE)[::-1]
    return "".join(parts)


def _without_start_of(known: Sequence[str], text: str, shortest: int) -> str:
    """If the text ends in the start of a secret, that is masked."""
    first = len(text)
    for secret in known:
        at = text.find(secret[:shortest], max(0, len(text) - len(secret)))
        while at >= 0 and not secret.startswith(text[at:]):
            at = text.find(secret[:shortest], at + 1)
        first = min(first, at) if at >= 0 else first
    return text[:first] + "***" if first < len(text) else text


def _without_shapes(text: str) -> str:
    kept, done = [], 0
    for start, end in sorted(secrets.spans_by_shape(text)):
        if start >= done:
            kept.append(text[done:start])
        done = max(done, end)
    return "***".join([*kept, text[done:]])


def masked(results: Results, environ: Mapping[str, str] = os.environ) -> Results:
    """Masks all free text. Names stay, since merging and comparing go by them."""
    mask = masker(environ)
    scenarios = tuple(
        replace(decode(type(scenario), map_text(encode(scenario), mask)), id=scenario.id)
        for scenario in results.scenarios
    )
    return replace(
        results, cells=tuple(masked_cell(cell, mask) for cell in results.cells), scenarios=scenarios
    )


def masked_cell(cell: Cell, mask: Callable[[str], str]) -> Cell:
    document = encode(replace(cell, findings=(), hazards=(), tests=()))
    document.update({name: map_text(document[name], mask) for name in _FREE_TEXT})
    findings, hazards = (
        tuple(masked_finding(one, mask) for one in own) for own in (cell.findings, cell.hazards)
    )
    tests = tuple(replace(test, id=mask(test.id)) for test in cell.tests)
    return replace(decode(Cell, document), findings=findings, hazards=hazards, tests=tests)


def masked_finding(finding: Finding, mask: Callable[[str], str]) -> Finding:
    """A program's own secrets are in no environment variable, so the values of secret-looking names go too."""
    hidden = [one for one in finding.inherited if secrets.VARIABLE_NAME.search(re.sub(r"\W+", "_", one.name))]
    inherited = tuple(_without_values(one) if one in hidden else one for one in finding.inherited)
    values = [value.strip("'\"") for one in hidden for value in (one.parent, one.child) if value[:1] in "'\""]
    own = [value for value in values if len(value) >= secrets.SHORTEST]

    def also_masked(text: str) -> str:
        return without_named_secrets(mask(_without(own, text)))

    names = {name: getattr(finding, name) for name in ("signature", "role", "refines")}
    return decode(Finding, map_text(encode(replace(finding, inherited=inherited)), also_masked) | names)


def without_named_secrets(text: str) -> str:
    """Masks the strings that code assigns to a name such as `password`."""
    return _NAMED_SECRET.sub(_hide_value, text)


def _without_values(inherited: Inherited) -> Inherited:
    parent, child = (
        value if value in (MISSING, "None", "''") else "***" for value in (inherited.parent, inherited.child)
    )
    return replace(inherited, parent=parent, child=child)


def _hide_value(pair: re.Match[str]) -> str:
    return f"{pair['lead']}'***'" if secrets.VARIABLE_NAME.search(pair["name"]) else pair[0]
