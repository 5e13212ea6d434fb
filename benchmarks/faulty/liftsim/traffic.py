"""Reproducible streams of passengers for the busy periods of a day."""

import random
from dataclasses import dataclass
from typing import NamedTuple

from building import LOBBY

PERIOD_SECONDS = 900


class Passenger(NamedTuple):
    arrives: float
    origin: int
    destination: int

    @property
    def direction(self):
        return 1 if self.destination > self.origin else -1


@dataclass(frozen=True)
class Pattern:
    """The share of occupants who travel in a period, and where they go."""

    name: str
    demand: float
    incoming: float
    outgoing: float


PATTERNS = (
    Pattern("morning", demand=0.45, incoming=0.85, outgoing=0.05),
    Pattern("lunch", demand=0.35, incoming=0.40, outgoing=0.40),
    Pattern("evening", demand=0.50, incoming=0.05, outgoing=0.90),
)


def pick_floor(rng, building, avoid=None):
    """Choose an upper floor in proportion to the people who work there."""
    floors = [floor for floor in range(1, building.floors) if floor != avoid]
    weights = [building.occupants[floor] for floor in floors]
    return rng.choices(floors, weights)[0]


def pick_journey(rng, building, pattern):
    roll = rng.random()
    floor = pick_floor(rng, building)
    if roll < pattern.incoming:
        return LOBBY, floor
    if roll < pattern.incoming + pattern.outgoing:
        return floor, LOBBY
    return floor, pick_floor(rng, building, avoid=floor)


def generate(building, pattern, seed):
    """Poisson arrivals over one period, earliest first."""
    rng = random.Random(f"{seed}/{building.name}/{pattern.name}")
    rate = building.population * pattern.demand / PERIOD_SECONDS
    passengers = []
    clock = rng.expovariate(rate)
    while clock < PERIOD_SECONDS:
        passengers.append(Passenger(clock, *pick_journey(rng, building, pattern)))
        clock += rng.expovariate(rate)
    return passengers
