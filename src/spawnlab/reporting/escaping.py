"""Keeps text from users and their programs as text."""

from __future__ import annotations

import re

_COLOUR = re.compile(r"\x1b\[[0-9;]*m")
_UNPRINTABLE = re.compile(
    r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]"
)
_MARKDOWN = re.compile(r"[\\`*_\[\]|~#!$@]|:(?=//|:)|(?<=www)\.")


def printable(text: str) -> str:
    """Drops colour codes and spells out other control characters. Tabs and newlines stay."""
    return _UNPRINTABLE.sub(lambda found: ascii(found[0])[1:-1], _COLOUR.sub("", text))


def one_line(text: str, width: int = 0) -> str:
    text = " ".join(printable(text).split())
    return text[: width - 3] + "..." if 0 < width < len(text) else text


def terminal(text: str) -> str:
    """Also defuses what a GitHub runner would take for a workflow command."""
    return re.sub(r"(?m)^(\s*):(?=:)", r"\1: ", printable(text)).replace("##[", "## [")


def markdown(text: str) -> str:
    """For a sentence or a table cell."""
    text = one_line(text).replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;")
    return _MARKDOWN.sub(r"\\\g<0>", text)


def markdown_block(text: str, language: str = "text") -> str:
    text = printable(text).rstrip()
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", text))])
    return f"{fence}{language}\n{text}\n{fence}"
