"""The plugin registry: subclass Rule with a name and it is available."""

from typing import NamedTuple

REGISTRY = {}


class Finding(NamedTuple):
    at: int
    rule: str
    message: str


class Rule:
    """One requirement of the house style, and optionally its remedy."""

    def __init_subclass__(cls, name, order, **kwargs):
        super().__init_subclass__(**kwargs)
        if name in REGISTRY:
            raise ValueError(f"two rules are called {name!r}")
        cls.name = name
        cls.order = order
        REGISTRY[name] = cls

    def problem(self, cue, following):
        """Describe what is wrong with the cue, or return None."""
        raise NotImplementedError

    def remedy(self, cue, following):
        """Return a better cue. By default it is left to an editor."""
        return cue

    def check(self, cues):
        for cue, following in with_next(cues):
            message = self.problem(cue, following)
            if message:
                yield Finding(cue.start, self.name, message)

    def repair(self, cues):
        return [
            self.remedy(cue, following) if self.problem(cue, following) else cue
            for cue, following in with_next(cues)
        ]


def with_next(cues):
    return zip(cues, [*cues[1:], None])


def load(names):
    """Instantiate the named rules in the order their repairs must run."""
    return sorted((REGISTRY[name]() for name in names), key=lambda rule: rule.order)
