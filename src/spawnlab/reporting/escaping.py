"""Keeps text from users and their programs as text."""

from __future__ import annotations

import re

from spawnlab.text import printable

_MARKDOWN = re.compile(r"[\\`*_\[\]|~#!$@]|:(?=//|:)|(?<=www)\.")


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
