"""Undoes what terminals, CI systems, JSON, HTML, Markdown and quoting do to a log.

Every pattern here is bounded or anchored, so the work is linear whatever the text.
"""

from __future__ import annotations

import html
import re
import unicodedata
from collections import Counter

_ESCAPE_CODE = re.compile(
    r"(?:\x1b|\\(?:x1b|u001[bB]|033|e)|\^\[|[←␛\ufffd]|ESC)\[[0-9;?]{0,40}[A-Za-z]|\x1b\][^\x07\x1b\n]{0,500}(?:\x07|\x1b\\)"
    r"|\[\d{1,2}(?:;\d{1,3}){0,6}m"
)
_LOOKALIKES = str.maketrans(
    dict.fromkeys("‘’‚′´", "'") | dict.fromkeys("“”„″", '"') | dict.fromkeys("\u200b\ufeff\x00\u00ad", None)  # noqa: RUF001
)
_BOX = re.compile(r"[\u2500-\u257f]+")
_HTML_BREAK = re.compile(r"<br ?/?>|</(?:p|div|li|tr)>", re.IGNORECASE)
_HTML_TAG = re.compile(r"</?(?:pre|code|span|p|div|b|i|strong|em|blockquote|a|td|tr|li)(?: [^<>\n]{0,300})?>")
_JSON_ESCAPE = re.compile(r'\\(u[0-9a-fA-F]{4}|[nrt"/\\\'])')
_ESCAPED_NEWLINE = re.compile(r"\\n(?: {2}|\\n|Traceback|[\w.]{0,80}(?:Error|Exception)\b|\"|File )")
_MARKDOWN_LINK = re.compile(r"\[([^\[\]\n]{1,200})\]\((?:https?|mailto):[^)\s]{1,500}\)")
_BOLD_DUNDER = re.compile(r"(?:(?<=[.'\"])|(?<=\bin )|(?<=\bon ))\*\*([a-z_]{3,12})\*\*")
_EDITOR_POP_UP = re.compile(r"Exception has occurred: ([\w.]{1,100})(?: {1,20}\(note: [^\n]{0,200})?\s{1,8}")
_ERROR_RECORD = re.compile(  # what a function on AWS Lambda returns
    r'"errorMessage":\s{0,9}"((?:[^"\\\n]|\\.){0,1500})",\s{0,20}"errorType":\s{0,9}"([\w.]{1,100})",'
    r'[^\[\]]{0,120}"stackTrace":\s{0,9}\['
)
_CLOCK = r"\d\d:\d\d:\d\d(?:[.,]\d{1,9})?(?:Z|[+-]\d\d:?\d\d)?"
_PREFIX = re.compile(
    rf"""^(?:\ {{0,8}}(?:
          >(?=[\ >]|$) | [|+](?=\ |$)                                 # quoting, exception groups
        | \d{{4}}[-/]\d\d[-/]\d\d[T\ ]{_CLOCK}(?:\ std(?:out|err)\ [FP])? | {_CLOCK}
        | [A-Z][a-z]{{2}}\ [\ \d]\d\ {_CLOCK}\ \S{{1,60}}\ \S{{1,60}}:    # syslog
        | [\w.-]{{1,60}}\ {{1,30}}\|(?=\ |$)                          # compose
        | \[(?!Errno|WinError|Error\ \d)[^\[\]\n]{{1,80}}\]:?          # [rank0]:, [INFO], [time]
        | \([\w.<>\ -]{{0,60}}pid=\d+[^()\n]{{0,60}}\)                 # Ray
        | \#\d{{1,3}}\ \d+\.\d+ | \#\#\[\w+\] | [\w.]{{1,30}}\[[\w.]{{1,30}}\]:(?=\ )
        | (?:DEBUG|INFO|WARNING|ERROR|CRITICAL)(?:\ -|:[\w.]{{0,60}}:|:)?(?=\ ) | \{{[\w.]{{1,40}}:\d+\}}
        | remote: | std(?:out|err): | [^\t\n]{{1,60}}\t[^\t\n]{{1,60}}\t(?=\d{{4}}-)
      )\ ?){{1,8}}""",
    re.VERBOSE | re.MULTILINE,
)
_LINE_START = re.compile(r"\s*(?:File \"|Traceback \(|[\w.]+(?:Error|Exception): )")
_FRAME_START = re.compile(r"^(.{3,120}?) {1,3}(?= {2}File \")", re.MULTILINE)
_REST_OF_FRAME = re.compile(r"[a-z_\d<>]{1,80}|.{0,200}\bin [\w<>]{1,80}")
_NARROWEST_TERMINAL = 40


def repair(text: str) -> str:
    text = _ERROR_RECORD.sub(r"\n\2: \1\nTraceback (most recent call last):\n", text)
    text = "\n".join(map(_unescape, _newlines(text).split("\n")))
    if re.search(r"&(?:amp;)?(?:lt|gt|quot|apos|nbsp|#\d+|#x\w+);|<br ?/?>", text):
        text = html.unescape(html.unescape(_HTML_TAG.sub("", _HTML_BREAK.sub("\n", text))))
    text = _ESCAPE_CODE.sub("", _newlines(text))
    if not text.isascii() or "\0" in text:
        text = unicodedata.normalize("NFKC", text.translate(_LOOKALIKES))
        text = _BOX.sub(" ", text).replace("❱", "-->")
    text = _BOLD_DUNDER.sub(r"__\1__", _MARKDOWN_LINK.sub(r"\1", text)).replace("**", "")
    text = _EDITOR_POP_UP.sub(r"\1: ", text)
    text = re.sub(r"\\([<>*\[\]])", r"\1", text) if "\\<" in text else text
    return _PREFIX.sub("", _unwrap(_strip_learnt_prefix(_PREFIX.sub("", _unwrap(text)))))


def _newlines(text: str) -> str:
    return re.sub(r"\r{1,2}\n?", "\n", text)


def _unescape(line: str) -> str:
    """A traceback inside a JSON string or a repr. A Windows path such as C:\\new is not one."""
    for _ in range(2):
        if not (_ESCAPED_NEWLINE.search(line) or 'File \\"' in line):
            break
        line = _JSON_ESCAPE.sub(_unescaped, line.removeprefix('{"log":"'))
        line = re.sub(r'\n",\s?"stream":.{0,100}$|\n",?$', "", line) if line.count("\n") == 1 else line
    return line


def _unescaped(found: re.Match[str]) -> str:
    code = found[1]
    return chr(int(code[1:], 16)) if len(code) > 1 else {"n": "\n", "r": "", "t": "\t"}.get(code, code)


def _strip_learnt_prefix(text: str) -> str:
    """A prefix of no known form shows itself by standing before several frames, give or take its digits."""
    prefixes = Counter(re.sub(r"\d+", "0", found[1]) for found in _FRAME_START.finditer(text))
    for prefix, count in prefixes.most_common(3):
        if count > 1 and prefix.strip(" E"):
            pattern = re.escape(prefix.rstrip()).replace("0", r"\d{1,20}")
            text = re.sub(rf"(?m)^{pattern} ?", "", text)
    return text


def _unwrap(text: str) -> str:
    """Joins lines that a terminal cut at its width: many are exactly that long, and none is longer."""
    lines = text.split("\n")
    lengths = Counter(map(len, lines))
    width = max(lengths)
    full = [index for index, line in enumerate(lines[:-1]) if len(line) == width]
    cut = {index for index in full if lines[index + 1] and not _LINE_START.match(lines[index + 1])}
    distinct = {lines[index] for index in cut if len(set(lines[index])) > 8}
    # One line is enough if it is a frame, whose source would be indented.
    is_a_cut_frame = any(
        lines[index].startswith('  File "') and _REST_OF_FRAME.fullmatch(lines[index + 1]) for index in cut
    )
    if width < _NARROWEST_TERMINAL or not (len(distinct) > 1 or is_a_cut_frame):
        return text
    return "".join(line if index in cut else line + "\n" for index, line in enumerate(lines))
