"""What a `pip install` command installs."""

from __future__ import annotations

import re
from collections.abc import Sequence

from spawnlab.project.requirement_lines import mistake_in

_PIP_INSTALL = re.compile(r"(\S*python[\d.]* (-\w )*-I?m |uv |\S*/)?pip[\d.]* install( |$)")
_KEPT = (
    "-r",
    "--requirement",
    "-c",
    "--constraint",
    "-i",
    "--index-url",
    "--extra-index-url",
    "-f",
    "--find-links",
    "--group",
)
_OTHERS_WITH_A_VALUE = re.compile(
    r"-[Ctp]|--(python|target|prefix|upgrade-strategy|(only|no)-binary|use-\w+|config-settings?|progress-bar|trusted-host)"
)


def installed_by(command: Sequence[str]) -> list[str]:
    """Returns its requirements and indexes, as the lines of a requirements file. Another command has none."""
    if not _PIP_INSTALL.match(" ".join(command)) or "install" not in command:
        return []
    lines, words = [], iter(command[command.index("install") + 1 :])
    for word in words:
        option, equals, value = word.partition("=")
        if option in _KEPT:
            lines.append(f"{option} {value if equals else next(words, '')}")
        elif word[:2] in _KEPT:
            lines.append(f"{word[:2]} {word[2:]}")
        elif _OTHERS_WITH_A_VALUE.fullmatch(word):
            next(words, "")
        elif not (word.startswith("-") or mistake_in(word) or word in ("pip", "wheel") or "*." in word):
            lines.append(word)
    return lines
