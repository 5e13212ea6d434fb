"""See how Python code behaves under every multiprocessing start method, and why it fails.

`check`, `run`, `explain`, `fix`, `reduce` and `bisect` are the commands of those names.
Importing this package loads none of them.
"""

from importlib import import_module
from typing import TYPE_CHECKING

__version__ = "0.1.0"

if TYPE_CHECKING:
    from spawnlab.commands.bisect import bisect
    from spawnlab.commands.check import check
    from spawnlab.commands.explain import explain
    from spawnlab.commands.fix import fix
    from spawnlab.commands.reduce import reduce
    from spawnlab.commands.run import run
    from spawnlab.diagnosis.logs.diagnose import LogDiagnosis
    from spawnlab.errors import ExitStatus, SpawnlabError, UsageError
    from spawnlab.model import Cell, Finding, FindingKey, Outcome, Results
    from spawnlab.steps.progress import Interrupted, Observer, Progress

_HOMES = {
    "diagnosis.logs.diagnose": ("LogDiagnosis",),
    "errors": ("ExitStatus", "SpawnlabError", "UsageError"),
    "model": ("Cell", "Finding", "FindingKey", "Outcome", "Results"),
    "commands.fix": ("fix",),
    "commands.reduce": ("reduce",),
    "commands.bisect": ("bisect",),
    "commands.run": ("run",),
    "commands.check": ("check",),
    "commands.explain": ("explain",),
    "steps.progress": ("Interrupted", "Observer", "Progress"),
}
__all__ = [
    "Cell",
    "ExitStatus",
    "Finding",
    "FindingKey",
    "Interrupted",
    "LogDiagnosis",
    "Observer",
    "Outcome",
    "Progress",
    "Results",
    "SpawnlabError",
    "UsageError",
    "bisect",
    "check",
    "explain",
    "fix",
    "reduce",
    "run",
]

if not TYPE_CHECKING:

    def __getattr__(name: str) -> object:
        for home, names in _HOMES.items():
            if name in names:
                return getattr(import_module(f"{__name__}.{home}"), name)
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")

    def __dir__() -> list[str]:
        return [*__all__, "__version__"]
