"""Tariffs and limits."""

from dataclasses import dataclass, field, replace

SEASONS = {
    "summer": {"car": 11, "van": 16, "lorry": 31, "coach": 24},
    "winter": {"car": 9, "van": 14, "lorry": 35, "coach": 22},
}
PEAK_HOURS = (range(7, 10), range(16, 19))
CURRENCIES = {"EUR": 2, "JPY": 0, "GBP": 2}
RATES = dict(SEASONS["summer"])


@dataclass
class Config:
    season: str
    workers: int = 2
    batch_size: int = 8
    currency: str = "EUR"
    peak_percent: int = 130
    minimum: int = 50
    maximum: int = 9000
    exempt: set = field(default_factory=lambda: {"AMB", "POL"})

    def with_currency(self, currency):
        return replace(self, currency=currency)

    def describe(self):
        return f"{self.season} tariff in {self.currency}, {self.workers} workers"


def load(season, **overrides):
    if season not in SEASONS:
        raise KeyError(f"no such season: {season}")
    config = Config(season)
    for name, value in overrides.items():
        if not hasattr(config, name):
            raise AttributeError(f"no such setting: {name}")
        setattr(config, name, value)
    return config


def validate(config):
    problems = []
    if config.workers < 1:
        problems.append("at least one worker is needed")
    if config.batch_size < 1:
        problems.append("a batch cannot be empty")
    if config.currency not in CURRENCIES:
        problems.append(f"unknown currency {config.currency}")
    if config.minimum > config.maximum:
        problems.append("the minimum is above the maximum")
    return problems


def is_peak(hour):
    return any(hour in hours for hours in PEAK_HOURS)


def rate_for(kind):
    return RATES[kind]
