"""What a journey costs, in cents."""

from dataclasses import dataclass

from . import settings


@dataclass
class Charge:
    number: int
    plate: str
    kind: str
    cents: int
    reasons: tuple = ()


class Rule:
    name = "rule"

    def __init__(self, config):
        self.config = config

    def applies(self, journey):
        return True

    def adjust(self, cents):
        raise NotImplementedError


class Peak(Rule):
    name = "peak"

    def applies(self, journey):
        return settings.is_peak(journey.hour)

    def adjust(self, cents):
        return cents * self.config.peak_percent // 100


class LongDistance(Rule):
    name = "long"

    def applies(self, journey):
        return len(journey.gates_passed()) > 4

    def adjust(self, cents):
        return cents - cents // 10


class Bounds(Rule):
    name = "bounds"

    def adjust(self, cents):
        return max(self.config.minimum, min(cents, self.config.maximum))


class Exempt(Rule):
    name = "exempt"

    def applies(self, journey):
        return journey.plate[:3] in self.config.exempt

    def adjust(self, cents):
        return 0


class Memo:
    def __init__(self, limit=64):
        self.limit = limit
        self.known = {}
        self.hits = 0

    def get(self, key, compute):
        if key in self.known:
            self.hits += 1
            return self.known[key]
        if len(self.known) >= self.limit:
            self.known.pop(next(iter(self.known)))
        self.known[key] = compute()
        return self.known[key]


class Pricer:
    def __init__(self, config):
        self.rules = [rule(config) for rule in (Peak, LongDistance, Bounds, Exempt)]
        self.memo = Memo()

    def base(self, journey):
        key = (journey.kind, journey.kilometres)
        return self.memo.get(key, lambda: settings.rate_for(journey.kind) * journey.kilometres)

    def price(self, journey):
        cents = self.base(journey)
        reasons = []
        for rule in self.rules:
            if not rule.applies(journey):
                continue
            adjusted = rule.adjust(cents)
            if adjusted != cents:
                reasons.append(rule.name)
            cents = adjusted
        return Charge(journey.number, journey.plate, journey.kind, cents, tuple(reasons))
