"""What `explain` says of a log, for a terminal and as a reply in Markdown."""

from __future__ import annotations

import textwrap
from collections.abc import Iterator

from spawnlab.diagnosis.logs.diagnose import LogDiagnosis
from spawnlab.diagnosis.signatures import Signature, signatures, squeeze, squeezed_pattern
from spawnlab.model import ORDINARY, Environment, Finding, Role
from spawnlab.reporting import diagnoses, escaping, markdown, terminal, wording


def for_terminal(diagnosis: LogDiagnosis) -> Iterator[str]:
    yield from textwrap.wrap(escaping.one_line(_verdict(diagnosis)), terminal.WIDTH)
    for finding in diagnosis.findings:
        yield ""
        yield from terminal.finding_block(finding, wording.details(finding), _advice(finding, diagnosis))
    if diagnosis.check:
        yield from ("", *textwrap.wrap(_invitation(diagnosis), terminal.WIDTH), f"  {diagnosis.check}")


def as_reply(diagnosis: LogDiagnosis) -> str:
    parts = [escaping.markdown(_verdict(diagnosis))]
    for finding in diagnosis.findings:
        parts += markdown.finding_block(finding, wording.details(finding), _advice(finding, diagnosis))
    if diagnosis.check:
        parts += [_invitation(diagnosis), escaping.markdown_block(diagnosis.check, "sh")]
    return "\n\n".join(parts) + "\n"


def _advice(finding: Finding, diagnosis: LogDiagnosis) -> list[tuple[str, str]]:
    # A log cannot show that an unrecognised error would be the same under every start method.
    if finding.signature == ORDINARY or (finding.role is Role.SYMPTOM and diagnosis.cause):
        return []
    signature = signatures()[finding.signature]
    possible = [name for name in signature.likely if _is_possible(signatures()[name], diagnosis)]
    fitted = {
        signature.fix: _fitted_fix(finding, diagnosis),
        ", ".join(signature.likely): ", ".join(possible),
    }
    return [(label, fitted.get(text, text)) for label, text in diagnoses.advice(finding)]


def _is_possible(cause: Signature, diagnosis: LogDiagnosis) -> bool:
    if diagnosis.start_method == "fork":
        return not cause.needs_fresh_child
    return not (cause.needs_fork and diagnosis.start_method == "spawn")


def _fitted_fix(finding: Finding, diagnosis: LogDiagnosis) -> str:
    signature = signatures()[finding.signature]
    fitting = (
        one.fix
        for one in signature.fixes
        if one.platform in ("", diagnosis.os, diagnosis.host)
        and squeezed_pattern(one.message).search(squeeze(finding.message))
    )
    return next(fitting, signature.fix)


def _verdict(diagnosis: LogDiagnosis) -> str:
    if not diagnosis.findings:
        last = f" Its last error is not recognised: {diagnosis.last_error}" if diagnosis.last_error else ""
        return f"No multiprocessing failure is recognised in this log.{last}"
    system = diagnosis.host or (diagnosis.os and wording.platform(Environment("", "local", diagnosis.os)))
    seen = [system, diagnosis.python and f"Python {diagnosis.python}", diagnosis.start_method]
    origin = (
        f"The log shows: {', '.join(filter(None, seen))}."
        if any(seen)
        else "The log does not show its platform."
    )
    return origin if diagnosis.cause else f"{origin} It holds only a symptom."


def _invitation(diagnosis: LogDiagnosis) -> str:
    if not diagnosis.findings:
        return "To see whether the start method matters, run the program under each:"
    if not diagnosis.cause:
        return "To find the cause, run the program under each start method:"
    where = ", on Linux or in WSL, since Windows has no fork to compare with" * (diagnosis.os == "windows")
    return f"To settle it, run the program under each start method{where}:"
