"""Limits in force for this process. Times are in milliseconds."""

DEFAULTS = {
    "line_length": 42,
    "max_lines": 2,
    "chars_per_second": 20,
    "min_duration": 800,
    "max_duration": 5000,
    "min_gap": 80,
    "scene_break": 2500,
}

STYLES = {
    "streaming": {},
    "broadcast": {"line_length": 37, "chars_per_second": 17},
    "children": {"line_length": 32, "chars_per_second": 13, "min_duration": 1400},
}

_current = dict(DEFAULTS)


def get(name):
    return _current[name]


def install(values):
    """Replace the limits; anything not mentioned returns to its default."""
    unknown = sorted(set(values) - set(DEFAULTS))
    if unknown:
        raise KeyError(f"unknown settings: {', '.join(unknown)}")
    _current.update(DEFAULTS)
    _current.update(values)


def use_style(name):
    install(STYLES[name])


def snapshot():
    """A copy that can be handed to install() in another process."""
    return dict(_current)


def describe():
    return "{max_lines} lines of {line_length}, {chars_per_second} characters a second".format(**_current)
