"""Keeps the user's data out of a reproduction, which is meant for a public tracker."""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence
from pathlib import Path

from spawnlab.project.sources import parsed
from spawnlab.reduction import removing
from spawnlab.reduction.draft import Draft
from spawnlab.reduction.program import Program, python_files
from spawnlab.results.masking import masker, without_named_secrets
from spawnlab.workflows.reducing.variants import bytes_of

_OPTION = re.compile(r"--[\w.-]*=?|-[A-Za-z]")
_STRING_OR_COMMENT = re.compile(r"""'(?:[^'\\\n]|\\.)*'|"(?:[^"\\\n]|\\.)*"|#.*""")
_SHORTEST_PRIVATE = 4  # characters of an argument
_SAMPLE = 4096  # characters of a data file


def blank_arguments(
    command: Sequence[str], project: Program, start: Callable[[Sequence[str]], Program | None]
) -> Program | None:
    """Returns what `start` makes of the command with all the values blanked that the failure can do without."""
    blanked = [command[0], *(_blanked(word, project) for word in command[1:])]
    changed = [index for index, word in enumerate(command) if blanked[index] != word]
    best = start(blanked)
    if best or not changed:
        return best
    words, best = list(command), start(command)
    for index in changed if best and changed[1:] else ():
        tried = [*words[:index], blanked[index], *words[index + 1 :]]
        if found := start(tried):
            words, best = tried, found
    return best


def give_up_data(draft: Draft) -> None:
    """Drops the files that the failure does not need, and empties or blanks those that it only needs to find."""
    removing.files(draft)
    for name, content in draft.program.items():
        text = bytes_of(content).decode("utf-8", "replace")
        stand_ins = [without_named_secrets(text)] if name.endswith(".py") else ["", _blank(text[:_SAMPLE])]
        for stand_in in stand_ins:
            if stand_in == text or draft.become({**draft.program, name: stand_in}):
                break


def only_code(program: Program) -> Program:
    """Returns the entry and what it imports, for when nothing shows yet which other files are needed."""
    return {name: program[name] for name in Draft(program, lambda _: False, set()).imported()}


def without_secrets(name: str, data: bytes) -> bytes:
    mask, text = masker(homes=False), data.decode("utf-8", "surrogateescape")
    masked = mask(text).encode("utf-8", "surrogateescape")
    if name.endswith(".py") and masked != data and not parsed(masked, name).body:
        # Code such as `KEY=keys.first` only looks like a secret.
        return _STRING_OR_COMMENT.sub(lambda found: mask(found[0]), text).encode("utf-8", "surrogateescape")
    return masked


def warnings(program: Program) -> list[str]:
    """Returns a sentence for each file that the user should read before sharing it."""
    mask, code = masker(), python_files(program)
    texts = {name: without_secrets(name, bytes_of(program[name])).decode("utf-8", "replace") for name in code}
    data = [name for name, content in program.items() if isinstance(content, Path) and name not in code]
    return [
        *(f"{name} is your own file, since the failure needs what is in it." for name in data),
        *(
            f"{name} needs what looks like a secret or a home folder. Read it before you share it."
            for name, text in texts.items()
            if mask(without_named_secrets(text)) != text
        ),
    ]


def _blanked(word: str, project: Program) -> str:
    option = _OPTION.match(word)
    name = option[0] if option else ""
    value = word[len(name) :]
    file = Path(value.partition("::")[0]).as_posix()
    is_a_file = file in project or any(one.startswith(file + "/") for one in project)
    return word if is_a_file or len(value) < _SHORTEST_PRIVATE else name + _blank(value)


def _blank(text: str) -> str:
    """Returns text of the same shape, which says nothing."""
    return re.sub(r"[^\W\d]", "x", re.sub(r"\d", "1", text))
