"""tox and nox install packages before they run tests, and a run has no network.

So their environments are made once beforehand, as a build is, and the runs use those.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path, PurePath


@dataclass(frozen=True)
class Tool:
    name: str
    folder_option: str
    only_installs: str
    installs_nothing: str

    def command(self, given: Sequence[str], folder: Path, option: str) -> tuple[str, ...]:
        """Returns the user's command with its environments in `folder`, and with one more option."""
        end = given.index("--") if "--" in given else len(given)
        return (*given[:end], self.folder_option, str(folder / f".{self.name}"), option, *given[end:])


_TOOLS = (
    Tool("tox", "--workdir", "--notest", "--skip-pkg-install"),
    Tool("nox", "--envdir", "--install-only", "-R"),
)


def tool_of(command: Sequence[str]) -> Tool | None:
    name = command[2] if command[1:2] == ("-m",) and command[2:] else PurePath(command[0]).stem
    return next((tool for tool in _TOOLS if tool.name == name), None)


def caches() -> list[Path]:
    """Returns the folders that their installers keep downloads and facts about Pythons in."""
    import platformdirs

    folders = [platformdirs.user_cache_path(name, appauthor=False) for name in ("pip", "uv", "virtualenv")]
    folders.append(platformdirs.user_data_path("virtualenv", appauthor="pypa"))
    for folder in folders:
        folder.mkdir(parents=True, exist_ok=True)
    return folders
