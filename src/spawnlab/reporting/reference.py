"""docs/signatures.md, from the signature data."""

from __future__ import annotations

from itertools import groupby

from spawnlab.diagnosis.signatures import Signature, signatures
from spawnlab.model import Role
from spawnlab.reporting.escaping import markdown, markdown_block

_INTRODUCTION = """\
# Signatures

<!-- Generated from src/spawnlab/diagnosis/signatures by `nox -s docs`. -->

A signature is a named kind of failure. "Pickled" means to cross a process boundary: the same error from
plain `pickle`, `copy` or a cache is an `ordinary-error`."""


def signature_reference() -> str:
    parts = [_INTRODUCTION]
    for family, members in groupby(signatures().values(), lambda signature: signature.family):
        parts.append(f"## {family.capitalize()}")
        parts += [part for signature in members for part in _entry(signature)]
    return "\n\n".join(parts) + "\n"


def _entry(signature: Signature) -> list[str]:
    parts = [f"### {signature.id}", f"**{markdown(signature.title)}.** {markdown(signature.why)}"]
    parts += [markdown_block("\n".join(signature.examples))] if signature.examples else []
    points = [f"On Linux: {markdown(signature.hidden)}", f"Fix: {markdown(signature.fix)}"]
    points += dict.fromkeys(
        f"Only likely, in a log: {markdown(match.likely)}" for match in signature.matches if match.likely
    )
    if signature.role is Role.SYMPTOM:
        points.append(
            "Usually a symptom of " + ", ".join(f"[{name}](#{name})" for name in signature.likely) + "."
        )
    if signature.scenario:
        points.append(f"See it: `spawnlab run {signature.scenario}`")
    else:
        points.append(f"Recognised from logs only; no scenario reproduces it. {signature.logs_only}")
    return [*parts, "\n".join(f"- {point}" for point in points)]
