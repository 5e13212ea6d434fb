"""The buildings under study and the physics of their lift cars."""

import math
from dataclasses import dataclass

LOBBY = 0


@dataclass(frozen=True)
class CarModel:
    """What the data sheet says about a car, in metres and seconds."""

    capacity: int
    speed: float
    acceleration: float
    door_seconds: float

    def flight_time(self, metres):
        """Time from rest to rest; short hops never reach full speed."""
        ramp = self.speed**2 / self.acceleration
        if metres < ramp:
            return 2 * math.sqrt(metres / self.acceleration)
        return metres / self.speed + self.speed / self.acceleration


@dataclass(frozen=True)
class Building:
    """A single bank of identical cars serving every floor."""

    name: str
    occupants: tuple
    storey_height: float
    cars: int
    model: CarModel

    def __post_init__(self):
        if len(self.occupants) < 3:
            raise ValueError(f"{self.name}: too low to need a lift")
        if self.cars < 1:
            raise ValueError(f"{self.name}: needs at least one car")

    @property
    def floors(self):
        return len(self.occupants)

    @property
    def population(self):
        return sum(self.occupants)

    def travel_time(self, start, end):
        return self.model.flight_time(abs(end - start) * self.storey_height)


COMPACT = CarModel(capacity=6, speed=1.0, acceleration=0.7, door_seconds=7.0)
EXPRESS = CarModel(capacity=12, speed=2.5, acceleration=1.0, door_seconds=5.5)


def portfolio():
    """The buildings due for a controller upgrade."""
    return [
        Building("Annex", (0, 30, 42, 38, 25), 3.2, 2, COMPACT),
        Building("Tower", (0, 20, 45, 45, 50, 40, 35, 30, 28, 12), 3.8, 3, EXPRESS),
    ]
