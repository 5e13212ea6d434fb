"""The probe inside this very process, for the pytest plugin. With no supervisor, only failed tests are judged."""

from __future__ import annotations

import os
import runpy
import sys
from dataclasses import dataclass
from importlib import import_module
from pathlib import Path

from spawnlab.diagnosis.live.evidence import gather
from spawnlab.diagnosis.live.single_test import diagnose_test
from spawnlab.guest import origins, protocol
from spawnlab.guest.scratch import Scratch
from spawnlab.guest.supervisor.testimony import JournalReader
from spawnlab.model import Finding, Packages, Pin
from spawnlab.project.own_code import own_packages
from spawnlab.results.masking import masked_finding, masker
from spawnlab.steps.cells import pins
from spawnlab.verdict.observation import probe_faults


@dataclass(frozen=True)
class Summary:
    processes: dict[str, int]
    pins: tuple[Pin, ...]
    faults: tuple[str, ...]


class InProcessProbe:
    def __init__(self, method: str, root: Path) -> None:
        self._saved: dict[str, str | None] = {}
        self._own_journal: Scratch | None = None
        # An xdist worker has inherited the probe, and shares its controller's journal.
        if "_spawnlab" not in sys.modules:
            self._load(protocol.ProbeSettings(method=method, own_packages=own_packages(root, Packages())))
        self._reader = JournalReader(os.environ[protocol.JOURNAL], str(root))

    def diagnose(self, test: str, error: BaseException | None) -> tuple[Finding, ...]:
        import_module("_spawnlab.probe.adapters.pytest_tests").record_failure(test, error)
        findings, mask = diagnose_test(self._reader.testimony(), test), masker()
        return tuple(masked_finding(finding, mask) for finding in findings)

    def summary(self) -> Summary:
        evidence = gather(self._reader.testimony())
        return Summary(evidence.starts, pins(evidence), probe_faults(evidence))

    def close(self) -> None:
        for name, value in self._saved.items():
            if value is None:
                os.environ.pop(name, None)
            else:
                os.environ[name] = value
        if self._own_journal:
            self._own_journal.close()

    def _load(self, settings: protocol.ProbeSettings) -> None:
        self._own_journal = Scratch()
        variables = protocol.probe_variables(settings, self._own_journal.path)
        variables["PYTHONPATH"] = os.pathsep.join(filter(None, [origins.BOOT, os.environ.get("PYTHONPATH")]))
        self._saved = {name: os.environ.get(name) for name in variables}
        os.environ.update(variables)
        runpy.run_path(str(Path(origins.BOOT, "sitecustomize.py")))["load_probe"](supervised=False)
