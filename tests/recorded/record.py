"""Runs the cases for real, and keeps every answer that the guest gave. Arguments choose cases by name."""

import json
import re
import sys
import tempfile
from pathlib import Path
from unittest import mock

from cases import CASES

import spawnlab
from spawnlab.execution import wire
from spawnlab.execution.session import Session

ANSWERS = Path(__file__).with_name("answers.jsonl")


def record(source):
    answers, run = [], Session.run

    def recording(self, job, listener=None):
        reply = run(self, job)
        answers.append({"method": job.method, "answer": json.loads(wire.to_line(reply.answer))})
        return reply

    with tempfile.TemporaryDirectory() as scratch, mock.patch.object(Session, "run", recording):
        Path(scratch, "project").mkdir()
        Path(scratch, "project/main.py").write_text(source)
        spawnlab.check(
            [sys.executable, "main.py"], cwd=Path(scratch, "project"), start_methods=["fork", "spawn"]
        )
        text = json.dumps(answers).replace(scratch, "/work")
    for prefix in (sys.prefix, sys.base_prefix):
        text = text.replace(prefix, "/python")
    return json.loads(re.sub(r'/[^\s"]*/guest/\w+/probe/', "/spawnlab/guest/0/probe/", text))


if __name__ == "__main__":
    kept = dict(map(json.loads, ANSWERS.read_text().splitlines())) if sys.argv[1:] else {}
    kept.update({name: record(CASES[name][0]) for name in sys.argv[1:] or CASES})
    ANSWERS.write_text(
        "".join(json.dumps([name, kept[name]], separators=(",", ":")) + "\n" for name in CASES)
    )
