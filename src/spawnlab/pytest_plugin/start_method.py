"""`pytest --start-method`: the probe inside pytest's own process, with no supervisor around it."""

from __future__ import annotations

import os
import shutil
import sys
import tempfile
from collections.abc import Generator
from dataclasses import replace
from importlib import import_module
from typing import Any

import pytest

from spawnlab.codec import decode
from spawnlab.evidence import Evidence
from spawnlab.runners.base import GUEST


class StartMethodPlugin:
    def __init__(self, method: str, config: pytest.Config) -> None:
        if os.name == "nt" and method != "spawn":
            raise pytest.UsageError(f"--start-method {method}: Windows has only spawn")
        self._method = method
        # An xdist worker has inherited the probe, and shares its controller's journal.
        if "_spawnlab_probe" not in sys.modules:
            self._set_environment(config)
        _guest_module("_spawnlab_probe").install(take_over=False)
        self._ledger = _guest_module("_spawnlab_supervisor.ledger").Ledger(os.environ["SPAWNLAB_JOURNAL"])
        self._collect = _guest_module("_spawnlab_supervisor.evidence").collect
        self._record = _guest_module("_spawnlab_probe.errors").record

    def pytest_report_header(self) -> str:
        return f"spawnlab: the default start method is {self._method}"

    @pytest.hookimpl(hookwrapper=True, tryfirst=True)
    def pytest_runtest_makereport(
        self, item: pytest.Item, call: pytest.CallInfo[None]
    ) -> Generator[None, Any, None]:
        report = (yield).get_result()
        if report.failed:
            self._record(call.excinfo and call.excinfo.value, "test", test=item.nodeid)
            if text := self._diagnosis(item):
                section = (f"spawnlab: under {self._method}", text)
                if hasattr(report.longrepr, "addsection"):
                    report.longrepr.addsection(*section)  # unlike captured output, this reaches JUnit
                else:
                    report.sections.append(section)

    def pytest_terminal_summary(self, terminalreporter: pytest.TerminalReporter) -> None:
        from spawnlab.reporting import wording
        from spawnlab.reporting.escaping import one_line

        evidence = self._evidence(terminalreporter.config)
        terminalreporter.write_line(f"spawnlab: {wording.processes(evidence.processes)}")
        for pin in evidence.pins:
            if pin.method != self._method:
                terminalreporter.write_line(one_line(f"spawnlab: {pin.method} is pinned at {pin.location}"))

    def _set_environment(self, config: pytest.Config) -> None:
        journal, patch = tempfile.mkdtemp(prefix="spawnlab-"), pytest.MonkeyPatch()
        patch.setenv("SPAWNLAB_JOURNAL", journal)
        patch.setenv("SPAWNLAB_METHOD", self._method)
        patch.setenv("PYTHONPATH", str(GUEST / "probe"), prepend=os.pathsep)
        config.add_cleanup(patch.undo)
        config.add_cleanup(lambda: shutil.rmtree(journal, ignore_errors=True))

    def _evidence(self, config: pytest.Config) -> Evidence:
        self._ledger.read()
        found = self._collect(self._ledger, str(config.rootpath), set(self._ledger.children), {})
        self._ledger.errors.clear()  # so that each failure costs only its own
        return decode(Evidence, found | {"exit_code": 1})

    def _diagnosis(self, item: pytest.Item) -> str:
        from spawnlab.diagnosis.comparison import compare
        from spawnlab.diagnosis.engine import ORDINARY
        from spawnlab.diagnosis.live import judge
        from spawnlab.reporting import escaping, terminal

        evidence = self._evidence(item.config)
        errors = tuple(error for error in evidence.errors if error.test == item.nodeid)
        pids = {error.pid for error in errors}
        children = tuple(
            child for child in evidence.children if child.test == item.nodeid or child.pid in pids
        )
        verdict = judge(replace(evidence, errors=errors, children=children), self._method)
        findings = compare({self._method: verdict}, lambda _: None)[self._method].findings
        if not any(finding.signature != ORDINARY or finding.process == "child" for finding in findings):
            return ""
        return escaping.terminal("\n".join(terminal.finding_report(findings)))


def _guest_module(name: str) -> Any:
    """The guest is shipped as files, outside the package's own imports."""
    folders = [str(GUEST), str(GUEST / "probe")]
    sys.path.extend(folders)
    try:
        return import_module(name)
    finally:
        del sys.path[-len(folders) :]
