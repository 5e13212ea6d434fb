"""An error's message as it is shown: without what followed it, and with the names that Markdown ate.

Matching reads several lines beyond an error's head, since a paste may wrap anywhere. Quoting is stricter.
"""

from __future__ import annotations

import re
from bisect import bisect_right
from functools import cache
from itertools import accumulate

from spawnlab.diagnosis.engine import Recognition
from spawnlab.diagnosis.signatures import log_data, squeeze, squeezed_pattern

_UNFINISHED = re.compile(r"(?:\b(?:a|an|the|to|of|on|in|as|by|for|and|or|is|was|has|be|not|with|that)|,)$")
_CLOSERS = r"""['")\]>]*\.?"""
_REPR = re.compile(r"""^\((['"])(.*?)(?:\1,?\)|\1)?$""")
_NOTE = "when serializing "  # Python 3.14 adds the way to the object, a step on each line
_DUNDERS = "init|new|call|enter|iter|next|getitem|getattr|post_init"
_EATEN_LOCALS = re.compile(r"(?<=local object ['`])[\w.]*\.\.[\w.]*")
_RESTORATIONS = [
    (re.compile(pattern), restored)
    for pattern, restored in (
        (r"\. ?locals ?\.", ".<locals>."),
        (r"(?<=<locals>\.)(?: ?lambda ?)?(?=['`])", "<lambda>"),
        (r"pickle (?:<?function )?at (0x\w+)>", r"pickle <function <lambda> at \1>"),
        (r"attribute lookup on main failed", "attribute lookup <lambda> on __main__ failed"),
        (r"attribute lookup on ", "attribute lookup <lambda> on "),
        (r"not found as main\.$", "not found as __main__.<lambda>"),
        (r"(not found as [\w.]+\.)$", r"\1<lambda>"),
        (r"'_?mp_main_?'", "'__mp_main__'"),
        (r"'main' \(built-in\)", "'__main__' (built-in)"),
        (r"'main' has no attribute 'spec'", "'__main__' has no attribute '__spec__'"),
        (r"\bbuiltin\.", "__builtin__."),
        (r"(?<=get attribute ')(\w+') on$", r"\1"),
    )
]


def quote(seen: Recognition) -> str:
    lines = [" ".join(line.split()) for line in seen.error.message.split("\n")]
    first, last = _matched_lines(lines, seen.match.message)
    first = 0 if seen.error.type else first
    while last + 1 < len(lines) and _is_unfinished(" ".join(lines[first : last + 1])):
        last += 1
    own, following = " ".join(lines[first : last + 1]), lines[last + 1 :]
    text = _up_to_its_end(own, " ".join(following), seen.match.message)
    text = _restored(_without_debris(text))
    return " ".join([text, *(line for line in following if line.startswith(_NOTE))])


def _matched_lines(lines: list[str], pattern: str) -> tuple[int, int]:
    squeezed = [squeeze(line) for line in lines]
    found = squeezed_pattern(pattern).search("".join(squeezed))
    if not found or not found[0]:
        return 0, 0
    ends = list(accumulate(map(len, squeezed)))
    return bisect_right(ends, found.start()), bisect_right(ends, found.end() - 1)


def _is_unfinished(text: str) -> bool:
    return bool(_UNFINISHED.search(text[-8:])) or text.count("<") > text.count(">")


def _up_to_its_end(own: str, following: str, pattern: str) -> str:
    """The earliest end that leaves in the words by which the error was recognised."""
    whole = f"{own} {following}"
    ends = [found.end() for found in _endings().finditer(whole) if found.start() < len(own)]
    ends += [found.start() for found in _interruptions().finditer(own) if found.start()]
    evidence = squeezed_pattern(pattern)
    return next((whole[:end] for end in sorted(ends) if evidence.search(squeeze(whole[:end]))), own)


def _without_debris(text: str) -> str:
    """Drops the brackets of a repr, a stray closing quote, and the opening of an error that this one quotes."""
    text = re.sub(r" Reason: ['\"]*$", "", text.strip())
    text = text.rstrip("` ") if text.count("`") % 2 and text.count("'") % 2 == 0 else text
    text = text.removesuffix('"') if text.count('"') % 2 else text
    return _REPR.sub(r"\2", text)


def _restored(text: str) -> str:
    text = _EATEN_LOCALS.sub(_restored_name, text)
    for pattern, restored in _RESTORATIONS:
        text = pattern.sub(restored, text)
    return text


def _restored_name(found: re.Match[str]) -> str:
    """Markdown took `<locals>` for a tag here, so it also took a method's underscores for emphasis."""
    name = re.sub(rf"(?<=\w\.)({_DUNDERS})(?=\.\.)", r"__\1__", found[0])
    return name.replace("....", ".<locals>.<lambda>.<locals>.").replace("..", ".<locals>.")


@cache
def _endings() -> re.Pattern[str]:
    return re.compile(f"(?:{'|'.join(log_data().endings)}){_CLOSERS}")


@cache
def _interruptions() -> re.Pattern[str]:
    return re.compile(rf"(?<!\S)(?:{'|'.join(log_data().interruptions)})")
