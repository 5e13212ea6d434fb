"""`pytest --start-method`: the probe inside pytest's own process, with no supervisor around it."""

from __future__ import annotations

import os
from collections.abc import Generator
from typing import Any

import pytest

from spawnlab.steps.in_process import InProcessProbe


class StartMethodPlugin:
    def __init__(self, method: str, config: pytest.Config) -> None:
        if os.name == "nt" and method != "spawn":
            raise pytest.UsageError(f"--start-method {method}: Windows has only spawn")
        self._method = method
        self._probe = InProcessProbe(method, config.rootpath)
        config.add_cleanup(self._probe.close)

    def pytest_report_header(self) -> str:
        return f"spawnlab: the default start method is {self._method}"

    @pytest.hookimpl(hookwrapper=True, tryfirst=True)
    def pytest_runtest_makereport(
        self, item: pytest.Item, call: pytest.CallInfo[None]
    ) -> Generator[None, Any, None]:
        from spawnlab.reporting import escaping, terminal

        report = (yield).get_result()
        if report.failed and (
            findings := self._probe.diagnose(item.nodeid, call.excinfo and call.excinfo.value)
        ):
            text = escaping.terminal("\n".join(terminal.finding_report(findings)))
            section = (f"spawnlab: under {self._method}", text)
            if hasattr(report.longrepr, "addsection"):
                report.longrepr.addsection(*section)  # unlike captured output, this reaches JUnit
            else:
                report.sections.append(section)

    def pytest_terminal_summary(self, terminalreporter: pytest.TerminalReporter) -> None:
        from spawnlab.reporting import wording
        from spawnlab.reporting.escaping import one_line

        summary = self._probe.summary()
        pins = [
            f"{pin.method} is pinned at {pin.location}" for pin in summary.pins if pin.method != self._method
        ]
        for line in (wording.processes(summary.processes), *pins, *summary.faults):
            terminalreporter.write_line(one_line(f"spawnlab: {line}"))
