"""What counts as a secret: in the environment, in `.env`, on a command line, and by its shape in any text."""

from __future__ import annotations

import io
import json
import os
import re
import shlex
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar
from itertools import pairwise
from pathlib import Path
from urllib.parse import quote, quote_plus, unquote

from spawnlab.debug import log
from spawnlab.errors import InputError
from spawnlab.files import read_text

SHORTEST = 6  # shorter values, such as 1 or true, would mask ordinary text
VARIABLE_NAME = re.compile(
    r"TOKEN|SECRET|PASSW|PASSPHRASE|CREDENTIAL|APIKEY|(?:^|_)(?:KEY|PASS|AUTH|PAT|DSN|COOKIE)(?:_|$)|._PWD$"
    r"|WEBHOOKS?$|HOOK\w*_UR[LI]",
    re.IGNORECASE,
)
# An option's name must end in the word: --tokenizer, --max-tokens and --password-file hold no secret.
_OPTION_NAME = re.compile(
    r"(?!-*(?:no|ask|prompt|sort|primary|cache|group|partition|index)[-_])[\w.-]*?"
    r"(?:token|secret|passw(?:or)?d|passphrase|credentials?|apikey|webhook|hook[-_]ur[li]"
    r"|(?<![a-z])(?:key|pass|auth|pat|dsn|cookie)|[-_]pwd)",
    re.IGNORECASE,
)
_ASSIGNMENT = re.compile(r"(?:^|(?<=[?&=]))(?=([\w.-]{1,80})=(.+))", re.DOTALL)
_WEBHOOK = (
    r"://(?:hooks\.slack\.com|hooks\.zapier\.com|[\w.-]{1,80}\.webhook\.office\.com"
    r"|(?:\w+\.)?discord(?:app)?\.com/api/webhooks)/(?P<secret>[\w/@%.=?&-]+)"
)
# Each comes with text that it needs, which is far quicker to look for.
_SHAPES = [
    (clue, re.compile(pattern))
    for clue, pattern in (
        ("://", r"://[^/:@\s]*:(?P<secret>[^/\s\"]+)@"),
        ("://", r"://[^/:@\s]*:(?!\d+\.\.\.)(?P<secret>[^/@\s]+?)\.\.\."),  # cut before its @
        ("://", r"://(?P<secret>[\w-]{20,})@"),  # a token in place of the user
        ("hook", _WEBHOOK),
        ("uthorization", r"uthorization['\"]?: ?['\"]?(?:Bearer|Basic|[Tt]oken) (?P<secret>[\w.~+/=-]{6,})"),
        ("--", r"(?<![\w-])(?P<name>--[\w-]{1,60})[= ]['\"]?(?P<secret>[^\s'\"`<\[{$-][^\s'\"`]{5,})"),
        (
            "=",
            r"\b(?P<name>[A-Z][A-Z0-9_]{1,60})=(?P<secret>[^\s'\"`<\[({$=][^\s'\"`(]{5,2000}+)(?![^\s'\"`])",
        ),
    )
]
_WITHIN_A_VALUE = re.compile(r"(\w+) ?= ?([^\s;&]+)")  # as in `host=db password=...`
_LIKE_A_KEY = re.compile(r"(?=.*\d)(?=.*[A-Za-z])[\w+=-][\w+=/-]{11,}")
_NOT_LOADED = (".example", ".sample", ".template", ".dist")
# Names and values. Any later message may quote them, so they are kept until the command or the call has ended.
_given: ContextVar[set[tuple[str, str]] | None] = ContextVar("secrets", default=None)


@contextmanager
def forgotten_afterwards() -> Iterator[None]:
    """Keeps what is learnt to this thread, until the outermost such block ends."""
    token = _given.set(_learnt())
    try:
        yield
    finally:
        _given.reset(token)


def learn_from(words: Iterable[str]) -> None:
    """Has the secrets among the words of this command line masked."""
    _learnt().update(_among(list(words)))


def learn_from_folder(folder: Path) -> None:
    """Has the secrets masked that a program may load from `.env` files, here or in a folder above."""
    here = folder.resolve()
    files = [*here.glob(".env*"), *here.glob("*.env"), *(above / ".env" for above in here.parents)]
    for file in files:
        if os.path.isfile(file) and not file.name.endswith(_NOT_LOADED):  # noqa: PTH113 - it may not be ours to see
            _learnt().update(_among_settings(file))


def _learnt() -> set[tuple[str, str]]:
    given = _given.get()
    return set() if given is None else given


def _among_settings(file: Path) -> Iterator[tuple[str, str]]:
    from dotenv.parser import parse_stream

    try:
        text = read_text(file)
    except InputError as error:
        log.debug("its secrets are not known: %s", error)
        return
    for binding in parse_stream(io.StringIO(text)):
        name, value = binding.key or "", binding.value or ""
        if len(value) >= SHORTEST and (VARIABLE_NAME.search(name) or _LIKE_A_KEY.fullmatch(value)):
            yield name, value
        yield from (pair for pair in _WITHIN_A_VALUE.findall(value) if _OPTION_NAME.fullmatch(pair[0]))
        yield from (("", value[start:end]) for start, end in spans_by_shape(value))


def known(environ: Mapping[str, str]) -> list[str]:
    """Every spelling of every secret that is long enough to be masked wherever it stands, longest first."""
    named = [(name, value) for name, value in environ.items() if VARIABLE_NAME.search(name)] + list(_learnt())
    values = {value for _, value in named}
    values.update(part for name, value in named if "hook" in name.lower() for part in _parts_of_url(value))
    values.update(value[start:end] for value in environ.values() for start, end in spans_by_shape(value))
    values.update([line.strip() for value in values for line in value.splitlines()])
    spellings = {spelling for value in values if len(value) >= SHORTEST for spelling in _spellings(value)}
    return sorted((one for one in spellings if len(one) >= SHORTEST), key=lambda one: (-len(one), one))


def short_ones() -> list[re.Pattern[str]]:
    """Those that are masked only after their name. The first group is all but the secret."""
    return [
        re.compile(rf"""({re.escape(name)}['"]?(?:=|,? )['"]?){re.escape(value)}(?!\w)""")
        for name, value in list(_learnt())
        if name and 0 < len(value) < SHORTEST
    ]


def spans_by_shape(text: str) -> Iterator[tuple[int, int]]:
    for clue, shape in _SHAPES:
        for found in shape.finditer(text) if clue in text else ():
            if "name" not in shape.groupindex or _is_secret_option(found["name"], found["secret"]):
                yield found.span("secret")


def _is_secret_option(name: str, value: str) -> bool:
    """A script or a file after it shows that the option takes no value, or says where the secret is kept."""
    if not _OPTION_NAME.fullmatch(name):
        return False
    return not (re.search(r"\.py(::|$)", value) or (re.search(r"[./\\]", value) and os.path.lexists(value)))


def _among(words: list[str]) -> Iterator[tuple[str, str]]:
    for flag, value in pairwise(words):
        if flag.startswith("-") and not value.startswith("--") and _is_secret_option(flag, value):
            yield flag, value
    for word in words:
        for name, value in _ASSIGNMENT.findall(word):
            is_variable = name.isupper() and len(value) >= SHORTEST and VARIABLE_NAME.search(name)
            if is_variable or _is_secret_option(name, value):
                yield name, value.partition("&")[0] if "://" in word.partition(name)[0] else value
        inner = _split(word)  # as in `sh -c "..."`
        if len(inner) > 1:
            yield from _among(inner)
        if len(inner) <= 1 or "uthorization" in word:
            yield from (("", word[start:end]) for start, end in spans_by_shape(word))


def _split(word: str) -> list[str]:
    try:
        return shlex.split(word)
    except ValueError:  # an odd quote: it is not meant for a shell
        return word.split()


def _parts_of_url(url: str) -> list[str]:
    """HTTP libraries report the host and the path apart."""
    path = re.sub(r"^\w+://[^/]*", "", url)
    return [part for part in (path, path.rpartition("/")[2]) if len(part) >= 12]


def _spellings(value: str) -> set[str]:
    """As it appears in a repr, in JSON, in a URL, in a shell's quotes, and in a message put on one line."""
    data = value.encode("utf-8", "replace")
    once = {
        value,
        repr(value)[1:-1],
        repr(value + '"')[1:-2],  # in a text that has both kinds of quote
        ascii(value)[1:-1],
        repr(data)[2:-1],
        json.dumps(value)[1:-1],
        json.dumps(value, ensure_ascii=False)[1:-1],
    }
    twice = {repr(one + '"')[1:-2] for one in once} | {repr(one)[1:-1] for one in once}
    in_urls = {quote(data), quote(data, safe=""), quote_plus(data), unquote(value)}
    return once | twice | in_urls | {value.replace("'", "'\"'\"'"), " ".join(value.split())}
