"""Keeps home folders and secrets out of everything that is written."""

from __future__ import annotations

import os
import re
from collections.abc import Callable, Mapping
from dataclasses import replace

from spawnlab.codec import decode, encode, map_text
from spawnlab.guest.protocol import MISSING
from spawnlab.model import Cell, Finding, Inherited, Results

_SECRET_NAME = re.compile(
    r"TOKEN|SECRET|PASSW|PASSPHRASE|CREDENTIAL|APIKEY|(?:^|_)(?:KEY|PASS|AUTH|PAT|DSN|COOKIE)(?:_|$)|._PWD$",
    re.IGNORECASE,
)
_FREE_TEXT = ("stdout", "stderr", "stacks", "pins", "reason", "rerun", "faults", "notes", "unobserved")
_URL_PASSWORD = re.compile(r"://[^/:@\s]*:([^/@\s]+)@")
_NAMED_SECRET = re.compile(
    r"""(?P<lead>\b(?P<name>\w{1,60})['"\]]{0,2} ?[:=] ?)(?:'[^'\n]{6,}'|"[^"\n]{6,}")"""
)
_SHORTEST_SECRET = 6  # shorter values, such as 1 or true, would mask ordinary text
_SEPARATOR = r"(?:\\{1,2}|/)"
_DRIVE = r"(?<![\w.~/\\-])(?:[A-Za-z]:)?"
# Only as the start of a longer path, and in lower case only after a drive: /users/42 is more likely a URL.
_ANYONES_HOME = rf"(?:{_SEPARATOR}(?:home|Users)|(?<=:){_SEPARATOR}users){_SEPARATOR}[\w.-]+(?={_SEPARATOR})"


def masker(environ: Mapping[str, str] = os.environ, homes: bool = True) -> Callable[[str], str]:
    secrets = {value for name, value in environ.items() if _SECRET_NAME.search(name)}
    secrets.update(password for value in environ.values() for password in _URL_PASSWORD.findall(value))
    secrets.update([line.strip() for secret in secrets for line in secret.splitlines()])
    longest_first = sorted((s for s in secrets if len(s) >= _SHORTEST_SECRET), key=len, reverse=True)
    own_homes = [
        "".join(_SEPARATOR + re.escape(part) for part in parts)
        for name in ("HOME", "USERPROFILE")
        if (parts := re.findall(r"[^\\/]+", re.sub(r"^[A-Za-z]:", "", environ.get(name, ""))))
    ]
    home = re.compile(rf"{_DRIVE}(?:{'|'.join([*own_homes, _ANYONES_HOME])})(?![\w-])")

    def mask(text: str) -> str:
        for secret in longest_first:
            text = text.replace(secret, "***")
        return home.sub("~", text) if homes and ("/" in text or "\\" in text) else text

    return mask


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
    hidden = [one for one in finding.inherited if _SECRET_NAME.search(re.sub(r"\W+", "_", one.name))]
    inherited = tuple(_without_values(one) if one in hidden else one for one in finding.inherited)
    secrets = [
        value.strip("'\"") for one in hidden for value in (one.parent, one.child) if value[:1] in "'\""
    ]

    def also_masked(text: str) -> str:
        for secret in secrets:
            text = text.replace(secret, "***") if len(secret) >= _SHORTEST_SECRET else text
        return _URL_PASSWORD.sub(
            lambda url: url[0].replace(f":{url[1]}@", ":***@"), _NAMED_SECRET.sub(_hide_value, mask(text))
        )

    names = {name: getattr(finding, name) for name in ("signature", "role", "refines")}
    return decode(Finding, map_text(encode(replace(finding, inherited=inherited)), also_masked) | names)


def _without_values(inherited: Inherited) -> Inherited:
    parent, child = (
        value if value in (MISSING, "None", "''") else "***" for value in (inherited.parent, inherited.child)
    )
    return replace(inherited, parent=parent, child=child)


def _hide_value(pair: re.Match[str]) -> str:
    return f"{pair['lead']}'***'" if _SECRET_NAME.search(pair["name"]) else pair[0]
