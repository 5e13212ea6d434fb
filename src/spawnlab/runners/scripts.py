"""Makes the scripts that uv installed on this machine runnable by another machine's Python."""

from __future__ import annotations

import re
from pathlib import Path

_PYTHON_SHEBANG = re.compile(rb"#!/bin/sh\n'''exec'.*\n' '''\n|#!.*python.*\n")


def point_at(python: str, site: Path) -> None:
    _replace_windows_launchers(site)
    for script in site.glob("bin/*"):
        source = script.read_bytes() if script.is_file() else b""
        if shebang := _PYTHON_SHEBANG.match(source):
            script.write_bytes(f"#!{python}\n".encode() + source[shebang.end() :])
            script.chmod(0o755)


def _replace_windows_launchers(site: Path) -> None:
    """On Windows, uv writes `bin/NAME.exe` for an entry point, whatever the target is."""
    if not any(site.glob("bin/*.exe")):
        return
    from importlib.metadata import distributions

    for entry in (entry for one in distributions(path=[str(site)]) for entry in one.entry_points):
        launcher = site / "bin" / f"{entry.name}.exe"
        if entry.group in ("console_scripts", "gui_scripts") and launcher.is_file():
            launcher.unlink()
            (site / "bin" / entry.name).write_bytes(
                f"#!python\nimport sys\nfrom {entry.module} import {entry.attr.partition('.')[0]}\n"
                f"if __name__ == '__main__':\n    sys.exit({entry.attr}())\n".encode()
            )
