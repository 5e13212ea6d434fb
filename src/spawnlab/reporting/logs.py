"""What `explain` says of a log, for a terminal and as a reply in Markdown."""

from __future__ import annotations

import textwrap
from collections.abc import Iterator

from spawnlab.diagnosis.logs.diagnose import LogDiagnosis
from spawnlab.model import Environment, Finding, Role
from spawnlab.reporting import diagnoses, escaping, markdown, terminal, wording


def for_terminal(diagnosis: LogDiagnosis) -> Iterator[str]:
    yield from textwrap.wrap(escaping.one_line(_verdict(diagnosis)), terminal.WIDTH)
    for finding in diagnosis.findings:
        yield ""
        yield from terminal.finding_block(finding, wording.details(finding), _advice(finding, diagnosis))


def as_reply(diagnosis: LogDiagnosis) -> str:
    parts = [escaping.markdown(_verdict(diagnosis).replace("`", ""))]
    for finding in diagnosis.findings:
        parts += markdown.finding_block(finding, wording.details(finding), _advice(finding, diagnosis))
    return "\n\n".join(parts) + "\n"


def _advice(finding: Finding, diagnosis: LogDiagnosis) -> list[tuple[str, str]]:
    return diagnoses.advice(finding) if finding.role is Role.CAUSE or not diagnosis.cause else []


def _verdict(diagnosis: LogDiagnosis) -> str:
    if not diagnosis.findings:
        last = (
            f" Its last error has nothing to do with processes: {diagnosis.last_error}"
            if diagnosis.last_error
            else ""
        )
        return f"No multiprocessing failure is recognised in this log.{last}"
    system = diagnosis.os and wording.platform(Environment("", "local", diagnosis.os))
    seen = [system, diagnosis.python and f"Python {diagnosis.python}", diagnosis.start_method]
    origin = (
        f"The log shows: {', '.join(filter(None, seen))}."
        if any(seen)
        else "The log does not show its platform."
    )
    if diagnosis.cause:
        return origin
    return f"{origin} It holds only a symptom. To find the cause, run the program under `spawnlab check -- COMMAND`."
