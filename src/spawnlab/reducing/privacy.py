"""Keeps the user's data out of a reproduction, which is meant for a public tracker."""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence
from pathlib import Path

from spawnlab.project.sources import parsed
from spawnlab.reducing.rewrites import removing
from spawnlab.reducing.rewrites.draft import Draft, remove_what_can_go
from spawnlab.reducing.rewrites.program import Program, python_files
from spawnlab.reducing.variants import bytes_of
from spawnlab.results.masking import masker, without_named_secrets

_OPTION = re.compile(r"--[\w.-]*=?|-[A-Za-z]")
_STRING_OR_COMMENT = re.compile(r"""'(?:[^'\\\n]|\\.)*'|"(?:[^"\\\n]|\\.)*"|#.*""")
_SHORTEST_PRIVATE = 4  # characters of an argument
_HEAD = 2048  # characters of a data file
_MOST_WORDS = 300  # that are tried one by one
_WORD = re.compile(r"\w+")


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
    """Drops the files that the failure does not need, and takes out of the others all the data that it can."""
    removing.files(draft)
    for name, content in draft.program.items():
        text = bytes_of(content).decode("utf-8", "replace")
        if name.endswith(".py"):
            if (masked := without_named_secrets(text)) != text:
                draft.become({**draft.program, name: masked})
        elif text and not draft.become({**draft.program, name: ""}) and "\0" not in text:
            _blank_words(draft, name, text)


def _blank_words(draft: Draft, name: str, text: str) -> None:
    """Keeps the head of a data file if that will do, and of its words only those that the failure needs."""
    head = text[:_HEAD].rpartition("\n")[0] + "\n"
    if len(text) > _HEAD and draft.become({**draft.program, name: head}):
        text = head
    blanked: set[str] = set()

    def blank(words: Sequence[str]) -> bool:
        wanted = blanked.union(words)
        changed = _WORD.sub(lambda word: _blank(word[0]) if word[0] in wanted else word[0], text)
        if draft.become({**draft.program, name: changed}):
            blanked.update(words)
        return wanted == blanked

    code = " ".join(
        bytes_of(draft.program[file]).decode("utf-8", "replace") for file in python_files(draft.program)
    )
    public = {*_WORD.findall(code), "true", "false", "null"}
    words = [
        word for word in dict.fromkeys(_WORD.findall(text)) if word not in public and word != _blank(word)
    ]
    if len(words) <= _MOST_WORDS:
        remove_what_can_go(words, blank)
    else:
        blank(words)


def only_code(program: Program) -> Program:
    """Returns the entry and what it imports, for when nothing shows yet which other files are needed."""
    return {name: program[name] for name in Draft(program, lambda _: False, set()).imported()}


def without_secrets(name: str, data: bytes) -> bytes:
    mask, text = masker(homes=False), data.decode("utf-8", "surrogateescape")
    masked = mask(text if name.endswith(".py") else without_named_secrets(text)).encode(
        "utf-8", "surrogateescape"
    )
    if name.endswith(".py") and masked != data and not parsed(masked, name).body:
        # Code such as `KEY=keys.first` only looks like a secret.
        return _STRING_OR_COMMENT.sub(lambda found: mask(found[0]), text).encode("utf-8", "surrogateescape")
    return masked


def warnings(program: Program) -> list[str]:
    """Returns a sentence for each file that the user should read before sharing it."""
    mask, code = masker(), python_files(program)
    texts = {name: without_secrets(name, bytes_of(program[name])).decode("utf-8", "replace") for name in code}
    data = [name for name, content in program.items() if name not in code and _has_words(content)]
    return [
        *(
            f"{name} keeps the part of your data that the failure needs. Read it before you share it."
            for name in data
        ),
        *(
            f"{name} needs what looks like a secret or a home folder. Read it before you share it."
            for name, text in texts.items()
            if mask(without_named_secrets(text)) != text
        ),
    ]


def _has_words(content: str | Path) -> bool:
    return isinstance(content, Path) or content != _blank(content)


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
