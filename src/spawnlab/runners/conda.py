"""Installs a conda-forge package, for this machine or for another platform.

It is run as a program, `conda.py SPEC PREFIX [PLATFORM]`: py-rattler is large, and its threads cannot be interrupted.
"""

from __future__ import annotations

import asyncio
import os
import sys
from typing import Any


async def _install(spec: str, prefix: str, platform: str | None = None) -> None:
    import rattler

    target: Any = rattler.Subdir(platform) if platform else rattler.Subdir.current()
    records = await rattler.solve(
        ["conda-forge"],
        [spec],
        platforms=[target, "noarch"],
        virtual_packages=[] if platform else rattler.VirtualPackage.detect(),
    )
    await rattler.install(records, prefix, platform=target, show_progress=False)


if __name__ == "__main__":
    try:
        asyncio.run(_install(*sys.argv[1:]))
    except Exception as error:
        sys.exit(str(error))
    os._exit(0)  # its threads may still be at work, and must not meet an interpreter that is shutting down
