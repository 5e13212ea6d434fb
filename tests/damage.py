"""The ways in which a log gets damaged on its way into a bug report."""

import html
import json
import re
import textwrap

FRAME = re.compile(r'^  File "(.*)", line (\d+), in (.*)\n(?:    (.*)\n)?(?: +[~^]+\n)?', re.MULTILINE)


def prefixed(*prefixes):
    def damage(log, random):
        prefix = random.choice(prefixes)
        return "".join(prefix.format(random.randrange(10, 60)) + line for line in log.splitlines(True))

    return damage


def markdown(log, random):
    return re.sub(r"__(\w+)__", random.choice([r"\1", r"**\1**"]), re.sub(r"<\w+>", "", log))


def hard_wrapped(log, random):
    width = random.choice([72, 80, 100])
    return "\n".join(line[n : n + width] for line in log.split("\n") for n in range(0, len(line) or 1, width))


def word_wrapped(log, random):
    width = random.choice([72, 100])
    return "\n".join(
        textwrap.fill(line, width, break_long_words=False, break_on_hyphens=False) for line in log.split("\n")
    )


def as_pytest(log, random):
    log = FRAME.sub(lambda frame: f"{frame[1]}:{frame[2]}: in {frame[3]}\n    {frame[4] or '???'}\n", log)
    return re.sub(
        r"(?m)^(?=[\w.]+(Error|Pool)\b)", "E   ", log.replace("Traceback (most recent call last):\n", "")
    )


def as_ipython(log, random):
    head = random.choice(["File {0}:{1}, in {2}(self, obj)", "{0} in {2}(self, obj)"])
    body = head + "\n     {4} # cannot pickle 'generator' object\n---> {1} {3}\n     {5} return\n\n"
    return FRAME.sub(lambda frame: body.format(*frame.groups(""), int(frame[2]) - 1, int(frame[2]) + 1), log)


def as_rich(log, random):
    body = "│ {0}:{1} in {2} │\n│ │\n│   {4} │   try: │\n│ ❱ {1} │   {3} │\n│ │\n"
    log = FRAME.sub(lambda frame: body.format(*frame.groups(""), int(frame[2]) - 1), log)
    return log.replace("Traceback (most recent call last):", "╭──── Traceback (most recent call last) ────╮")


def interleaved(log, random):
    copies = [log.splitlines(True), log.splitlines(True)]
    return "".join(
        random.choice(left).pop(0) for _ in range(2 * len(copies[0])) if (left := [c for c in copies if c])
    )


def cut_at_the_start(log, random):
    first_error = re.search(r"(?m)^[\w.]+(Error|Pool|File)\b", log)
    frames = [frame.start() for frame in FRAME.finditer(log, 0, first_error.start())]
    return log[random.randint(0, frames[-4]) :] if len(frames) > 4 else log


DAMAGES = {
    "markdown": markdown,
    "no indentation": lambda log, _: re.sub(r"(?m)^ +", "", log),
    "collapsed": lambda log, _: " ".join(log.split()),
    "hard wrapped": hard_wrapped,
    "word wrapped": word_wrapped,
    "double spaced": lambda log, _: log.replace("\n", "\n\n"),
    "quoted": prefixed("> ", "> > ", ">"),
    "prefixed": prefixed(
        "2026-01-02T03:04:{}.1234567Z ",
        "worker_1  | ",
        "[rank0]: ",
        "[2026-01-02 03:04:{},120: WARNING/MainProcess] ",
        "Jan  2 03:04:{} host app[71]: ",
        "(Trainer pid=41{}) ",
        "job@node{} => ",
    ),
    "coloured": lambda log, _: re.sub(r"\w+Error|line \d+|\w+\.py", "\x1b[1;35m\\g<0>\x1b[0m", log),
    "pytest": as_pytest,
    "ipython": as_ipython,
    "rich": as_rich,
    "interleaved": interleaved,
    "chained": lambda log, _: (
        f"{log}\nDuring handling of the above exception, another exception occurred:\n\n"
        'Traceback (most recent call last):\n  File "app.py", line 3, in <module>\n    stop()\nKeyError: 0\n'
    ),
    "html": lambda log, random: f"<pre>{html.escape(log)}</pre>".replace("\n", random.choice(["\n", "<br>"])),
    "json": lambda log, _: json.dumps({"level": "error", "exc_info": log}),
    "docker json": lambda log, _: "\n".join(
        json.dumps({"log": line, "stream": "stderr"}, separators=",:") for line in log.splitlines(True)
    ),
    "powershell": lambda log, _: log.replace("\n", "\r\n").encode("utf-16"),
    "typographic quotes": lambda log, _: log.replace("'", "\N{RIGHT SINGLE QUOTATION MARK}").replace(
        '"', "”"
    ),
    "translated": lambda log, _: re.sub(
        r"(\[(?:Errno|WinError) (?:5|6|32|87|109|232|24)\]).*", r"\1 Zugriff verweigert", log
    ),
    "cut at the start": cut_at_the_start,
    "cut at the end": lambda log, _: (
        log.rstrip() + '\nTraceback (most recent call last):\n  File "<string>", li'
    ),
    "prose": lambda log, _: (
        f"Hi! Since the upgrade I get an Error: see below.\n\n```\n{log}```\n\nIs my lock to blame?"
    ),
}
